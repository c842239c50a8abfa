"""Which openers to try next, judged by what they have brought and by the code that is still uncovered."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fuzzcars.core.check import Check
from fuzzcars.core.feedback import SourceLine
from fuzzcars.seeding.catalogue import Catalogue
from fuzzcars.seeding.words import words

_FAILURES_TO_GIVE_UP = 2
_LONGEST_GENERATED = 70
_INSIDE_A_WORD = re.compile(r"\w\w")
_LITERAL = re.compile(r'"([A-Za-z][\w :.-]{2,23})"')
_SIBLING_LINES = 40


@dataclass(eq=False)
class Opener:
    text: str
    source: str
    """catalogue, lists, grammar, uncovered or closing."""
    place: int = 0
    """Openers are listed by feature, so neighbours are alike."""
    chosen: int = 0
    completed: int = 0
    useful: int = 0
    """Completions that added coverage."""
    need: float = 0.0
    """How much of the code that mentions its words is uncovered, from 0 to 1."""

    @property
    def check(self) -> Check:
        """A generated opener's last word is its whole point, so the model may not make another of it."""
        if self.source == "catalogue":
            return Check()
        last = len(self.text) - 1
        return Check(prefix=lambda text: not _INSIDE_A_WORD.match(text, last))

    @property
    def promise(self) -> float:
        # A derived opener is strange to a model, and is completed less often.
        prior = 0.6 if self.source == "grammar" else 1.0
        return prior * (self.useful + 1 + self.need) / (self.chosen + 1) ** 2


class Openers:
    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self._all: dict[str, Opener] = {}

    @staticmethod
    def of(catalogue: Catalogue, rng: random.Random) -> "Openers":
        openers = Openers(rng)
        openers.add(catalogue.openers, "catalogue")
        openers.add(catalogue.listed_openers, "lists")
        return openers

    def add(self, texts: Iterable[str], source: str) -> None:
        for text in texts:
            # Tokens carry the space before a word, so a model that has just read one is lost.
            text = text.rstrip(" ")
            if source == "catalogue" or len(text) <= _LONGEST_GENERATED:
                self._all.setdefault(text, Opener(text, source, len(self._all)))

    def choose(self, count: int) -> list[Opener]:
        """The most promising ones, the same ones again if there are too few, in the order of their places."""
        live = [o for o in self._all.values() if o.completed or o.chosen < _FAILURES_TO_GIVE_UP or not o.text]
        chosen: list[Opener] = []
        while live and len(chosen) < count:
            # A weighted draw without replacement, which leans hard towards promise.
            live.sort(key=lambda opener: self._rng.expovariate(opener.promise**3))
            chosen += live[: count - len(chosen)]
        for opener in chosen:
            opener.chosen += 1
        return sorted(chosen, key=lambda opener: opener.place)

    def steer(self, lines: Sequence[SourceLine], known_parts: Sequence[str]) -> None:
        """Add openers that aim at uncovered code, and favour those whose words stand in it."""
        self.add(_swapped_literals(lines, known_parts), "uncovered")
        mentions = Counter((word, line.covered) for line in lines for word in words(line.text))
        for opener in self._all.values():
            shares = (
                mentions[w, False] / (mentions[w, False] + mentions[w, True] + 1) for w in words(opener.text)
            )
            opener.need = 1.0 if opener.source == "uncovered" else max(shares, default=0.0)


def _swapped_literals(lines: Sequence[SourceLine], known_parts: Sequence[str]) -> Iterable[str]:
    """Code that compares its input with one word after another has those words close together.

    So where a text that works holds a word from a line that ran, a word from an unreached line nearby is
    likely to fit in the same place.
    """
    literals = [(line, match[1].strip()) for line in lines for match in _LITERAL.finditer(line.text)]
    known = "\0" + "\0".join(sorted(known_parts, key=len))
    for index, (line, word) in enumerate(literals):
        if line.covered and word in known:
            continue
        nearby = literals[max(index - 8, 0) : index + 9]
        for other, sibling in sorted(nearby, key=lambda literal: abs(literal[0].number - line.number)):
            close = other.file == line.file and abs(other.number - line.number) <= _SIBLING_LINES
            if close and other.covered and sibling != word and (found := _find_word(sibling, known)) >= 0:
                yield known[known.rindex("\0", 0, found) + 1 : found] + word
                break


def _find_word(word: str, text: str) -> int:
    # The word comes first in the pattern, since a search for a literal is far quicker.
    match = re.search(rf"{re.escape(word)}(?!\w)(?<!\w{re.escape(word)})", text)
    return match.start() if match else -1
