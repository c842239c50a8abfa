"""The plain form to which every kind of grammar file is reduced."""

from dataclasses import dataclass
from typing import NamedTuple

from fuzzcars.core.errors import InputError

Rules = dict[str, tuple[tuple[str, ...], ...]]
"""From each rule to its alternatives, each a sequence of names of rules and terminals."""


@dataclass(frozen=True)
class Terminal:
    regex: str
    """In Python's syntax."""
    literal: str | None = None
    """The one text that it matches, letter case aside."""
    ignore_case: bool = False
    priority: int = 0


class Place(NamedTuple):
    """Where the user wrote a rule or terminal, and under what name."""

    file: str
    line: int
    name: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.name}"

    def error(self, reason: str, fix: str = "") -> InputError:
        return InputError(f"{self} {reason}.", fix)


@dataclass(frozen=True)
class Bnf:
    start: str
    rules: Rules
    terminals: dict[str, Terminal]
    ignored: tuple[str, ...]
    """Terminals that may stand between any two others, and at both ends."""
    unreachable: tuple[str, ...]
    """Rules of the file that the start rule never uses. They are not in `rules`."""
    places: dict[str, Place]
    """For all of the above. A symbol that Lark made up has the place of the rule that it came from."""


class Span(NamedTuple):
    """The characters text[start:end] are one `symbol`."""

    symbol: str
    start: int
    end: int


class EndlessGrammarError(InputError):
    """The start rule can never end, so the grammar holds no text at all."""

    def __init__(self, places: list[Place]) -> None:
        self.places = list(dict.fromkeys(places))
        super().__init__(
            f"{places[0]} can never end.",
            f"One of these needs an alternative that stops: {', '.join(p.name for p in self.places)}.",
        )


def reachable(rules: Rules, start: str) -> set[str]:
    found, pending = {start}, [start]
    while pending:
        new = {symbol for alternative in rules.get(pending.pop(), ()) for symbol in alternative} - found
        found |= new
        pending += new
    return found


def endless_rules(rules: Rules) -> list[str]:
    """The rules from which no finished text can be derived."""
    # Files mostly define a rule before its parts, so going backwards takes few rounds.
    endless = dict.fromkeys(reversed(rules))
    before = None
    while before != len(endless):
        before = len(endless)
        for name in list(endless):
            if any(endless.keys().isdisjoint(alternative) for alternative in rules[name]):
                del endless[name]
    return list(reversed(endless))
