"""A text with its parse spans, arranged for editing."""

from collections.abc import Iterable

Node = tuple[str, int, int]
"""A symbol, and where its text starts and ends."""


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
        _, position, end = self.nodes[number]
        found = []
        for node in self.nodes[number + 1 :]:
            if node[1] >= position:
                if node[1] >= end:
                    break
                found.append(node)
                position = node[2]
        return found

    def nested(self, number: int) -> list[Node]:
        """The smaller nodes of the same symbol within this one."""
        symbol, start, end = self.nodes[number]
        found = []
        for node in self.nodes[number + 1 :]:
            if node[1] >= end:
                break
            if node[0] == symbol and node[2] - node[1] < end - start:
                found.append(node)
        return found

    def replaced(self, start: int, end: int, fragment: str, separator: str) -> str:
        """The text with a part replaced, and a separator wherever tokens might otherwise run together."""
        before, after = self.text[:start], self.text[end:]
        left = "" if before[-1:] in _STANDS_ALONE else separator
        right = "" if after[:1] in _STANDS_ALONE or not fragment else separator
        return f"{before}{left}{fragment}{right}{after}"


_STANDS_ALONE = " \t\r\n()[]{},;"
