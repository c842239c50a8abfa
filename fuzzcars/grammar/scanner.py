"""Which terminals are worth trying at a character."""

import re
from collections.abc import Callable, Container

from fuzzcars.grammar.bnf import Bnf
from fuzzcars.grammar.patterns import first_chars, parse

Candidates = list[tuple[str, Callable[[str, int], re.Match[str] | None]]]


class Scanner:
    def __init__(self, bnf: Bnf) -> None:
        self._ignored = bnf.ignored
        self._terminals = bnf.terminals
        # Of two matches of one length the first wins: a keyword before a name.
        ranked = sorted(bnf.terminals.items(), key=lambda item: (-item[1].priority, item[1].literal is None))
        self._first_chars = {name: first_chars(parse(terminal.regex)) for name, terminal in ranked}
        self._starting_with: dict[str, Candidates] = {}

    def candidates(self, character: str, expected: Container[str]) -> Candidates:
        """The expected terminals that can start with the character, and then the ignored ones that can."""
        if character not in self._starting_with:
            self._starting_with[character] = [
                (name, re.compile(self._terminals[name].regex).match)
                for name, first in self._first_chars.items()
                if character in first
            ]
        found = self._starting_with[character]
        return [c for c in found if c[0] in expected] + [c for c in found if c[0] in self._ignored]
