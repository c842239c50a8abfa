"""Finding out how a language defines a variable: by what makes the target accept a text that it refused."""

import re
from collections.abc import Iterator

from fuzzcars.formats.hints import VALUE_HOLE
from fuzzcars.learning.language import Language
from fuzzcars.learning.phrases import Phrases
from fuzzcars.learning.trials import Steps, Trial, Trials
from fuzzcars.mutation.inference import VARIABLES

_CANDIDATES = 40
_USES = 24
_KEPT = 3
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
                self._texts[trial.accepted].setdefault(
                    shape[: 3 if trial.accepted else 2], _VARIABLE.sub(VARIABLES[0], trial.text)
                )

    def search(self) -> Steps:
        """Keeps the few candidates that between them mend the most uses."""
        uses = list(self._texts[False].values())[:_USES]
        mended: dict[str, set[str]] = {}
        for candidate in list(self._texts[True].values())[:_CANDIDATES]:
            if len(self._language.units(self._language.in_a_row(candidate, candidate))) == 2:
                mended[candidate] = {use for use in uses if self._mends(candidate, use)}
                yield True
        left = set(uses)
        for _ in range(_KEPT):
            best = max(mended, key=lambda candidate: len(mended[candidate] & left), default=None)
            if best is None or not mended[best] & left:
                break
            left -= mended[best]
            for variant in self._variants(best):
                if ("{" in variant and VALUE_HOLE.search(variant)) or self._trials.run(variant).accepted:
                    self._found.append(variant)
                yield True

    def hints(self) -> dict[str, tuple[str, ...]]:
        found = dict.fromkeys(self._found)
        return {name: tuple(_renamed(text, name) for text in found) for name in VARIABLES if found}

    def _mends(self, definition: str, use: str) -> bool:
        def is_accepted_after(text: str) -> bool:
            return self._trials.run(self._language.in_a_row(text, use)).accepted

        return is_accepted_after(definition) and not is_accepted_after(_renamed(definition, VARIABLES[1]))

    def _variants(self, definition: str) -> Iterator[str]:
        """Itself, and where it gives a value, the same with values of other kinds and with a hole."""
        yield definition
        tree, name = self._language.tree(definition), _VARIABLE.search(definition)
        assert tree
        assert name
        later = [node for node in tree.nodes if node[1] >= name.end() and not node[0].startswith("__")]
        value = max(reversed(later), key=lambda n: len(self._phrases.simplest(n[0])), default=None)
        if value and len(others := self._phrases.simplest(value[0])) > 3:
            for other in (*others, f"{{{value[0]}}}"):
                if not _VARIABLE.search(other):
                    yield tree.replaced(value[1], value[2], other, self._language.separator)


def _renamed(definition: str, name: str) -> str:
    """Only the first mention is the name that it defines."""
    return _VARIABLE.sub(name, definition, count=1)
