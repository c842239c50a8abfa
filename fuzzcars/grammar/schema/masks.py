"""Token masks for a schema. They allow every instance, in any order and spelling, and somewhat more."""

import itertools
import json
from typing import Any

from fuzzcars.grammar.bnf import endless_rules, reachable
from fuzzcars.grammar.masking.mask_grammar import HEADER, MaskGrammar
from fuzzcars.grammar.patterns import (
    ANY,
    ANY_TEXT,
    SURROGATES,
    Chars,
    Look,
    Part,
    Pattern,
    Repeat,
    either,
    of_text,
    parse,
    rewritten,
    to_regex,
)
from fuzzcars.grammar.schema.document import Node, Schema
from fuzzcars.grammar.schema.shapes import Shape
from fuzzcars.grammar.schema.strings import whole_string_pattern

_MOST_BRANCHES = 24
_MOST_REQUIRED = 5
"""Each that is tracked doubles an object's rules."""
_MOST_RULES = 20_000
_LONGEST_COUNTED = 64
_SHORT_ESCAPES = dict(zip('"\\/\b\f\n\r\t', '"\\/bfnrt', strict=True))
_UNWRITTEN = Chars(((0, 0x1F), (0x22, 0x22), (0x5C, 0x5C))) | SURROGATES
_ESCAPE = r"\\u[0-9a-fA-F]{4}"
_EXPONENT = r"[eE][+-]?[0-9]+"
_WHOLE = r"(?:0|[1-9][0-9]*)"
_NUMBER = rf"{_WHOLE}(?:\.[0-9]+)?(?:{_EXPONENT})?"
# Any fraction of a long number, and a very small one, may be lost in rounding.
_ROUNDED = rf"[1-9][0-9]{{8,}}\.[0-9]+|{_WHOLE}\.(?:0{{6}}|9{{6}})[0-9]*"
_INTEGER = rf"{_WHOLE}(?:\.0+|(?:\.[0-9]+)?{_EXPONENT})?|{_ROUNDED}"


def schema_masks(schema: Schema) -> MaskGrammar:
    return MaskGrammar(_Writer(schema).write(), is_exact=False)


class _Writer:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._rules: dict[str, list[tuple[str, ...]]] = {}
        self._lexemes: dict[str, str] = {}
        self._names: dict[frozenset[int], str] = {}
        self._unwritten: list[tuple[str, Shape]] = []

    def write(self) -> str:
        self._value([True])
        start = self._value([self._schema.root])
        for name, shape in self._unwritten:
            self._rules[name] = [way for branch in _branches(shape) for way in self._ways(branch)]
        dead = set(endless_rules(rules := {name: tuple(ways) for name, ways in self._rules.items()}))
        if start in dead:
            return ""
        lines = [HEADER, f"start: gap {start}", r"gap: /[ \t\n\r]+/?"]
        for name in sorted(reachable(rules, start) & rules.keys() - dead):
            ways = (" ".join(way) or '""' for way in dict.fromkeys(rules[name]) if dead.isdisjoint(way))
            lines.append(f"{name}: {' | '.join(ways)}")
        return "\n".join(lines + [f"{name}: {body}" for body, name in self._lexemes.items()])

    def _value(self, nodes: list[Node]) -> str:
        shape = Shape(self._schema, nodes)
        key = frozenset([-1] if shape.is_impossible else (at for at, part in shape.parts.items() if part))
        if key not in self._names:
            if len(self._rules) > _MOST_RULES:
                return self._names[frozenset()]
            self._names[key] = self._rule([])
            self._unwritten.append((self._names[key], shape))
        return self._names[key]

    def _rule(self, ways: list[tuple[str, ...]]) -> str:
        self._rules[name := f"r{len(self._rules)}"] = ways
        return name

    def _token(self, body: str) -> tuple[str, str]:
        return self._lexemes.setdefault(body, f"T{len(self._lexemes)}"), "gap"

    def _mark(self, text: str) -> tuple[str, str]:
        return self._token(json.dumps(text))

    def _ways(self, shape: Shape) -> list[tuple[str, ...]]:
        types, values = shape.types, shape.values
        ways: list[tuple[str, ...]] = []
        if values is not None:
            types = [each for each in types if any(_may_be(value, each) for value in values)]
        for kind in types:
            match kind:
                case "object":
                    ways.append((*self._mark("{"), self._members(shape), *self._mark("}")))
                case "array":
                    ways.append((*self._mark("["), self._items(shape), *self._mark("]")))
                case "string":
                    ways.append(self._token(_string(shape)))
                case "number" | "integer":
                    sign = "-?" * (shape.bounds[0] <= 0)
                    ways.append(self._token(f"/{sign}(?:{_NUMBER if 'number' in types else _INTEGER})/"))
                case _:
                    words = [None] if kind == "null" else [True, False]
                    ways += [
                        self._mark(json.dumps(word)) for word in words if values is None or word in values
                    ]
        return ways

    def _members(self, shape: Shape) -> str:
        keys = {name: _quoted(of_text(name)) for name in shape.names}
        members = {
            name: (*self._token(key), *self._mark(":"), self._value(shape.of_property(name)))
            for name, key in keys.items()
        }
        other = _quoted(ANY_TEXT) + (f" & ~({' | '.join(keys.values())})" if keys else "")
        tracked = shape.required[:_MOST_REQUIRED]
        rest = [member for name, member in members.items() if name not in tracked]
        free = self._rule(
            [*rest, (*self._token(other), *self._mark(":"), self._value(shape.of_other_properties))]
        )
        # A rule for each set of required names: the lists of members that have just those.
        lists: dict[frozenset[str], str] = {}
        for count in range(len(tracked) + 1):
            for names in map(frozenset, itertools.combinations(tracked, count)):
                own = lists[names] = self._rule([])
                self._rules[own] += [(own, *self._mark(","), free), *[(free,)] * (count == 0)]
                for name in (name for name in tracked if name in names):
                    self._rules[own].append((lists[names - {name}], *self._mark(","), *members[name]))
                    self._rules[own] += [members[name]] * (count == 1)
        return self._rule(
            [(lists[frozenset(tracked)],), *[()] * (not tracked and not shape.limits("Properties")[0])]
        )

    def _items(self, shape: Shape) -> str:
        least, most = shape.limits("Items")
        counted = min(
            max(shape.tuple_length, least, most if most <= _LONGEST_COUNTED else 1), _LONGEST_COUNTED
        )
        ways: list[tuple[str, ...]] = [()] * (least == 0)
        before: tuple[str, ...] = ()
        for index in range(int(min(counted, most))):
            so_far = self._rule([(*before, self._value(shape.of_item(index)))])
            ways += [(so_far,)] * (index + 1 >= min(least, counted))
            before = (so_far, *self._mark(","))
        if most > counted:
            item = self._value(shape.of_item(int(counted)) if shape.tuple_length <= counted else [True])
            more = self._rule([(*before, item)])
            self._rules[more].append((more, *self._mark(","), item))
            ways.append((more,))
        return self._rule(ways)


