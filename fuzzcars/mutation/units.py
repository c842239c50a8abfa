"""Cutting a parsed text into its units, such as statements."""

import itertools
from collections.abc import Iterable

from fuzzcars.formats.hints import Unit
from fuzzcars.grammar import Grammar
from fuzzcars.grammar.parsing.tree import Node
from fuzzcars.mutation.derivation.productions import separator_of


class UnitCutter:
    def __init__(self, grammar: Grammar, unit: Unit) -> None:
        self._unit = unit
        ignores_lines = any(grammar.spells(name, "\n") for name in grammar.ignored)
        self.gap = "\n" if ignores_lines else separator_of(grammar)
        """What is written between two units."""

    def cut(self, text: str, nodes: Iterable[Node]) -> list[str]:
        """Joined, the parts are the text again. What follows the last unit is a part of its own."""
        cuts = [0]
        for start, negated_end in sorted((n[1], -n[2]) for n in nodes if n[0] == self._unit.rule):
            if start >= cuts[-1]:
                end = text.find(self._unit.end, -negated_end)
                cuts.append(len(text) if end < 0 else end + len(self._unit.end))
        if len(cuts) > 1 and not text[cuts[-1] :].strip():
            cuts.pop()
        return [text[start:end] for start, end in itertools.pairwise([*cuts, len(text)]) if start < end]
