"""Finding out how a language defines a variable: by what makes the target accept a text that it refused."""

import re
from collections import Counter
from collections.abc import Iterator

from fuzzcars.learning.language import Language
from fuzzcars.learning.phrases import Phrases
from fuzzcars.learning.trials import Steps, Trial, Trials
from fuzzcars.mutation.inference import VARIABLES

_CANDIDATES = 80
_USES = 30
_FEWEST_KINDS = 4
_VARIABLE = re.compile(rf"\b(?:{'|'.join(VARIABLES)})\b")


class Definitions:
    def __init__(self, language: Language, phrases: Phrases, trials: Trials) -> None:
        self._language = language
        self._phrases = phrases
        self._trials = trials
        self._texts: dict[bool, dict[tuple[str, ...], str]] = {True: {}, False: {}}
        """Accepted and refused texts that mention a variable, by how they begin."""
        self._found: list[str] = []

    def consider(self, trial: Trial) -> None:
        tree = self._language.tree(trial.text)
        if tree and self._language.unit and not self._language.has_own_names:
            shape = tuple(token[0] for token in tree.tokens())
            if self._language.names.intersection(shape) and _VARIABLE.search(trial.text):
                self._texts[trial.accepted].setdefault(shape[:3], _VARIABLE.sub(VARIABLES[0], trial.text))

    def search(self) -> Steps:
        """Keeps the few candidates that between them mend the most uses, and one that gives a value."""
        uses = _varied(self._texts[False])[:_USES]
        mended: dict[str, set[str]] = {}
        for candidate in _varied(self._texts[True])[:_CANDIDATES]:
            # Once some uses are known to want a definition, a few of them tell whether this is one.
            mendable = [use for use in uses if any(use in found for found in mended.values())]
            screen = mendable[:: len(mendable) // 2] if len(mendable) >= _FEWEST_KINDS else []
            if self._can_be_followed(candidate) and (
                not screen or any(self._mends(candidate, u) for u in screen)
            ):
                mended[candidate] = {use for use in uses if self._mends(candidate, use)}
            yield True
        ranked = sorted(filter(mended.__getitem__, mended), key=lambda candidate: -len(mended[candidate]))
        left, has_values = set(uses), False
        for candidate in ranked:
            variants = [] if has_values else list(self._with_other_values(candidate))
            if variants or mended[candidate] & left:
                self._found += [candidate, *variants]
                left -= mended[candidate]
                has_values |= bool(variants)
                yield True

    def hints(self) -> dict[str, tuple[str, ...]]:
        found = dict.fromkeys(filter(self._language.suits_hints, self._found))
        return {name: tuple(_renamed(text, name) for text in found) for name in VARIABLES if found}

    def _mends(self, definition: str, use: str) -> bool:
        def is_accepted_after(text: str) -> bool:
            return self._trials.run(self._language.in_a_row(text, use)).accepted

        return is_accepted_after(definition) and not is_accepted_after(_renamed(definition, VARIABLES[1]))

    def _can_be_followed(self, text: str) -> bool:
        return len(self._language.units(self._language.in_a_row(text, text))) == 2

    def _with_other_values(self, definition: str) -> Iterator[str]:
        """Where it gives a value, the same with a value of each kind, and with a hole for any."""
        tree, name = self._language.tree(definition), _VARIABLE.search(definition)
        assert tree
        assert name
        unit = self._language.unit
        later = [
            n
            for n in tree.nodes
            if n[1] >= name.end() and not n[0].startswith("__") and n[0] != (unit and unit.rule)
        ]
        value = max(later, key=lambda node: len(self._phrases.simplest(node[0])), default=None)
        if not value or len(others := self._phrases.simplest(value[0])) < _FEWEST_KINDS:
            return
        symbol, start, end = value
        texts = (
            tree.replaced(start, end, other, self._language.separator)
            for other in others
            if not _VARIABLE.search(other)
        )
        yield from (text for text in texts if self._trials.run(text).accepted)
        yield tree.replaced(start, end, f"{{{symbol}}}", self._language.separator)


def _varied(texts: dict[tuple[str, ...], str]) -> list[str]:
    """One of each beginning before a second of any."""
    counts: Counter[tuple[str, ...]] = Counter()
    ranks = {}
    for shape, text in texts.items():
        counts.update([shape[:1], shape[:2]])
        ranks[text] = counts[shape[:2]], counts[shape[:1]]
    return sorted(ranks, key=ranks.__getitem__)


def _renamed(definition: str, name: str) -> str:
    """Only the first mention is the name that it defines."""
    return _VARIABLE.sub(name, definition, count=1)
