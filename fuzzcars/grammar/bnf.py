"""The plain form to which every kind of grammar file is reduced."""

from typing import NamedTuple

import msgspec

Rules = dict[str, tuple[tuple[str, ...], ...]]
"""From each rule to its alternatives, each a sequence of names of rules and terminals."""


class Terminal(msgspec.Struct, frozen=True):
    regex: str
    """In Python's syntax."""
    literal: str | None = None
    """The one text that it matches, letter case aside."""
    ignore_case: bool = False
    priority: int = 0


class Bnf(msgspec.Struct, frozen=True):
    start: str
    rules: Rules
    terminals: dict[str, Terminal]
    ignored: tuple[str, ...]
    """Terminals that may stand between any two others, and at both ends."""
    unreachable: tuple[str, ...] = ()
    """Rules of the file that the start rule never uses. They are not in `rules`."""


class Span(NamedTuple):
    """The characters text[start:end] are one `symbol`."""

    symbol: str
    start: int
    end: int


class UnsupportedError(Exception):
    """A rule or terminal that cannot be given its meaning. Whoever knows the file adds the line."""

    def __init__(self, symbol: str, reason: str, fix: str = "") -> None:
        super().__init__(symbol, reason, fix)
        self.symbol = symbol
        self.reason = reason
        self.fix = fix


def rules_that_derive(rules: Rules, allowed: set[str]) -> set[str]:
    """The rules that can become a sequence of `allowed` symbols. With none allowed: those that can be empty."""
    found = set(allowed)
    # Files mostly define a rule before its parts, so going backwards takes few rounds.
    pending = list(reversed(rules))
    while True:
        before = len(found)
        for name in pending:
            if any(found.issuperset(alternative) for alternative in rules[name]):
                found.add(name)
        if len(found) == before:
            return found - allowed
        pending = [name for name in pending if name not in found]
