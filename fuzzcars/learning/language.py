"""A format as the learner sees it: texts as tokens, and what kind of token each is."""

import functools
import re

from fuzzcars.formats import Format
from fuzzcars.formats.hints import VALUE_HOLE
from fuzzcars.grammar import Grammar
from fuzzcars.grammar.parsing.tree import Node, Tree
from fuzzcars.mutation.derivation.productions import separator_of
from fuzzcars.mutation.inference import name_terminals, with_inferred_hints
from fuzzcars.mutation.units import UnitCutter

_ANY_TEXT = r"""
start: (NAME | NUMBER | STRING | MARK)+
NAME: /[A-Za-z_]\w*/
NUMBER: /[0-9]+/
STRING: /"[^"\n]*"|'[^'\n]*'/
MARK: /[^\sA-Za-z_0-9]/
%ignore /\s+/
"""
_SECONDS_TO_MATCH = 0.1
_REMEMBERED_TREES = 256
_RAW_BYTE = re.compile("[\ud800-\udfff]")
"""How a text holds a byte that is not UTF-8."""


class Language:
    def __init__(self, format: Format | None) -> None:
        """Without a format, any row of tokens is a text, and only the target can judge it."""
        self.has_grammar = format is not None
        self.grammar = format.grammar if format else Grammar.from_lark(_ANY_TEXT)
        given = Format.of(self.grammar)
        self.has_own_names = bool(given.hints.names.kinds)
        self.format = with_inferred_hints(given)
        """With no learned hints."""
        self.unit = self.format.hints.unit
        self.cutter = UnitCutter(self.grammar, self.unit) if self.unit else None
        self.separator = separator_of(self.grammar)
        self.names = frozenset(name_terminals(self.grammar))
        """The terminals for identifiers."""
        self.tree = functools.lru_cache(_REMEMBERED_TREES)(self._parse)

    def is_fixed(self, token: Node) -> bool:
        """Is it a keyword or a mark, which has only one spelling?"""
        return self.grammar.terminals[token[0]].literal is not None

    def suits_hints(self, template: str) -> bool:
        """A hints file holds no raw byte, and a name in braces that is no symbol would spoil all of it."""
        rules, terminals = self.grammar.rules, self.grammar.terminals
        holes = VALUE_HOLE.findall(template)
        return not _RAW_BYTE.search(template) and all(hole in rules or hole in terminals for hole in holes)

    def holds(self, text: str, thoroughly: bool) -> bool:
        """The quick way refuses prose at its first words, but can miss a text of an ambiguous grammar."""
        try:
            if self.grammar.quick_parse(text) is not None:
                return True
            return thoroughly and self.grammar.matches(
                text.encode(errors="surrogateescape"), _SECONDS_TO_MATCH
            )
        except TimeoutError:
            return False

    def units(self, text: str) -> list[str]:
        tree = self.cutter and self.tree(text)
        return self.cutter.cut(text, tree.nodes) if self.cutter and tree else [text]

    def in_a_row(self, *texts: str) -> str:
        """One text that runs these in turn."""
        end, gap = (self.unit.end, self.cutter.gap) if self.unit and self.cutter else ("", self.separator)
        ended = [text if text.rstrip().endswith(end.strip()) else text + end for text in texts[:-1]]
        return gap.join([*ended, *texts[-1:]])

    def _parse(self, text: str) -> Tree | None:
        spans = self.grammar.spans(text)
        return Tree(text, spans) if spans else None
