"""Smaller texts of the same grammar, for minimising an input that fails and trimming one that is new."""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from fuzzcars.grammar.grammar import Grammar
from fuzzcars.grammar.parsing.tree import Node, Tree
from fuzzcars.mutation.derivation.productions import Symbols, separator_of

_Cut = tuple[int, int, list[Node]]
"""A start and an end, and the nodes between them that stay."""

_NESTED_PER_NODE = 8
_NODES_TRIMMED = 600
_LEAST_CUT = 0.08
"""The share of a text below which a cut is not worth a try."""
_NEARLY = 0.75


class _Trim(NamedTuple):
    start: int
    end: int
    rest: str
    """What takes the place of the text between them."""

    @property
    def saving(self) -> int:
        return self.end - self.start - len(self.rest)

    def is_nearly(self, larger: "_Trim") -> bool:
        """A long list has a cut at every item, and they would use up all tries."""
        keeps_alike = self.rest.startswith(larger.rest) if larger.rest else not self.rest
        is_within = larger.start <= self.start and self.end <= larger.end
        return is_within and keeps_alike and self.saving > larger.saving * _NEARLY


def smaller_texts(grammar: Grammar, data: bytes) -> Iterator[bytes]:
    """Strictly shorter texts of the grammar, shortest first. There are none if the data does not parse."""
    text = data.decode(errors="surrogateescape")
    tree = Tree(text, grammar.spans(text) or ())
    separator = separator_of(grammar)
    cuts = [
        (sum(stop - begin for _, begin, stop in kept) - (end - start), start, end, kept)
        for number in range(len(tree.nodes))
        for start, end, kept in _cuts(grammar, tree, number)
    ]
    seen = set()
    for _, start, end, kept in sorted(cuts):
        smaller = tree.replaced(start, end, separator.join(map(tree.text_of, kept)), separator)
        variant = smaller.encode(errors="surrogateescape")
        if len(variant) < len(data) and hash(variant) not in seen:
            seen.add(hash(variant))
            if grammar.spans(smaller) is not None:
                yield variant


def trimmed(grammar: Grammar, data: bytes, is_as_good: Callable[[bytes], bool], tries: int) -> bytes:
    """Quicker than `smaller_texts`, and less thorough: one parse, and its largest cuts first.

    A text that does not parse loses halves, quarters and eighths instead.
    """
    text = data.decode(errors="surrogateescape")
    tree, separator = Tree(text, grammar.spans(text) or ()), separator_of(grammar)
    cuts = {
        (start, end, separator.join(map(tree.text_of, kept)))
        for number in range(min(len(tree.nodes), _NODES_TRIMMED))
        for start, end, kept in _cuts(grammar, tree, number)
    } or {(len(text) * i // n, len(text) * (i + 1) // n, "") for n in (2, 4, 8) for i in range(n)}
    made: list[_Trim] = []
    refused: list[_Trim] = []
    for cut in sorted(map(_Trim._make, cuts), key=lambda cut: (-cut.saving, cut)):
        if not tries or cut.saving < len(data) * _LEAST_CUT:
            break
        is_apart = all(cut.end <= other.start or other.end <= cut.start for other in made)
        if is_apart and not any(map(cut.is_nearly, refused)):
            shorter = text
            for begin, stop, fragment in sorted([*made, cut], reverse=True):
                shorter = Tree(shorter, ()).replaced(begin, stop, fragment, separator)
            tries -= 1
            if len(variant := shorter.encode(errors="surrogateescape")) < len(data) and is_as_good(variant):
                made, data = [*made, cut], variant
            else:
                refused.append(cut)
    return data


def _cuts(grammar: Grammar, tree: Tree, number: int) -> Iterator[_Cut]:
    """Replace a node by one of its kind within it, or drop children that a shorter alternative lacks."""
    symbol, start, end = tree.nodes[number]
    if symbol not in grammar.rules:
        return
    children = tree.children(number)
    for alternative in grammar.rules[symbol]:
        kept = _subsequence(children, alternative)
        if kept is not None and len(kept) < len(children):
            yield start, end, kept
    if children and children[0][0] == symbol:  # the head of a list
        yield start, children[0][2], []
    # In `item ("," item)*` the first item can go only with the separator after it.
    for (item, first, _), (rest, begin, stop) in itertools.pairwise(children):
        if rest.startswith("__") and (second := tree.find(item, begin, stop)):
            yield first, second[1], []
    nested = tree.nested(number)
    for inner in nested[:: len(nested) // _NESTED_PER_NODE + 1]:
        yield start, end, [inner]


def _subsequence(children: list[Node], symbols: Symbols) -> list[Node] | None:
    rest = iter(children)
    kept = [next((child for child in rest if child[0] == symbol), None) for symbol in symbols]
    return [child for child in kept if child] if all(kept) else None
