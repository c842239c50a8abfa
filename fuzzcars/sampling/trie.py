"""What rejection sampling has learned: for each prefix, how much of its probability may still be valid."""

import math
from collections.abc import Sequence

import numpy as np

NOTHING = -math.inf


class Node:
    """A prefix. It holds a few numbers and no vector over the vocabulary. All masses are logarithms."""

    __slots__ = ("children", "log_mass", "log_unvisited", "logprob", "token")

    def __init__(self, token: int, logprob: float) -> None:
        self.token = token
        self.logprob = logprob
        """P(token | the parent's prefix)."""
        self.children: tuple[Node, ...] = ()
        self.log_unvisited: float | None = None
        """The mass of the next tokens that are neither children nor ruled out. None in a new leaf."""
        self.log_mass = 0.0
        """The unvisited mass, plus each child's probability times its mass. It never rises."""

    def branches(self) -> list[float]:
        """The mass that lies behind each child, and last the unvisited mass."""
        unvisited = 0.0 if self.log_unvisited is None else self.log_unvisited
        return [*(child.logprob + child.log_mass for child in self.children), unvisited]


class Trie:
    def __init__(self, max_nodes: int) -> None:
        self.root = Node(token=-1, logprob=0.0)
        self.size = 1
        self._max_nodes = max_nodes

    @property
    def frozen(self) -> bool:
        return self.size >= self._max_nodes

    def descend(self, rng: np.random.Generator) -> list[Node]:
        """A path from the root, each token drawn by its share of the mass, to a leaf or an unvisited mass."""
        path = [self.root]
        while children := path[-1].children:
            branches = path[-1].branches()
            choice = int(np.argmax(branches + rng.gumbel(size=len(branches))))
            if choice == len(children):
                break
            path.append(children[choice])
        return path

    def add(self, parent: Node, token: int, logprob: float) -> Node:
        """The caller takes the token out of the parent's unvisited mass, and then calls `update`."""
        child = Node(token, logprob)
        parent.children += (child,)
        self.size += 1
        return child

    def prune(self, path: Sequence[Node]) -> None:
        path[-1].log_unvisited = NOTHING
        self.update(path)

    def update(self, path: Sequence[Node]) -> None:
        for node in reversed(path):
            # The same logits come out a rounding apart in different batches, which must not add mass.
            node.log_mass = min(node.log_mass, float(np.logaddexp.reduce(node.branches())))
