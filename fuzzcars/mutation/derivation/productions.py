"""A grammar and its hinted values as one table of weighted choices, ready for derivation."""

import functools
import heapq
import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from fuzzcars.core.errors import InputError
from fuzzcars.formats.hints import VALUE_HOLE, Hints
from fuzzcars.grammar.grammar import Grammar
from fuzzcars.mutation.derivation.spelling import Speller

MAX_TOKENS = 20_000
"""An alternative whose shortest text has more tokens than this is never derived."""

# Expanding a rule costs a little too, so that the cheapest alternative never leads back to its own rule.
_STEP_COST = 0.001
_AVOIDED_COST = 200
"""More than a derivation has to spare, so it takes such a symbol only where it must."""
_RECURSIVE_SHARE = 0.3
_OPTIONAL_PART_ODDS = 0.55
_TERMINAL_VALUE_SHARE = 0.9
_RULE_VALUE_SHARE = 0.5


@dataclass(eq=False, slots=True)
class Choice:
    """The ways to write one symbol, cheapest first."""

    symbol: str
    cost: float = math.inf
    """The tokens in its shortest text."""
    bodies: list["Body"] = field(default_factory=list)
    """Each in reverse, as a stack takes it."""
    extras: list[float] = field(default_factory=list)
    """What each body costs beyond the cheapest."""
    odds: list[float] = field(default_factory=list)
    """The running total of the bodies' weights."""


Item = str | Choice | Speller | None
"""Text, a symbol to expand, a regex to match, or None where no separator goes."""
Body = tuple[Item, ...]
Symbols = tuple[str, ...]


class Productions:
    def __init__(self, grammar: Grammar, hints: Hints) -> None:
        self._grammar = grammar
        self.separator = separator_of(grammar)
        self._choices = {name: Choice(name) for name in (*grammar.rules, *grammar.terminals, *hints.values)}
        self._items: dict[str, Body] = {name: (choice,) for name, choice in self._choices.items()}
        for name, terminal in grammar.terminals.items():
            if terminal.literal is not None and name not in hints.values and name not in grammar.bnf.avoided:
                self._items[name] = _typeset(terminal.literal, grammar)
            if terminal.immediate:
                self._items[name] = (None, *self._items[name])
        self._surcharges = {name: _AVOIDED_COST for name in grammar.bnf.avoided if name not in hints.values}
        self._rank({choice: self._weighted_bodies(name, hints) for name, choice in self._choices.items()})
        self._alternatives = {
            rule: [symbols for symbols in alternatives if self.cost(symbols) < MAX_TOKENS]
            for rule, alternatives in grammar.rules.items()
        }
        for symbol in (grammar.start, *hints.values):
            self.choice(symbol)

    def choice(self, symbol: str) -> Choice:
        choice = self._choices[symbol]
        if not choice.bodies:
            raise InputError(
                f"In the grammar {self._grammar.name}, {symbol} has no text of up to {MAX_TOKENS:,} tokens.",
                "Give it an alternative or a value that ends sooner.",
            )
        return choice

    def body(self, symbols: Iterable[str]) -> Body:
        return tuple(item for symbol in symbols for item in self._items[symbol])

    def value_body(self, value: str) -> Body:
        """A value is written as it stands, so nothing separates its text from its holes."""
        parts = enumerate(VALUE_HOLE.split(value))
        items = [item for i, part in parts if part for item in (None, self._choices[part] if i % 2 else part)]
        return tuple(items[1:])

    def cost(self, symbols: Iterable[str]) -> float:
        return sum(self._choices[symbol].cost for symbol in symbols)

    def alternatives(self, symbol: str) -> list[Symbols]:
        """Those of the grammar's own alternatives that can be derived. A terminal has none."""
        return self._alternatives.get(symbol, [])

    def surroundings(self, root: str) -> dict[str, tuple[Symbols, Symbols]]:
        """For each rule below the root, the cheapest symbols before and after it that make up a root."""
        found: dict[str, tuple[Symbols, Symbols]] = {}
        frontier: list[tuple[float, str, Symbols, Symbols]] = [(0, root, (), ())]
        while frontier:
            cost, rule, before, after = heapq.heappop(frontier)
            if rule in found:
                continue
            found[rule] = before, after
            for symbols in self._alternatives[rule]:
                whole = cost + self.cost(symbols)
                for i, symbol in enumerate(symbols):
                    if symbol in self._grammar.rules and symbol not in found:
                        around = before + symbols[:i], symbols[i + 1 :] + after
                        heapq.heappush(frontier, (whole - self.cost([symbol]), symbol, *around))
        return found

    def routes(self) -> list[Symbols]:
        """For each alternative of each rule, the cheapest symbols that make up a whole text through it."""
        routes = [
            (*before, *symbols, *after)
            for rule, (before, after) in self.surroundings(self._grammar.start).items()
            for symbols in self.alternatives(rule)
            if rule not in self._surcharges
        ]
        affordable = self.cost([self._grammar.start]) + _AVOIDED_COST / 2 if self._surcharges else math.inf
        return [route for route in routes if self.cost(route) < affordable]

    def _weighted_bodies(self, symbol: str, hints: Hints) -> list[tuple[Body, float]]:
        own: list[tuple[Body, float]] = []
        if terminal := self._grammar.terminals.get(symbol):
            spells = functools.partial(self._grammar.spells, symbol)
            own = [((terminal.literal or Speller(terminal.regex, spells, self._grammar.bnf.octets),), 1)]
        elif alternatives := self._grammar.rules.get(symbol):
            factors = hints.weights.get(symbol, {})
            weights = [
                weight * math.prod(factors.get(part, 1) for part in dict.fromkeys(symbols))
                for symbols, weight in zip(alternatives, _weights(symbol, alternatives), strict=True)
            ]
            total = sum(weights)
            own = [(self.body(s), weight / total) for s, weight in zip(alternatives, weights, strict=True)]
        values = hints.values.get(symbol)
        if not values:
            return own
        share = hints.shares.get(symbol, _TERMINAL_VALUE_SHARE if terminal else _RULE_VALUE_SHARE)
        hinted = [(self.value_body(value), share / len(values)) for value in values]
        return hinted + [(body, weight * (1 - share)) for body, weight in own]

    def _rank(self, options: dict[Choice, list[tuple[Body, float]]]) -> None:
        """Find each symbol's least cost, and sort its bodies by theirs."""
        users: dict[Choice, dict[Choice, None]] = defaultdict(dict)
        for choice, weighted in options.items():
            for item in (item for body, _ in weighted for item in body if isinstance(item, Choice)):
                users[item][choice] = None
        stale = dict.fromkeys(reversed(options))
        while stale:
            batch, stale = stale, {}
            for choice in batch:
                least = min((_cost(body) for body, _ in options[choice]), default=math.inf)
                if (least := least + self._surcharges.get(choice.symbol, 0)) < choice.cost:
                    choice.cost = least
                    stale |= users[choice]
        for choice, weighted in options.items():
            costed = sorted(
                ((_cost(body), body, weight) for body, weight in weighted), key=lambda each: each[0]
            )
            usable = [each for each in costed if each[0] <= MAX_TOKENS]
            choice.bodies = [body[::-1] for _, body, _ in usable]
            choice.extras = [cost - usable[0][0] for cost, _, _ in usable]
            choice.odds = list(itertools.accumulate(weight for _, _, weight in usable))


