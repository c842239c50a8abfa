"""What there is to ask about: the target's words, and short inputs that it accepts."""

import re
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random

from fuzzcars.core.feedback import Trace
from fuzzcars.grammar import Grammar
from fuzzcars.seeding.asking.judge import Find, Judge

_WORD = re.compile(r"\b[A-Za-z_]\w{2,23}\b")
_LONGEST_TEXT = 80
_LEAST_BEHIND_A_WORD = 8
"""Fewer features than this come and go with any change of spelling."""
_RANKS_TO_HALVE = 30


class Material:
    def __init__(self, grammar: Grammar, judge: Judge, rng: Random) -> None:
        self.texts: list[str] = []
        """Short ones of the language that the target accepts."""
        self._grammar = grammar
        self._judge = judge
        self._rng = rng
        self._read: set[int] = set()
        self._uncovered: list[str] = []
        self._behind: dict[str, int] = {}
        """For each word of the texts, how many features are lost when it is misspelt."""
        self._asked: Counter[str] = Counter()

    def take(self, uncovered: Sequence[str], inputs: Iterable[bytes], seconds: float) -> None:
        """Inputs for which there is no time wait for the next call."""
        self._uncovered = list(uncovered)
        deadline = time.monotonic() + seconds
        for data in sorted((data for data in inputs if hash(data) not in self._read), key=len):
            if time.monotonic() > deadline:
                break
            self._read.add(hash(data))
            trace = self._judge.know(data)
            if trace.accepted and len(data) <= _LONGEST_TEXT and self._grammar.holds(data):
                self._take_text(data.decode(), trace)

    def take_find(self, find: Find) -> None:
        if find.accepted and find.new_features and len(find.text) <= _LONGEST_TEXT:
            self.texts.append(find.text)

    def next_word(self) -> str:
        """The most promising one, which is less so from now on. Empty if there is none."""
        known = [word for word, lost in self._behind.items() if lost >= _LEAST_BEHIND_A_WORD]
        known.sort(key=self._behind.__getitem__, reverse=True)
        promise: dict[str, float] = {}
        for ranking in self._uncovered, known:
            for rank, word in enumerate(ranking):
                promise[word] = promise.get(word, 0) + 1 / (_RANKS_TO_HALVE + rank)
        word = max(promise, key=lambda word: promise[word] / (1 + self._asked[word]) ** 2, default="")
        self._asked[word] += 1
        return word

    def any_text(self) -> str:
        return self._rng.choice(self.texts) if self.texts else ""

    def _take_text(self, text: str, trace: Trace) -> None:
        """A word with much code behind it is likely to have more, which other arguments would reach."""
        self.texts.append(text)
        for word in _WORD.finditer(text):
            if word[0] not in self._behind:
                other = "y" if word[0].endswith("z") else "z"
                misspelt = re.sub(rf"\b{word[0]}\b", word[0][:-1] + other, text)
                self._behind[word[0]] = (
                    trace.features & ~self._judge.know(misspelt.encode()).features
                ).bit_count()