def _branches(shape: Shape) -> list[Shape]:
    """Forks are followed while the branches are few. One that is passed over only widens the masks."""
    shapes, done = [shape], []
    while shapes:
        if not (shape := shapes.pop(0)).forks:
            done.append(shape)
            continue
        is_affordable = (
            len(shapes) + len(done) == 0 or len(shapes) + len(done) + len(shape.forks[0]) <= _MOST_BRANCHES
        )
        # A fork that only says what is required would copy all of an object's rules.
        is_worth_it = len(shape.names) <= _MOST_BRANCHES
        taken = map(shape.taking, shape.forks[0] if is_affordable and is_worth_it else [[]])
        shapes += [each for each in taken if each.types]
    return done


def _may_be(value: Any, kind: str) -> bool:
    kinds = {dict: "object", list: "array", str: "string", bool: "boolean", type(None): "null"}
    return kinds[type(value)] == kind if type(value) in kinds else kind in ("number", "integer")


def _string(shape: Shape) -> str:
    if (values := shape.values) is not None:
        return " | ".join(_quoted(of_text(value)) for value in values if isinstance(value, str))
    least, most = shape.limits("Length")
    length = Repeat(
        (ANY,), min(least, _LONGEST_COUNTED), None if most > _LONGEST_COUNTED else int(most), False
    )
    patterns = [whole_string_pattern(regex) for regex in shape.all("pattern")[:1]]
    return " & ".join(map(_quoted, [*patterns, (length,)]))


def _quoted(pattern: Pattern) -> str:
    return f"/{to_regex((*of_text(chr(34)), *rewritten(pattern, _spellings), *of_text(chr(34))))}/"


def _spellings(part: Part) -> Pattern:
    """The ways in which JSON writes a character. Of a class, any `\\u` escape is allowed."""
    if isinstance(part, Repeat):
        return (Repeat(part.body, part.least, part.most, lazy=False),)
    if not isinstance(part, Chars):
        return () if isinstance(part, Look) else (part,)
    ways = [of_text(f"\\{letter}") for character, letter in _SHORT_ESCAPES.items() if character in part]
    ways += [(part - _UNWRITTEN,)] * bool(part - _UNWRITTEN)
    if len(part.ranges) == 1 and (code := part.ranges[0][0]) == part.ranges[0][1]:
        units = chr(code).encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
        return either(
            [*ways, tuple(p for unit in units for p in of_text("\\u") + of_text(unit, ignore_case=True))]
        )
    pair = r"(?:\\u[dD][89abAB][0-9a-fA-F]{2})?" * bool(part.ranges and part.ranges[-1][1] > 0xFFFF)
    return either([*ways, parse(pair + _ESCAPE)])
