"""Limits on a grammar's size. Lark's compiler multiplies rules out, so they are measured before it runs."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from lark import Tree
from lark.load_grammar import _parse_grammar

from fuzzcars.core.errors import InputError
from fuzzcars.grammar.bnf import Place

MAX_ALTERNATIVES = 20_000
MAX_TERMINAL_PARTS = 20_000
MAX_TEMPLATE_USES = 1_000
MAX_NESTING = 25
MAX_GROUP_NESTING = 100
"""Where each group is a rule of its own, and nothing is multiplied out."""
MAX_SHORTEST_TOKEN = 100_000

# From this count on, Lark spells `x~m..n` with helper rules instead of one alternative for each count.
_REPEAT_THRESHOLD = 50

_Tree = Tree[Any]


def nested_too_deeply(place: Place, limit: int = MAX_NESTING) -> InputError:
    return place.error(f"nests more than {limit} deep", "Give its parts rules of their own.")


def check_terminals(text: str, file: str, place_of: Callable[[str], Place]) -> None:
    """Refuse terminals that grow too large when those that they use are copied in."""
    trees = {str(term.children[0]): term for term in _parse_grammar(text, file).find_data("term")}
    known: dict[str, int] = {}

    def count_parts(name: str) -> int:
        if name not in known and name in trees:
            known[name] = 1  # Lark refuses recursion itself
            values = (value.children[0] for value in trees[name].find_data("value"))
            known[name] = sum(count_parts(getattr(value, "name", "")) for value in values)
        return known.get(name, 1)

    for name in trees:
        if count_parts(name) > MAX_TERMINAL_PARTS:
            raise place_of(name).error(f"has more than {MAX_TERMINAL_PARTS:,} parts", "Make it a rule.")


def check_rules(loaded: Any, place_of: Callable[[str], Place]) -> None:
    """Refuse what `lark.load_grammar` returned if compiling it would take too long."""
    trees = {str(name): tree for name, _, tree, _ in loaded.rule_defs if tree}
    for name, tree in trees.items():
        if _nesting(tree) > MAX_NESTING:
            raise nested_too_deeply(place_of(name))
    total = 0
    for name in _instances(trees, {str(name): params for name, params, _, _ in loaded.rule_defs}, place_of):
        total += _count_alternatives(trees[name])
        if total > MAX_ALTERNATIVES:
            raise place_of(name).error(
                f"takes the grammar past {MAX_ALTERNATIVES:,} alternatives, with options multiplied out",
                "Give runs of optional parts rules of their own.",
            )


def _subtrees(tree: _Tree) -> list[_Tree]:
    return [child for child in tree.children if isinstance(child, Tree)]


def _nesting(tree: _Tree) -> int:
    return (tree.data == "expansions") + max(map(_nesting, _subtrees(tree)), default=0)


def _count_alternatives(tree: _Tree) -> int:
    """Those of the rule itself, and of the helper rules for its repeats."""
    repeated = (e.children[0] for e in tree.find_data("expr") if e.children[1] in ("*", "+"))
    return _ways(tree) + sum(2 * _ways(body) for body in repeated)


def _ways(tree: _Tree) -> int:
    ways = [_ways(child) for child in _subtrees(tree)]
    if tree.data == "expansions":
        return sum(ways)
    if tree.data == "maybe":
        return ways[0] + 1
    if tree.data != "expr":
        return math.prod(ways)
    operator, *counts = map(str, tree.children[1:])
    if operator != "~":
        return {"?": ways[0] + 1, "*": 2, "+": 1}[operator]
    least, most = max(int(counts[0]), 0), int(counts[-1])
    if most >= _REPEAT_THRESHOLD:
        return ways[0] ** 5  # a helper rule repeats the body up to five times
    return sum(ways[0] ** count for count in range(least, most + 1))


def _instances(
    trees: Mapping[str, _Tree], parameters: Mapping[str, tuple[str, ...]], place_of: Callable[[str], Place]
) -> list[str]:
    """Each plain rule once, and each template once for every set of arguments that it gets."""
    instances: list[tuple[str, tuple[object, ...]]] = [(name, ()) for name in trees if not parameters[name]]
    numbers: dict[tuple[str, tuple[object, ...]], int] = {}

    def resolve(node: Any, bound: Mapping[str, object]) -> object:
        if not isinstance(node, Tree):
            name = getattr(node, "name", node)
            return bound.get(name, name)
        children = [resolve(child, bound) for child in node.children]
        if node.data != "template_usage":
            return children[0] if node.data == "value" else tuple(children)
        use = (str(children[0]), tuple(children[1:]))
        if use not in numbers and use[0] in trees:
            numbers[use] = len(numbers)
            instances.append(use)
            if len(numbers) > MAX_TEMPLATE_USES:
                raise place_of(use[0]).error(f"makes more than {MAX_TEMPLATE_USES:,} rules from templates")
        return numbers.get(use)

    for name, arguments in instances:
        resolve(trees[name], dict(zip(parameters[name], arguments, strict=False)))
    return [name for name, _ in instances]
