"""A text with its parse spans, arranged for editing."""

from bisect import bisect_left
from collections.abc import Iterable
from operator import itemgetter

Node = tuple[str, int, int]
"""A symbol, and where its text starts and ends."""

_START = itemgetter(1)
# A list of n items is n nested nodes, so searching all of each would be quadratic.
_NODES_SEARCHED = 1000
_STANDS_ALONE = " \t\r\n()[]{},;"


class Tree:
    """Nodes are numbered in reading order, a parent before its children. Empty ones are left out."""

    __slots__ = ("nodes", "text")

    def __init__(self, text: str, spans: Iterable[Node]) -> None:
        """The spans come as a parser finishes them, children first."""
        self.text = text
        # Plain tuples, because the garbage collector stops tracking those.
        self.nodes = [(symbol, start, end) for symbol, start, end in spans if start < end][::-1]
        self.nodes.sort(key=lambda node: (node[1], -node[2]))

    def text_of(self, node: Node) -> str:
        return self.text[node[1] : node[2]]

    def children(self, number: int) -> list[Node]:
        end = self.nodes[number][2]
        found = []
        number += 1
        while number < len(self.nodes) and self.nodes[number][1] < end:
            found.append(self.nodes[number])
            number = bisect_left(self.nodes, found[-1][2], number, key=_START)
        return found

    def tokens(self) -> list[Node]:
        """The nodes that hold no other, in order."""
        followers = [*self.nodes[1:], ("", len(self.text), 0)]
        return [node for node, after in zip(self.nodes, followers, strict=False) if after[1] >= node[2]]

    def ancestors(self, token: Node) -> list[Node]:
        """The nodes that hold a token, from the token itself up to the root."""
        return [node for node in reversed(self.nodes) if node[1] <= token[1] and token[2] <= node[2]]

    def nested(self, number: int) -> list[Node]:
        """Smaller nodes of the same symbol within this one."""
        symbol, start, end = self.nodes[number]
        last = min(bisect_left(self.nodes, end, number, key=_START), number + _NODES_SEARCHED)
        return [node for node in self.nodes[number:last] if node[0] == symbol and node[1:] != (start, end)]

    def find(self, symbol: str, start: int, end: int) -> Node | None:
        """The first node of a symbol that starts between two positions."""
        first, last = (bisect_left(self.nodes, position, key=_START) for position in (start, end))
        return next((self.nodes[i] for i in range(first, last) if self.nodes[i][0] == symbol), None)

    def replaced(self, start: int, end: int, fragment: str, separator: str) -> str:
        """The text with a part replaced, and a separator wherever tokens might otherwise run together."""
        before, after = self.text[:start], self.text[end:]
        left = "" if before[-1:] in _STANDS_ALONE else separator
        right = "" if after[:1] in _STANDS_ALONE or not fragment else separator
        return f"{before}{left}{fragment}{right}{after}"
