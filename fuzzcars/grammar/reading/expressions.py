"""From rules with options, groups and repeats to plain BNF. Every reader but Lark's and GBNF's ends here."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from fuzzcars.core.errors import unknown_name
from fuzzcars.grammar.bnf import (
    Bnf,
    EndlessGrammarError,
    Place,
    Rules,
    Terminal,
    TokenRule,
    endless_rules,
    reachable,
)
from fuzzcars.grammar.patterns import Pattern, as_literal, to_regex

MAX_COUNT = 1_000_000

_MOST_WAYS = 8
"""A sequence's options are multiplied out up to this many alternatives, which keeps parse trees flat."""
_LINE_END = re.compile(r"(?i)new_?line|line_?(?:end|break)|(?:^|_)(?:nl|eol)(?:_|$)")


@dataclass(frozen=True)
class Sequence:
    parts: tuple["Expression", ...] = ()


@dataclass(frozen=True)
class OneOf:
    options: tuple["Expression", ...]


@dataclass(frozen=True)
class Repeated:
    body: "Expression"
    least: int = 0
    most: int | None = None


Expression = str | Sequence | OneOf | Repeated
"""A string is the name of a rule or terminal."""
_Ways = list[tuple[str, ...]]


class BnfBuilder:
    def __init__(self) -> None:
        self.rules: Rules = {}
        self.terminals: dict[str, Terminal] = {}
        self.places: dict[str, Place] = {}
        self.avoided: list[str] = []
        self.notes: list[tuple[Place, str]] = []
        self._written: list[str] = []
        self._helpers: dict[object, str] = {}
        self._anonymous: dict[Terminal, str] = {}
        self._rule = ""

    def add_rule(self, name: str, body: Expression, place: Place, is_own: bool = True) -> None:
        self._rule, self.places[name] = name, place
        self._written += [name] * is_own
        self.rules[name] = tuple(dict.fromkeys(self._ways(body)))

    def add_terminal(self, name: str, terminal: Terminal, place: Place) -> str:
        self.terminals[name], self.places[name] = terminal, place
        return name

    def anonymous(self, terminal: Terminal, place: Place) -> str:
        """The name of a terminal that is written inside a rule."""
        name = self._anonymous.setdefault(terminal, f"__ANON_{len(self._anonymous)}")
        return name if name in self.terminals else self.add_terminal(name, terminal, place)

    def stand_in(self, name: str, place: Place, why: str, line_end: str | None = None) -> None:
        """For a token that only code can make. With `line_end` it is that terminal, and otherwise empty."""
        self.rules[name], self.places[name] = ((line_end,) if line_end else (),), place
        self.avoided += [name] * (not line_end)
        self.notes.append((place, f"{why}: {stand_in_note(bool(line_end))}"))

    def choose_start(self, given: str | None, preferred: Iterable[str] = ()) -> str:
        """The given rule, or else the first that uses the most others. A preferred one need use only half."""
        if given is not None:
            if given not in self._written:
                raise unknown_name("start rule", given, self._written)
            return given
        reach: dict[str, int] = {}
        covered: set[str] = set()
        preferred = set(preferred)
        for name in self._written:
            if name not in covered or name in preferred:  # a rule never reaches more than one that uses it
                covered |= (used := reachable(self.rules, name))
                reach[name] = len(used) * (2 if name in preferred else 1)
        return max(reach, key=reach.__getitem__)

    def build(
        self, start: str, ignored: Iterable[str] = (), lexer: Iterable[TokenRule] = (), octets: bool = False
    ) -> Bnf:
        ignored = tuple(dict.fromkeys(ignored))
        used = reachable(self.rules, start).union(ignored)
        rules = {name: alternatives for name, alternatives in self.rules.items() if name in used}
        if start in (endless := endless_rules(rules)):
            raise EndlessGrammarError([self.places[name] for name in (start, *endless)])
        in_use = {self.places[name] for name in used}
        unreachable = tuple(name for name in self._written if self.places[name] not in in_use)
        unused = {self.places[name] for name in (*unreachable, *self.avoided)} - in_use
        return Bnf(
            start,
            rules,
            {name: terminal for name, terminal in self.terminals.items() if name in used},
            ignored,
            unreachable,
            self.places,
            tuple(lexer),
            tuple(name for name in self.avoided if name in used),
            tuple(dict.fromkeys(each for each in self.notes if each[0] not in unused)),
            octets,
        )

    def _ways(self, expression: Expression) -> _Ways:
        match expression:
            case str():
                return [(expression,)]
            case OneOf(options):
                return [way for option in options for way in self._ways(option)]
            case Sequence(parts):
                each = [self._ways(part) for part in parts]
                while len(each) > 1 and math.prod(map(len, each)) > _MOST_WAYS:
                    widest = max(range(len(each)), key=lambda at: (len(each[at]), at))
                    each[widest] = [(self._helper("group", each[widest]),)]
                return [tuple(itertools.chain(*way)) for way in itertools.product(*each)]
            case Repeated(body, least, most):
                return self._repeat(self._ways(body), least, most)

    def _repeat(self, ways: _Ways, least: int, most: int | None) -> _Ways:
        if max(least, most or 0) > MAX_COUNT:
            raise self.places[self._rule].error(f"has a count above {MAX_COUNT:,}")
        if most is not None and most < least:
            raise self.places[self._rule].error("has a count that runs backwards")
        if (least, most) == (0, 1):
            return [*ways, ()]
        if most is None and least < 2:
            return [(self._helper("plus", ways, repeats=True),), *[()] * (1 - least)]
        one = ways[0] if len(ways) == 1 else (self._helper("group", ways),)
        rest = self._repeat([one], 0, None) if most is None else self._up_to(one, most - least)
        return [self._exactly(one, least) + way for way in rest]

    def _exactly(self, one: tuple[str, ...], count: int) -> tuple[str, ...]:
        if count * len(one) <= _MOST_WAYS or count < 2:
            return one * count
        return self._exactly((self._helper("repeat", [one * 2]),), count // 2) + one * (count % 2)

    def _up_to(self, one: tuple[str, ...], count: int) -> _Ways:
        """By pairs, so that the rules are few, and with one parse for each count."""
        if count < _MOST_WAYS // 2:
            return [one * times for times in range(count + 1)]
        if count % 2 == 0:
            return [(), (*one, self._helper("repeat", self._up_to(one, count - 1)))]
        pairs = self._helper("repeat", self._up_to((self._helper("repeat", [one * 2]),), count // 2))
        return [(pairs,), (pairs, *one)]

    def _helper(self, kind: str, ways: _Ways, repeats: bool = False) -> str:
        key = (self._rule, kind, distinct := tuple(dict.fromkeys(ways)))
        if key not in self._helpers:
            name = self._helpers[key] = f"__{self._rule}_{kind}_{len(self._helpers)}"
            self.rules[name] = distinct + tuple((name, *way) for way in distinct if repeats and way)
            self.places[name] = self.places[self._rule]
        return self._helpers[key]


def terminal_of(pattern: Pattern, immediate: bool = False) -> Terminal:
    literal, ignore_case = as_literal(pattern)
    return Terminal(to_regex(pattern), literal or None, ignore_case, immediate=immediate)


def stand_in_note(is_line_end: bool) -> str:
    guess = "a line end" if is_line_end else "empty, and derived only where nothing else fits"
    return f"it is taken to be {guess}"


def looks_like_line_end(name: str) -> bool:
    return bool(_LINE_END.search(name))


def symbol_names(written: Iterable[str]) -> Mapping[str, str]:
    """Names that hints can use, for those with hyphens, brackets or spaces."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for each in dict.fromkeys(written):
        name = re.sub(r"[\W_]+", "_", each).strip("_")
        name = name if name[:1].isalpha() else f"rule_{name}"
        while name in taken:
            name += f"_{len(taken)}"
        taken.add(name)
        names[each] = name
    return names
