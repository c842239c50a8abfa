"""Random instances of a JSON Schema, built from its keywords and judged part by part by its validator."""

import datetime
import functools
import ipaddress
import itertools
import json
import math
import uuid
from collections import Counter
from collections.abc import Callable
from random import Random
from typing import Any, cast

from fuzzcars.grammar.schema.document import Node, Schema
from fuzzcars.grammar.schema.shapes import Shape
from fuzzcars.grammar.schema.strings import is_found
from fuzzcars.mutation.derivation.spelling import Speller

_TRIES = 5
_STEPS = 1500
_DEEPEST = 40
_LONGEST = 100_000
_FULLNESSES = (0.1, 0.3, 0.6, 0.9)
_SIZES = (5, 20, 60)
_EXAMPLE_SHARE = 0.15
_OTHER_NAME_SHARE = 0.1
_HINTED_TYPE_SHARE = 0.9
_ODD_SPELLING_SHARE = 0.1
_KEYWORDS_OF = {
    "object": ("properties", "required", "patternProperties", "additionalProperties", "minProperties"),
    "array": ("items", "prefixItems", "contains", "minItems", "maxItems", "uniqueItems"),
    "string": ("pattern", "format", "minLength", "maxLength"),
    "number": ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
}
_A_STRING: Node = {"type": "string"}
_A_SHORT_STRING: Node = {"type": "string", "maxLength": 16}
"""The validator matches names against patterns with no limit on time."""
_HOST = r"[a-z]{1,8}\.example"
_TIME = r"(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?(?:Z|[+-](?:0\d|1[0-2]):[03]0)"
_PATH = r"(?:/[a-z0-9]{1,6}){0,3}"
_FORMAT_REGEXES = {
    **dict.fromkeys(("email", "idn-email"), rf"[a-z]{{1,8}}@{_HOST}"),
    **dict.fromkeys(("hostname", "idn-hostname"), _HOST),
    **dict.fromkeys(("uri", "iri", "url", "uri-template"), rf"https?://{_HOST}{_PATH}(?:\?[a-z]=\d)?"),
    **dict.fromkeys(("uri-reference", "iri-reference", "json-pointer"), _PATH),
    "relative-json-pointer": rf"\d{_PATH}",
    "time": _TIME,
    "duration": r"P(?:\d{1,2}W|\d{1,2}D(?:T\d{1,2}H)?|T\d{1,3}[HMS])",
    "regex": r"\^?(?:[a-z.]|\[a-z\])+[*+?]?\$?",
}


class _NoValueError(Exception):
    """None was found for a part of the schema."""


class _Number(float):
    """Keeps the spelling that it was derived with."""

    text: str


