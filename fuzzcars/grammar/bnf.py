"""The plain form to which every kind of grammar file is reduced."""

from collections import defaultdict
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
    immediate: bool = False
    """No ignored text stands before it."""
    reserved: tuple[str, ...] = ()
    """The keywords that it would match, had the lexer not given them to other terminals."""


@dataclass(frozen=True)
class TokenRule:
    """One way in which a lexer makes a token."""

    terminal: str
    regex: str
    mode: str = ""
    skip: bool = False
    more: bool = False
    """Its text is only the start of the next token's."""
    moves: tuple[tuple[str, str], ...] = ()
    """What it does to the stack of modes: `pushMode`, `popMode` or `mode`, each with the mode named."""
    yields: bool = False
    """It may match or not, so the next best match counts too."""
    immediate: bool = False
    gives_way_to: str = ""
    """A terminal whose longer match rules this one out, as a name does a keyword."""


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
    """For all of the above. A symbol that a reader made up has the place of the rule that it came from."""
    lexer: tuple[TokenRule, ...] = ()
    """Where there are any, the longest match of these is a token, and of equal ones the first."""
    avoided: tuple[str, ...] = ()
    """Symbols whose texts are only guessed. Derivation goes round them where it can."""
    notes: tuple[tuple[Place, str], ...] = ()
    """What the file says that is not followed to the letter, and what is done instead."""
    octets: bool = False
    """Its regular expressions match bytes, read as Latin-1."""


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
    ending = _made_of(rules, terminals=True)
    return [name for name in rules if name not in ending]


def nullable_rules(rules: Rules) -> set[str]:
    return _made_of(rules, terminals=False)


def _made_of(rules: Rules, terminals: bool) -> set[str]:
    """The rules that can end, with the help of terminals or without."""
    waiting: dict[str, list[tuple[str, set[str]]]] = defaultdict(list)
    pending = []
    for name, alternatives in rules.items():
        for alternative in alternatives:
            missing = {symbol for symbol in alternative if symbol in rules or not terminals}
            pending += [name] * (not missing)
            for symbol in missing:
                waiting[symbol].append((name, missing))
    found = set()
    while pending:
        found.add(symbol := pending.pop())
        for name, missing in waiting.pop(symbol, ()):
            missing.remove(symbol)
            pending += [name] * (not missing)
    return found