def separator_of(grammar: Grammar) -> str:
    """White space that the grammar ignores between tokens, if there is any."""
    return next((space for space in " \n\t" if any(grammar.spells(i, space) for i in grammar.ignored)), "")


def text_cost(text: str) -> int:
    """About how many tokens a finished text is worth."""
    return 1 + len(text) // 8


def _cost(body: Body) -> float:
    return _STEP_COST + sum(
        item.cost if isinstance(item, Choice) else text_cost(item) if isinstance(item, str) else 1
        for item in body
        if item is not None
    )


def _typeset(literal: str, grammar: Grammar) -> Body:
    """Brackets and commas hug their neighbours, as people write them, unless a word would take them in."""
    if literal not in ("(", "[", ")", "]", ",", ";"):
        return (literal,)
    opens = literal in "(["
    hugged = f"{literal}a" if opens else f"a{literal}"
    words = (name for name, terminal in grammar.terminals.items() if terminal.literal is None)
    if grammar.bnf.lexer and any(grammar.spells(name, hugged) for name in words):
        return (literal,)
    return (literal, None) if opens else (None, literal)


def _weights(rule: str, alternatives: Sequence[Symbols]) -> list[float]:
    """Weights that sum to 1 and undo the bias of plain BNF, where k optional parts make 2**k alternatives.

    Each way to begin is equally likely, and longer forms of it less so. Recursion gets a fixed share.
    """
    raw = [_OPTIONAL_PART_ODDS ** min(len(symbols), 30) for symbols in alternatives]
    beginnings = [
        (rule in symbols, symbols[: 2 if symbols[:1] == (rule,) else 1]) for symbols in alternatives
    ]
    totals: dict[tuple[bool, Symbols], float] = defaultdict(float)
    for beginning, weight in zip(beginnings, raw, strict=True):
        totals[beginning] += weight
    recursive = sum(is_recursive for is_recursive, _ in totals)
    plain = len(totals) - recursive
    share = min(_RECURSIVE_SHARE, recursive)
    return [
        weight / totals[beginning] * (share / recursive if beginning[0] else (1 - share) / plain)
        for beginning, weight in zip(beginnings, raw, strict=True)
    ]
