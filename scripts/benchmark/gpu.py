"""Tokens a second on a GPU, with random weights in the shape of Llama 3.1 8B, which need no download.

Such a network writes noise. Free text allows nearly all of it, as a grammar does for a model that knows the
language. JSON refuses much of it, so that attempts are short and need many masks.
"""

import copy
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
from clock import now
from prompts import PROMPTS
from sampling import MAX_TOKENS, METHODS, Products, drawing, generating
from transformers import AutoModelForCausalLM, AutoTokenizer, LlamaConfig, PreTrainedModel

from fuzzcars import Grammar, Model, SamplerSettings, sample

FREE_TEXT = r"start: /[ -~]+/"
_MEAN_LENGTH = 64
_TEXTS = 2048


def cases(name: str, seconds: float) -> Iterator[tuple[str, Callable[[], float]]]:
    """Each case, and what gives the tokens a second of one run of it."""
    tokenizer = AutoTokenizer.from_pretrained(name)
    plain = random_8b(tokenizer)
    served = copy.deepcopy(plain)
    model, prompt = Model(served, tokenizer), PROMPTS["json"]
    rows, free = model.default_rows(MAX_TOKENS), Grammar.from_lark(FREE_TEXT)

    def finished() -> float:
        began = now()
        samples = sample(model, free, prompt, _TEXTS, seed=0)
        return sum(len(drawn.tokens) for drawn in samples) / (now() - began)

    yield f"The matrix products alone, {rows} rows", Products(served, rows).tokens_a_second
    for count in 1, rows:
        run = partial(generating, plain, model.encode_prompt(prompt), count, _MEAN_LENGTH)
        yield f"`generate`, batch of {count}", run
    torch.cuda.empty_cache()
    yield f"`sample()`, {_TEXTS:,} finished free texts", finished
    for language, grammar in ("free text", free), ("JSON", Grammar.load("json")):
        for method in METHODS:
            yield f"{method}, {language}", partial(drawing, model, method, grammar, prompt, seconds)


def random_8b(tokenizer: Any) -> PreTrainedModel:
    """A bias keeps it to the tokenizer's printable tokens, and lets its texts end."""
    config = LlamaConfig(
        vocab_size=128_256,
        intermediate_size=14_336,
        num_key_value_heads=8,
        max_position_embeddings=8192,
        eos_token_id=tokenizer.eos_token_id,
    )
    torch.manual_seed(0)
    with torch.device("cuda"):
        network = AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).eval()
        bias = torch.full([config.vocab_size], -100.0, dtype=torch.bfloat16)
    pieces = tokenizer.batch_decode([[token] for token in range(len(tokenizer))], skip_special_tokens=True)
    printable = [token for token, text in enumerate(pieces) if text and text.isascii() and text.isprintable()]
    bias[printable] = 0
    bias[config.eos_token_id] = math.log(len(printable) / _MEAN_LENGTH) * SamplerSettings().temperature
    network.lm_head.weight.detach().mul_(0.1)  # so that the bias alone decides how long a text is
    network.lm_head.bias = torch.nn.Parameter(bias)
    return network
