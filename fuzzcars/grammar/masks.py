"""Which tokens a grammar allows next. The only code that drives llguidance's matcher."""

import copy
import functools
from collections.abc import Iterable, Sequence

import llguidance
import numpy as np
from numpy.typing import NDArray

from fuzzcars.core.errors import BrokenRunError, InputError

Mask = NDArray[np.bool_]

# llguidance starts the bytes of special tokens with one that UTF-8 never uses.
_SPECIAL = b"\xff"
# Its defaults protect a shared server from its clients, and real grammars exceed them.
_LIMITS = llguidance.LLParserLimits(
    max_items_in_row=20_000,
    initial_lexer_fuel=20_000_000,
    step_lexer_fuel=4_000_000,
    step_max_items=1_000_000,
    max_lexer_states=1_000_000,
    verbose_errors=False,
)


class ParserLimitError(BrokenRunError):
    """The matcher gave up. That says nothing about the text, so it must not count as a refusal."""


class Vocabulary:
    """The bytes that each token stands for."""

    def __init__(self, tokenizer: llguidance.LLTokenizer, end_tokens: Iterable[int]) -> None:
        self.tokenizer = tokenizer
        self.end_tokens = frozenset(end_tokens)

    @staticmethod
    @functools.cache
    def of_bytes() -> "Vocabulary":
        """One token for each byte, numbered as the byte is: for checking plain text."""
        tokenizer = llguidance.LLTokenizer("byte")
        return Vocabulary(tokenizer, [tokenizer.eos_token])

    def __len__(self) -> int:
        return self.tokenizer.vocab_size

    def decode(self, tokens: Sequence[int]) -> bytes:
        return self.tokenizer.decode_bytes(list(tokens))

    def encode(self, text: str) -> list[int]:
        """Tokens that spell exactly this text, none of them special."""
        tokens = self.tokenizer.tokenize_str(text)
        if any(map(self.tokenizer.is_special_token, tokens)) or self.decode(tokens) != text.encode():
            return self.tokenizer.greedy_tokenize(text)
        return tokens


class Matcher:
    """A position in a grammar's language. It only moves forward: going back leaves stale masks."""

    def __init__(self, grammar: str, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._matcher = llguidance.LLMatcher(vocabulary.tokenizer, grammar, log_level=0, limits=_LIMITS)
        if self._matcher.is_error():
            raise InputError(f"The grammar cannot be turned into token masks: {self._matcher.get_error()}")

    def copy(self) -> "Matcher":
        twin = copy.copy(self)
        twin._matcher = self._matcher.deep_copy()
        return twin

    def advance(self, tokens: Iterable[int]) -> bool:
        """Move past the tokens, or stop before the first that is refused. None may be an end token."""
        tokens = list(tokens)
        taken = self._matcher.try_consume_tokens(tokens)
        self._raise_on_limit()
        return taken == len(tokens)

    @property
    def is_complete(self) -> bool:
        return self._matcher.is_accepting()

    def mask(self) -> Mask:
        """The tokens that may come next. End tokens are among them if the text is complete."""
        bits = np.frombuffer(self._matcher.compute_bitmask(), dtype=np.uint8)
        self._raise_on_limit()
        allowed = np.unpackbits(bits, count=len(self.vocabulary), bitorder="little").view(np.bool_)
        allowed[list(self.vocabulary.end_tokens)] = self.is_complete
        return allowed

    def _raise_on_limit(self) -> None:
        if self._matcher.is_error():
            raise ParserLimitError(
                f"The grammar is too complex to match: {self._matcher.get_error().splitlines()[0]}",
                "Make its rules less ambiguous, or its terminals simpler.",
            )
