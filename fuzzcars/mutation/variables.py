"""Keeping variables defined where no hints say how a language defines them."""

import functools
import re
from collections.abc import Sequence
from random import Random

from fuzzcars.formats import Format
from fuzzcars.mutation.derivation import Deriver
from fuzzcars.mutation.inference import VARIABLES, name_terminals

_NAME = re.compile(r""""[^"\n]*"|'[^'\n]*'|\b([A-Za-z_]\w*)""")
_REMEMBERED_TEXTS = 4096
_REMEMBERED_LENGTH = 500
_REUSE_SHARE = 0.7
_DEFINITION_SIZE = 6
_UNRELATED_KEPT = 0.25


def names_in(text: str) -> list[str]:
    """The distinct identifiers and keywords outside quotes."""
    return list(filter(None, dict.fromkeys(_NAME.findall(text))))


class Variables:
    """A variable is any name that is neither a keyword nor one of the target's words.

    One that an earlier unit mentions is taken to be defined.
    """

    def __init__(self, format: Format, deriver: Deriver, rng: Random) -> None:
        grammar, hints = format.grammar, format.hints
        self._deriver = deriver
        self._rng = rng
        self._applies = not hints.names.kinds and bool(name_terminals(grammar))
        self._reserved = {w.lower() for w in (*grammar.literals, *hints.words) if len(w) > 1}
        self._definitions = {
            name: [deriver.productions.value_body(text) for text in texts]
            for name, texts in hints.definitions.items()
        }
        self._remembered = functools.lru_cache(_REMEMBERED_TEXTS)(self._find)

    def of(self, text: str) -> tuple[str, ...]:
        if not self._applies:
            return ()
        return self._remembered(text) if len(text) <= _REMEMBERED_LENGTH else self._find(text)

    def reuse(self, fragment: str, around: Sequence[str]) -> str:
        """The fragment, with most of the variables that it would bring in changed to those around it."""
        if not (own := self.of(fragment)) or not (known := [v for text in around for v in self.of(text)]):
            return fragment
        renamed = {
            name: self._rng.choice(known)
            for name in own
            if name not in known and self._rng.random() < (_REUSE_SHARE if name in VARIABLES else 0.3)
        }
        return _NAME.sub(lambda name: renamed.get(name[0], name[0]), fragment) if renamed else fragment

    def definitions(self, unit: str, before: Sequence[str]) -> list[str]:
        """Units that define those of its variables that no unit before it mentions."""
        return [
            self._deriver.write(self._rng.choice(self._definitions[name]), _DEFINITION_SIZE)
            for name in self.of(unit)
            if name in self._definitions and not any(name in self.of(earlier) for earlier in before)
        ]

    def related(self, unit: str, others: Sequence[str]) -> list[str]:
        """Those that share a variable with the unit or with one that is kept, and a few more.

        The others come nearest first.
        """
        if not self._applies:
            return list(others)
        wanted, kept = set(self.of(unit)), []
        for other in others:
            if not wanted.isdisjoint(own := self.of(other)) or self._rng.random() < _UNRELATED_KEPT:
                wanted.update(own)
                kept.append(other)
        return kept

    def _find(self, text: str) -> tuple[str, ...]:
        return tuple(name for name in names_in(text) if name.lower() not in self._reserved)