class Instances:
    def __init__(self, schema: Schema, derive: Callable[[str], str], rng: Random) -> None:
        """`derive` writes a text of a terminal of JSON."""
        self._schema, self._derive, self._rng = schema, derive, rng
        self._speller = functools.cache(lambda regex: Speller(regex, functools.partial(is_found, regex)))
        self._taken: Counter[tuple[int, str]] = Counter()
        """How often each property has been tried, so that the rarest come first."""
        self._steps = self._spare = 0
        self._route: set[int] = set()
        """The parts of the schema that this attempt is still to go through."""
        aims = itertools.cycle(rng.sample(schema.parts, len(schema.parts)))
        self._routes = (route for aim in aims for route in (schema.route_to(aim), set[int]()))
        self._fullness = 0.0

    def sample(self) -> str | None:
        """One attempt. Every second one aims at the next of all the schema's parts."""
        self._route = next(self._routes, set())
        self._steps, self._spare = _STEPS, self._rng.choice(_SIZES)
        self._fullness = self._rng.choice(_FULLNESSES)
        try:
            text = self._write(self._value([self._schema.root], depth=0))
        except _NoValueError:
            return None
        return text if self._schema.holds(text) else None

    def _value(self, nodes: list[Node], depth: int) -> Any:
        whole = Shape(self._schema, nodes)
        route = self._route
        for attempt in range(_TRIES if whole.types and depth < _DEEPEST else 0):
            self._steps -= 1
            if self._steps < 0:
                break
            spare, self._route = self._spare, route if attempt < _TRIES - 1 else set()
            try:
                value = self._candidate(whole, nodes, depth, attempt)
                if all(self._schema.accepts(node, value) for node in nodes if node is not True):
                    return value
            except _NoValueError:
                pass
            self._spare = spare // 2  # less is more likely to be right
        raise _NoValueError

    def _candidate(self, shape: Shape, nodes: list[Node], depth: int, attempt: int) -> Any:
        rng = self._rng
        if (
            depth
            and not self._is_on_route(nodes)
            and rng.random() < _EXAMPLE_SHARE * (1 + attempt)
            and (examples := _examples(nodes))
        ):
            return rng.choice(examples)
        shape = self._take_branches(shape)
        if (values := shape.values) is not None or not shape.types:
            if not values:
                raise _NoValueError
            return rng.choice(values)
        hinted = [
            t
            for t in shape.types
            if any(map(shape.all, _KEYWORDS_OF.get(t.replace("integer", "number"), ())))
        ]
        is_hinted = hinted and not shape.all("type") and rng.random() < _HINTED_TYPE_SHARE
        match kind := rng.choice(hinted if is_hinted else shape.types):
            case "object":
                return self._object(shape, depth + 1)
            case "array":
                return self._array(shape, depth + 1)
            case "string":
                return self._string(shape)
            case "number" | "integer":
                return self._number(shape, kind == "integer")
        return None if kind == "null" else rng.random() < 0.5

    def _is_on_route(self, nodes: list[Node]) -> bool:
        return any(id(node) in self._route for node in nodes)

    def _take_branches(self, shape: Shape) -> Shape:
        while shape.forks:
            order = sorted(shape.forks[0], key=lambda branch: self._rng.random() - self._is_on_route(branch))
            shape = next(filter(_is_promising, map(shape.taking, order)), None) or shape.taking([])
        self._route = self._route - shape.parts.keys()  # or a schema that recurs would lead on for ever
        return shape

    def _wants_more(self, share: float) -> bool:
        wanted = self._spare > 0 and self._rng.random() < share
        self._spare -= wanted
        return wanted

    def _object(self, shape: Shape, depth: int) -> dict[str, Any]:
        least, most = shape.limits("Properties")
        place = next((at for at, part in shape.parts.items() if "properties" in part), 0)
        optional = [name for name in shape.names if name not in shape.required]
        optional.sort(key=lambda name: self._taken[place, name] + self._rng.random() * 2)
        count = sum(self._rng.random() < self._fullness for _ in optional)
        members: dict[str, Any] = {}
        aimed = (
            [name for name in shape.names if self._is_on_route(shape.of_property(name))]
            if self._route
            else []
        )
        if self._route and not aimed and self._is_on_route(_of_unnamed(shape)):
            aimed = [self._other_name(shape, depth)]
        for name in (*aimed[:1], *shape.required):
            self._add_member(members, name, shape, depth)
        share = self._fullness if not shape.names or shape.all("patternProperties") else _OTHER_NAME_SHARE
        for turn in range(min(least, _STEPS) * 2 + count + _TRIES):
            is_named = turn < count or (len(members) < least and turn < len(optional))
            if len(members) >= most or not (
                len(members) < least or self._wants_more(1 if is_named else share)
            ):
                break
            try:
                name = optional[turn] if is_named else self._other_name(shape, depth)
                self._taken[place, name] += is_named
                self._add_member(more := dict(members), name, shape, depth)
                members = more
            except _NoValueError:
                continue
        return dict(self._rng.sample(list(members.items()), len(members)))

    def _add_member(self, members: dict[str, Any], name: str, shape: Shape, depth: int) -> None:
        if name in members:
            return
        members[name] = self._value(shape.of_property(name), depth)
        for keyword in ("dependentRequired", "dependencies", "dependentSchemas"):
            for needed in (each[name] for each in shape.all(keyword) if name in each):
                wider = shape if isinstance(needed, list) else Shape(self._schema, [needed], shape)
                for other in needed if isinstance(needed, list) else wider.required:
                    self._add_member(members, other, wider, depth)

    def _other_name(self, shape: Shape, depth: int) -> str:
        nodes = {regex: node for each in shape.all("patternProperties") for regex, node in each.items()}
        if aimed := [regex for regex, node in nodes.items() if self._is_on_route([node])]:
            return self._holding(aimed[0])
        patterns = list(nodes)
        if patterns and (False in shape.all("additionalProperties") or self._rng.random() < 0.7):
            return self._holding(self._rng.choice(patterns))
        if False in shape.all("unevaluatedProperties") and not shape.all("additionalProperties"):
            raise _NoValueError
        return str(
            self._value([_A_SHORT_STRING if patterns else _A_STRING, *shape.all("propertyNames")], depth)
        )

    def _array(self, shape: Shape, depth: int) -> list[Any]:
        least, most = shape.limits("Items")
        contained = shape.all("contains") * int(min(max(shape.all("minContains"), default=1), _STEPS))
        if least > _LONGEST:
            raise _NoValueError
        self._steps += least * 2 if depth < 3 else 0
        items: list[Any] = []
        for _ in range(least * _TRIES + _STEPS):
            later = range(len(items), max(shape.tuple_length, len(items)) + 1) if self._route else ()
            is_needed = (
                len(items) < least or contained or any(self._is_on_route(shape.of_item(n)) for n in later)
            )
            if len(items) >= most or not (is_needed or self._wants_more(0.7 if not items else 0.5)):
                break
            also = (
                contained[-1:]
                if len(items) >= shape.tuple_length or len(contained) >= most - len(items)
                else []
            )
            try:
                item = self._value(shape.of_item(len(items)) + also, depth)
            except _NoValueError:
                break
            if not (True in shape.all("uniqueItems") and item in items):
                items.append(item)
                del contained[len(contained) - len(also) :]
        return items

    def _string(self, shape: Shape) -> str:
        rng, (least, most) = self._rng, shape.limits("Length")
        if least > _LONGEST:
            raise _NoValueError
        formatted = next(filter(None, map(self._formatted, shape.all("format"))), None)
        if not (patterns := shape.all("pattern")):
            text = formatted or json.loads(self._derive("STRING"))
            text += "".join(rng.choices("abc01 ", k=max(least - len(text), 0)))
            return text if len(text) <= most else text[: int(most)]
        for attempt in range(_TRIES * 4):
            more = least / (least + 1) if least > 2 and attempt % 2 else None
            text = self._holding(rng.choice(patterns), more)
            joined = "".join(self._speller(regex).spell(rng) for regex in rng.sample(patterns, len(patterns)))
            for each in (
                formatted,
                text,
                joined,
                text.ljust(least, text[-1:] or "a"),
                text.rjust(least, "a"),
            ):
                if (
                    each is not None
                    and least <= len(each) <= most
                    and all(is_found(p, each) for p in patterns)
                ):
                    return each
        raise _NoValueError

    def _holding(self, regex: str, another_repeat: float | None = None) -> str:
        """A string in which the regex is found, with a little around it where the regex allows."""
        text = self._speller(regex).spell(self._rng, another_repeat)
        extra = "".join(self._rng.choices("abcxyz01", k=self._rng.randrange(4)))
        return next((each for each in (text + extra, extra + text) if is_found(regex, each)), text)

    def _formatted(self, name: str) -> str | None:
        rng = self._rng
        match name:
            case "date" | "date-time":
                day = datetime.date.fromordinal(rng.randint(1, datetime.date.max.toordinal())).isoformat()
                return day if name == "date" else f"{day}T{self._speller(_TIME).spell(rng)}"
            case "ipv4":
                return str(ipaddress.IPv4Address(rng.getrandbits(32)))
            case "ipv6":
                return str(ipaddress.IPv6Address(rng.getrandbits(rng.choice((8, 128)))))
            case "uuid":
                return str(uuid.UUID(int=rng.getrandbits(128), version=4))
        return self._speller(_FORMAT_REGEXES[name]).spell(rng) if name in _FORMAT_REGEXES else None

    def _number(self, shape: Shape, is_whole: bool) -> float:
        rng, (low, high) = self._rng, shape.bounds
        steps = shape.all("multipleOf")
        text = self._derive("NUMBER")
        text = text.lower().partition("e")[0].partition(".")[0] if is_whole else text
        derived = json.loads(text)
        if isinstance(derived, float):
            derived = _Number(derived)
            derived.text = text
        if not steps and low < derived < high:
            return cast(float, derived)
        step = math.prod(set(steps))
        first = low if low > -math.inf else min(high, 0) - rng.choice((10, 1000, 2**32)) * step
        last = high if high < math.inf else max(first, 0) + rng.choice((10, 1000, 2**32)) * step
        if not (steps or is_whole) and rng.random() < 0.7:
            return rng.uniform(first, last)
        fewest, most = -int(-first // step), int(last // step)
        times = rng.choice(
            (fewest, most, fewest + 1, most - 1, *[rng.randint(fewest, max(fewest, most))] * 4)
        )
        value = round(min(max(times, fewest), most) * step, 12)
        return int(value) if is_whole else value

    def _write(self, value: Any) -> str:
        if isinstance(value, dict):
            return f"{{{', '.join(f'{self._write(k)}: {self._write(v)}' for k, v in value.items())}}}"
        if isinstance(value, list):
            return f"[{', '.join(map(self._write, value))}]"
        if isinstance(value, _Number):
            return value.text
        plain = json.dumps(value, ensure_ascii=False)
        has_surrogate = plain.encode(errors="replace").decode() != plain
        is_odd = self._rng.random() < _ODD_SPELLING_SHARE
        return json.dumps(value).replace("/", "\\/") if has_surrogate or is_odd else plain


def _examples(nodes: list[Node]) -> list[Any]:
    parts = [node for node in nodes if isinstance(node, dict)]
    listed = [each for part in parts if isinstance(part.get("examples"), list) for each in part["examples"]]
    return listed + [part["default"] for part in parts if "default" in part]


def _of_unnamed(shape: Shape) -> list[Node]:
    patterned = (node for each in shape.all("patternProperties") for node in each.values())
    return [*patterned, *shape.all("additionalProperties")]


def _is_promising(shape: Shape) -> bool:
    """Branches are often told apart by one property's value, and a clash there needs no trial."""
    if not shape.types or shape.values == []:
        return False
    named = Counter(name for each in shape.all("properties") for name in each)
    shared = (name for name in shape.required if named[name] > 1)
    return all(Shape(shape.schema, shape.of_property(name)).values != [] for name in shared)
