"""What some parts of a schema demand of one value together, keyword by keyword.

A shape never demands more than the schema does. What it cannot say, such as `not`, is left to the validator.
"""

import functools
import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from fuzzcars.grammar.schema.document import Node, Schema

TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")
_SIZED = {"string": "Length", "array": "Items", "object": "Properties"}

Fork = list[list[Node]]
"""An instance meets all parts of at least one of these."""


class Shape:
    def __init__(self, schema: Schema, nodes: Iterable[Node], base: "Shape | None" = None) -> None:
        self.schema = schema
        self.parts: dict[int, dict[str, Any]] = dict(base.parts) if base else {}
        self.is_impossible: bool = base.is_impossible if base else False
        self.forks: list[Fork] = base.forks[1:] if base else []
        """Those at which no branch has been taken yet."""
        for node in (pending := list(nodes)):
            self.is_impossible |= node is False
            if not isinstance(node, dict) or id(node) in self.parts:
                continue
            pending += schema.targets(node)
            hidden = schema.ref_hides_siblings and "$ref" in node
            part = {} if hidden else {key: value for key, value in node.items() if key in schema.keywords}
            self.parts[id(node)] = part
            pending += part.get("allOf", ())
            self.forks += [[[branch] for branch in part[key]] for key in ("anyOf", "oneOf") if part.get(key)]
            if "if" in part:
                self.forks.append([[part["if"], part.get("then", True)], [part.get("else", True)]])

    def taking(self, branch: Sequence[Node]) -> "Shape":
        """With a branch of the first fork."""
        return Shape(self.schema, branch, self)

    def all(self, keyword: str) -> list[Any]:
        return [part[keyword] for part in self.parts.values() if keyword in part]

    @functools.cached_property
    def types(self) -> list[str]:
        types = [] if self.is_impossible else list(TYPES)
        for named in self.all("type"):
            allowed = [named] if isinstance(named, str) else named
            if all(each in TYPES for each in allowed):  # draft 3 has others
                types = [
                    each for each in types if each in allowed or (each == "integer" and "number" in allowed)
                ]
        low, high = self.bounds
        limits = {"number": (low, high), "integer": (low, high)} | {
            t: self.limits(s) for t, s in _SIZED.items()
        }
        return [each for each in types if each not in limits or limits[each][0] <= limits[each][1]]

    @property
    def values(self) -> list[Any] | None:
        """The only ones that it allows, if it lists them."""
        lists = [[value] for value in self.all("const")] + self.all("enum")
        return [value for value in lists[0] if all(value in each for each in lists[1:])] if lists else None

    def limits(self, suffix: str) -> tuple[int, float]:
        """Of `Length`, `Items` or `Properties`."""
        return int(max(self.all(f"min{suffix}"), default=0)), min(self.all(f"max{suffix}"), default=math.inf)

    @property
    def bounds(self) -> tuple[float, float]:
        def of(keyword: str, tightest: Callable[..., float], default: float) -> float:
            given = self.all(keyword.lower()) + self.all(f"exclusive{keyword}")
            return tightest((bound for bound in given if not isinstance(bound, bool)), default=default)

        return of("Minimum", max, -math.inf), of("Maximum", min, math.inf)

    @property
    def names(self) -> list[str]:
        """The properties that it mentions."""
        return list(
            dict.fromkeys([*(name for each in self.all("properties") for name in each), *self.required])
        )

    @property
    def required(self) -> list[str]:
        return list(
            dict.fromkeys(name for each in self.all("required") if isinstance(each, list) for name in each)
        )

    def of_property(self, name: str) -> list[Node]:
        found: list[Node] = []
        for part in self.parts.values():
            own = [part["properties"][name]] if name in part.get("properties", ()) else []
            own += [
                node for regex, node in part.get("patternProperties", {}).items() if re.search(regex, name)
            ]
            found += own or [part.get("additionalProperties", True)]
        return found

    @property
    def of_other_properties(self) -> list[Node]:
        """What holds for any that it does not mention, whichever pattern the name matches."""
        plain = (part for part in self.parts.values() if not part.get("patternProperties"))
        return [part.get("additionalProperties", True) for part in plain]

    @property
    def tuple_length(self) -> int:
        listed = self.all("prefixItems") + self.all("items")
        return max((len(each) for each in listed if isinstance(each, list)), default=0)

    def of_item(self, index: int) -> list[Node]:
        found: list[Node] = []
        for part in self.parts.values():
            first, rest = part.get("prefixItems", []), part.get("items", True)
            if isinstance(rest, list):
                first, rest = rest, part.get("additionalItems", True)
            found.append(first[index] if index < len(first) else rest)
        return found
