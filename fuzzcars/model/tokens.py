"""What a model's tokens stand for."""

import json
from typing import Any

import llguidance
import llguidance.hf
from transformers import PreTrainedModel

from fuzzcars.core.errors import InputError
from fuzzcars.grammar.masks import Vocabulary


def read_vocabulary(network: PreTrainedModel, tokenizer: Any) -> Vocabulary:
    declared = network.generation_config.eos_token_id
    ends = {tokenizer.eos_token_id, *(declared if isinstance(declared, list) else [declared])} - {None}
    if not ends:
        raise InputError("The model has no end-of-sequence token, so its texts could never end.")
    width = network.config.get_text_config().vocab_size
    try:
        return Vocabulary(_for_masks(tokenizer, width, sorted(ends)), ends)
    except ValueError as error:
        raise InputError(f"The model's tokens cannot be matched against a grammar: {error}") from error


def drops_first_space(tokenizer: Any) -> bool:
    """SentencePiece writes a space before a text's first word, and takes it away again in decoding."""
    word = tokenizer.encode("a a", add_special_tokens=False)[1:]
    return bool(tokenizer.decode(word) == "a")


def _for_masks(tokenizer: Any, width: int, ends: list[int]) -> llguidance.LLTokenizer:
    if len(tokenizer) <= width or not tokenizer.is_fast:
        return llguidance.hf.from_tokenizer(tokenizer, n_vocab=width, eos_token=ends)
    # A text model may share its tokenizer with one that sees, and have no logit for the picture's token.
    description = json.loads(tokenizer.backend_tokenizer.to_str())
    added = [token for token in description["added_tokens"] if token["id"] < width]
    description |= {"added_tokens": added, "padding": None, "truncation": None}
    return llguidance.LLTokenizer(json.dumps(description), n_vocab=width, eos_token=ends)
