"""What there is to ask about: the target's words, and short inputs that it accepts."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random

from fuzzcars.grammar import Grammar
from fuzzcars.seeding.asking.judge import Find, Judge

_LONGEST_TEXT = 80
_RANKS_TO_HALVE = 30
_SHARE_OF_OWN_TEXTS = 0.7
"""A model imitates what it reads, and mutants read badly."""


class Material:
    def __init__(self, grammar: Grammar, judge: Judge, rng: Random) -> None:
        self._grammar = grammar
        self._judge = judge
        self._rng = rng
        self._unread: list[bytes] = []
        self._inputs: list[str] = []
        self._own_texts: list[str] = []
        self._words: Sequence[str] = ()
        self._asked: Counter[str] = Counter()

    def take(self, words: Sequence[str], inputs: Iterable[bytes]) -> None:
        self._words = words
        self._unread = sorted([*self._unread, *inputs], key=len, reverse=True)

    def read(self, seconds: float) -> None:
        """Inputs for which there is no time wait for the next call."""
        deadline = time.monotonic() + seconds
        while self._unread and time.monotonic() < deadline:
            trace = self._judge.know(data := self._unread.pop())
            if trace.accepted and len(data) <= _LONGEST_TEXT and self._grammar.holds(data):
                self._inputs.append(data.decode())

    def take_find(self, find: Find) -> None:
        if find.accepted and find.new_features and len(find.text) <= _LONGEST_TEXT:
            self._own_texts.append(find.text)

    def next_word(self) -> str:
        """The most promising one, which is less so from now on. Empty if there is none."""
        costs = {
            w: (_RANKS_TO_HALVE + rank) * (1 + self._asked[w]) ** 2 for rank, w in enumerate(self._words)
        }
        word = min(costs, key=costs.__getitem__, default="")
        self._asked[word] += 1
        return word

    def any_text(self) -> str:
        """A short one of the language that the target accepts. Empty if there is none."""
        texts = self._own_texts if self._rng.random() < _SHARE_OF_OWN_TEXTS else self._inputs
        return self._rng.choice(texts) if texts else ""
