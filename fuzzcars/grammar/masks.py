"""Which tokens a grammar allows next. The only code that drives llguidance's matcher."""

import copy
import functools
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import llguidance
import numpy as np
from numpy.typing import NDArray

from fuzzcars.core.errors import BrokenRunError, InputError

Bitmask = NDArray[np.uint8]
"""One bit for each token, lowest bit first."""
T = TypeVar("T")

# llguidance's defaults protect a shared server from its clients, and real grammars exceed them.
_LIMITS = llguidance.LLParserLimits(
    max_items_in_row=20_000,
    initial_lexer_fuel=20_000_000,
    step_lexer_fuel=4_000_000,
    step_max_items=1_000_000,
    max_lexer_states=1_000_000,
    verbose_errors=False,
)
_MASKS_KEPT = 1024
_FENCE_START = b"``"
"""Not every vocabulary has a token for all three."""
_DEAD_END = "NoExtensionBias"
"""The one error that is no limit: no token can follow. The mask that comes with it is right."""


class ParserLimitError(BrokenRunError):
    """The matcher gave up. That says nothing about the text, so it must not count as a refusal."""


class Vocabulary:
    """The bytes that each token stands for."""

    def __init__(
        self, tokenizer: llguidance.LLTokenizer, end_tokens: Iterable[int], line_breaks: Iterable[int] = ()
    ) -> None:
        self.tokenizer = tokenizer
        self.end_tokens = frozenset(end_tokens)
        self.endings = self.end_tokens.union(line_breaks)
        """The tokens that may follow any complete text. A line break ends it if the grammar refuses that."""

    @staticmethod
    @functools.cache
    def of_bytes() -> "Vocabulary":
        """One token for each byte, numbered as the byte is: for checking plain text."""
        tokenizer = llguidance.LLTokenizer("byte")
        return Vocabulary(tokenizer, [tokenizer.eos_token])

    @functools.cached_property
    def fenced(self) -> "Vocabulary":
        """For texts in a code fence. Its closing mark is an end token, and stands on a line of its own."""
        pieces = [self.decode([token]) for token in range(len(self))]
        marks = (token for token, piece in enumerate(pieces) if piece.lstrip().startswith(_FENCE_START))
        line_breaks = (token for token, piece in enumerate(pieces) if piece == b"\n")
        return Vocabulary(self.tokenizer, self.end_tokens.union(marks), line_breaks)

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


class _Root:
    """The start of a language. All matchers copied from it share its lexer, whose states pile up."""

    def __init__(self, grammar: str, vocabulary: Vocabulary) -> None:
        self._compile = functools.partial(
            llguidance.LLMatcher, vocabulary.tokenizer, grammar, log_level=0, limits=_LIMITS
        )
        self.matcher = self._compile()
        self.masks: dict[tuple[int, ...], Bitmask] = {}
        """The latest ones, by prefix. Many attempts pass through the same few."""
        self.valid_start: list[int] = []
        if self.matcher.is_error():
            raise InputError(f"The grammar cannot be turned into token masks: {self.matcher.get_error()}")

    @property
    def is_spent(self) -> bool:
        """A lexer that has passed a limit refuses every token, and only masks report that as an error."""
        return self.matcher.validate_tokens(self.valid_start) < len(self.valid_start)

    def renew(self) -> None:
        self.matcher = self._compile()


class Matcher:
    """A position in a grammar's language. It only moves forward: going back leaves stale masks."""

    def __init__(self, grammar: str, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._root = _Root(grammar, vocabulary)
        self._start_from_root([])

    def copy(self) -> "Matcher":
        twin = copy.copy(self)
        twin._matcher, twin._tokens = self._matcher.deep_copy(), self._tokens.copy()
        return twin

    def advance(self, tokens: Iterable[int]) -> bool:
        """Move past the tokens, or stop before the first that is refused. None may be an end token."""
        tokens = list(tokens)
        taken = self._ask(lambda matcher: matcher.try_consume_tokens(tokens))
        self._tokens += tokens[:taken]
        self._root.valid_start = self._root.valid_start or self._tokens[:1]
        return taken == len(tokens)

    def allows(self, token: int) -> bool:
        """One entry of the mask, for a hundredth of the cost."""
        if token in self.vocabulary.endings and self.is_complete:
            return True
        if token in self.vocabulary.end_tokens:
            return False
        return self._ask(lambda matcher: matcher.validate_tokens([token])) == 1

    @property
    def is_complete(self) -> bool:
        return self._ask(lambda matcher: matcher.is_accepting())

    def mask(self) -> NDArray[np.bool_]:
        return np.unpackbits(self.bitmask(), count=len(self.vocabulary), bitorder="little").view(np.bool_)

    def bitmask(self) -> Bitmask:
        """The tokens that may come next. End tokens are among them if the text is complete."""
        masks, prefix = self._root.masks, tuple(self._tokens)
        if prefix not in masks:
            bits = bytearray(self._ask(lambda matcher: matcher.compute_bitmask()))
            for byte, bit in (divmod(token, 8) for token in self.vocabulary.end_tokens):
                bits[byte] &= ~(1 << bit)
            for byte, bit in (divmod(token, 8) for token in self.vocabulary.endings if self.is_complete):
                bits[byte] |= 1 << bit
            masks[prefix] = np.frombuffer(bytes(bits), dtype=np.uint8, count=-(-len(self.vocabulary) // 8))
            if len(masks) > _MASKS_KEPT:
                del masks[next(iter(masks))]
        return masks[prefix]

    def _start_from_root(self, tokens: list[int]) -> None:
        self._copied_from = self._root.matcher
        self._matcher = self._copied_from.deep_copy()
        self._matcher.try_consume_tokens(tokens)
        self._tokens = tokens

    def _ask(self, question: Callable[[llguidance.LLMatcher], T]) -> T:
        """llguidance raises nothing at a limit: it answers as if the text had to end."""
        for _ in range(2):
            if self._copied_from is not self._root.matcher:
                self._start_from_root(self._tokens)
            answer, error = question(self._matcher), self._matcher.get_error()
            if error.startswith(_DEAD_END):
                self._start_from_root(self._tokens)
                error = ""
            if not error and not self._root.is_spent:
                return answer
            self._root.renew()  # other texts may have filled the shared lexer, so try an empty one
        cause = error.partition("\n")[0] or "its lexer has too many states"
        raise ParserLimitError(
            f"The grammar is too complex to match: {cause}",
            "Make its rules less ambiguous, or its terminals simpler.",
        )
