"""Tokens a second of every sampler, beside transformers' `generate` and the matrix products alone."""

import copy
import itertools
import time
from collections.abc import Callable, Iterator

import torch
from msgspec.structs import replace
from prompts import PROMPTS
from transformers import AutoModelForCausalLM, LlamaConfig, PreTrainedModel

from fuzzcars import Grammar, Model, Prompt
from fuzzcars.core.records.seeding import Method, SamplerSettings
from fuzzcars.model.loading import choose_device, read_model
from fuzzcars.model.packing import PackedLinear
from fuzzcars.sampling.requests import Request
from fuzzcars.sampling.sampler import Sampler

_MAX_TOKENS = 128
_METHODS: tuple[Method, ...] = ("cars", "gcd", "rs", "rsft", "ars", "mcmc", "smc")


def measure(name: str, device: str | None, seconds: float, as_8b: bool) -> Iterator[tuple[str, float, float]]:
    """Each case, its tokens a second, and those of `generate` on one row."""
    network, tokenizer, *_ = read_model(name, choose_device(device))
    if as_8b:
        network = _random_8b(network.device)
    served = copy.deepcopy(network)
    model = Model(served, tokenizer)
    rows = model.default_rows(_MAX_TOKENS)
    prompt = model.encode_prompt(PROMPTS["sql"])

    one_row = _generate(network, prompt, rows=1)
    yield "generate, 1 row", one_row, one_row
    yield "generate, 32 rows", _generate(network, prompt, rows=32), one_row
    yield f"matrix products alone, {rows} rows", _matrix_limit(served, rows), one_row

    def sample(method: Method, grammar: str, prompt: Prompt) -> float:
        sampler = Sampler(
            model, Grammar.load(grammar), SamplerSettings(method=method, max_tokens=_MAX_TOKENS), 0
        )
        for _ in sampler.run([Request(prompt, count=10**6)], seconds=seconds):
            pass
        return sampler.cost.tokens / sampler.cost.seconds

    for method, grammar in itertools.product(_METHODS, PROMPTS):
        if method in ("cars", "gcd") or grammar == "sql":
            yield f"{method}, {grammar}", sample(method, grammar, PROMPTS[grammar]), one_row
    short = replace(PROMPTS["json"], examples=())
    for other in short, replace(PROMPTS["json"], examples=PROMPTS["json"].examples * 19):
        tokens = model.encode_prompt(other)
        case = f"cars, json, prompt of {len(tokens):,} tokens"
        yield case, sample("cars", "json", other), _generate(network, tokens, rows=1)


def _generate(network: PreTrainedModel, prompt: tuple[int, ...], rows: int) -> float:
    inputs = torch.tensor([prompt] * rows, device=network.device)

    def generate(tokens: int, inputs: torch.Tensor) -> None:
        network.generate(inputs, do_sample=True, top_k=0, min_new_tokens=tokens, max_new_tokens=tokens).cpu()

    # A GPU plans its kernels anew for each length that it has not seen.
    generate(64, inputs) if network.device.type == "cuda" else generate(2, inputs[:1])
    return rows * 64 / _time(lambda: generate(64, inputs))


@torch.inference_mode()
def _matrix_limit(network: PreTrainedModel, rows: int) -> float:
    layers = [layer for layer in network.modules() if isinstance(layer, torch.nn.Linear | PackedLinear)]
    inputs = [layer.weight.new_ones(rows, layer.weight.shape[1]) for layer in layers]

    def multiply() -> None:
        [layer(row) for layer, row in zip(layers, inputs, strict=True)][-1][0, 0].item()

    return rows / min(_time(multiply) for _ in range(8))


def _random_8b(device: torch.device) -> PreTrainedModel:
    """The shape of Llama 3.1 8B. Its tokens are noise, so nearly each one needs a mask: the slowest case."""
    config = LlamaConfig(
        vocab_size=128_256, intermediate_size=14_336, num_key_value_heads=8, max_position_embeddings=8192
    )
    with device:
        return AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).eval()


def _time(work: Callable[[], None]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began
