"""Which terminals are worth trying at a character."""

import functools
import re
from collections.abc import Callable, Container

import regex

from fuzzcars.grammar.bnf import Bnf
from fuzzcars.grammar.patterns import Chars, Repeat, all_parts, first_chars, parse

_Match = Callable[[str, int], "re.Match[str] | regex.Match[str] | None"]
Candidates = list[tuple[str, _Match]]

_SECONDS_PER_MATCH = 0.2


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
                (name, compile_terminal(self._terminals[name].regex))
                for name, first in self._first_chars.items()
                if character in first
            ]
        found = self._starting_with[character]
        return [c for c in found if c[0] in expected] + [c for c in found if c[0] in self._ignored]


@functools.cache
def compile_terminal(source: str) -> _Match:
    """`re` is the faster, but cannot be stopped. So it gets only what needs little backtracking."""
    repeats = [part for part in all_parts(parse(source)) if isinstance(part, Repeat)]
    if len(repeats) <= 1 and all(isinstance(part, Chars) for repeat in repeats for part in repeat.body):
        return re.compile(source).match
    return functools.partial(regex.compile(source).match, timeout=_SECONDS_PER_MATCH)
