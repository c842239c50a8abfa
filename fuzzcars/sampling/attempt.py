"""One try at a text: its tokens so far, and whether it is still running, valid or rejected."""

import copy
from enum import Enum, auto

from fuzzcars.core.check import Check
from fuzzcars.grammar.masks import Matcher
from fuzzcars.model.rows import Row, Tokens
from fuzzcars.sampling.first_space import SpaceDroppingMatcher


class State(Enum):
    RUNNING = auto()
    VALID = auto()
    REJECTED = auto()


class Attempt(Row):
    def __init__(
        self,
        prompt: Tokens,
        matcher: Matcher,
        opener: str,
        check: Check,
        stop_at: str | None,
        max_tokens: int,
    ) -> None:
        """An attempt that holds the opener alone. It is rejected at once if no valid text starts so."""
        self._dropped_space = " " if isinstance(matcher, SpaceDroppingMatcher) else ""
        super().__init__(prompt, matcher.vocabulary.encode(opener and self._dropped_space + opener))
        self.matcher = matcher
        self.logprob = 0.0
        self.needs_mask = False
        """Set where the next step is likely to ask for the mask, which is then built while a GPU works."""
        self.state = (
            State.RUNNING if matcher.advance(self.tokens) and check.prefix(opener) else State.REJECTED
        )
        self._bytes = opener.encode()
        self._given = len(self.tokens)
        self._check = check
        self._stop_at = None if stop_at is None else stop_at.encode()
        self._max_tokens = max_tokens

    @property
    def running(self) -> bool:
        return self.state is State.RUNNING

    @property
    def cut_off(self) -> bool:
        return self.state is not State.VALID and len(self.tokens) - self._given >= self._max_tokens

    @property
    def text(self) -> str:
        # Grammars allow only UTF-8, so all that this can drop is a character still missing its last bytes.
        return self._bytes.decode(errors="ignore")

    @property
    def completion(self) -> list[int]:
        return self.tokens[self._given :]

    def copy(self) -> "Attempt":
        twin = copy.copy(self)
        twin.tokens, twin.matcher = self.tokens.copy(), self.matcher.copy()
        return twin

    def push(self, token: int, logprob: float) -> None:
        self.tokens.append(token)
        self.logprob += logprob
        self.state = self._state_after(token)

    def _state_after(self, token: int) -> State:
        vocabulary = self.matcher.vocabulary
        if token in vocabulary.end_tokens or not self.matcher.advance([token]):
            ends = token in vocabulary.endings and self.matcher.is_complete
            return self._verdict() if ends else State.REJECTED
        self._bytes += vocabulary.decode([token])
        if len(self.tokens) == 1:
            self._bytes = self._bytes.removeprefix(self._dropped_space.encode())
        if self._stop_at is not None and self._bytes.endswith(self._stop_at) and self.matcher.is_complete:
            return self._verdict()
        return State.REJECTED if self.cut_off or not self._check.prefix(self.text) else State.RUNNING

    def _verdict(self) -> State:
        return (
            State.VALID
            if self._check.prefix(self.text) and self._check.complete(self.text)
            else State.REJECTED
        )
