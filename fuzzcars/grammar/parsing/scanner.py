"""Tokens as Lark finds them: any terminal that the parser expects, as far as Python matches it."""

import functools
import re
from collections.abc import Callable, Container
from typing import cast

import regex

from fuzzcars.grammar.bnf import Bnf
from fuzzcars.grammar.neighbours import END
from fuzzcars.grammar.parsing.earley import Token, Tokens
from fuzzcars.grammar.patterns import Chars, Repeat, all_parts, first_chars, parse

_Match = Callable[[str, int], "re.Match[str] | regex.Match[str] | None"]
Candidates = list[tuple[str, _Match]]

_SECONDS_PER_MATCH = 0.2


class Scanner:
    def __init__(self, bnf: Bnf) -> None:
        self._ignored = bnf.ignored
        self._terminals = bnf.terminals
        self._in_rules = {symbol for each in bnf.rules.values() for symbols in each for symbol in symbols}
        # Of two matches of one length the first wins: a keyword before a name.
        ranked = sorted(bnf.terminals.items(), key=lambda item: (-item[1].priority, item[1].literal is None))
        self._first_chars = {name: first_chars(parse(terminal.regex)) for name, terminal in ranked}
        self._starting_with: dict[str, Candidates] = {}

    def tokens(self, text: str) -> Tokens:
        return functools.partial(self._next, text)

    def spells(self, terminal: str, text: str) -> bool:
        found = stoppable(self._terminals[terminal].regex)(text, 0)
        return found is not None and found.end() == len(text)

    def candidates(self, character: str, expected: Container[str]) -> Candidates:
        """The expected terminals that can start with the character, and then the ignored ones that can."""
        found = self._matchers(character)
        return [c for c in found if c[0] in expected] + [c for c in found if c[0] in self._ignored]

    def _matchers(self, character: str) -> Candidates:
        if character not in self._starting_with:
            self._starting_with[character] = [
                (name, stoppable(self._terminals[name].regex))
                for name, first in self._first_chars.items()
                if character in first
            ]
        return self._starting_with[character]

    def _next(self, text: str, position: int) -> list[Token]:
        found: list[Token] = []
        starts, seen = [position], {position}
        for start in starts:
            if start == len(text):
                found.append((END, start, start))
                continue
            for terminal, match in self._matchers(text[start]):
                if (token := match(text, start)) and (end := token.end()) > start:
                    if terminal in self._in_rules:
                        found.append((terminal, start, end))
                    if terminal in self._ignored and end not in seen:
                        seen.add(end)
                        starts.append(end)
        return found


@functools.cache
def stoppable(source: str, method: str = "match") -> _Match:
    """`re` is the faster, but cannot be stopped. So it gets only what needs little backtracking."""
    repeats = [part for part in all_parts(parse(source)) if isinstance(part, Repeat)]
    if len(repeats) <= 1 and all(isinstance(part, Chars) for repeat in repeats for part in repeat.body):
        return cast(_Match, getattr(re.compile(source), method))
    return functools.partial(getattr(regex.compile(source), method), timeout=_SECONDS_PER_MATCH)
