"""RS, RSFT, ARS and CARS: exact samplers that share one trie and differ only in what it learns."""

import math
from dataclasses import dataclass

import numpy as np

from fuzzcars.sampling.attempt import Attempt, State
from fuzzcars.sampling.policy import Outcome, Policy
from fuzzcars.sampling.step import Step, Steps, Subset
from fuzzcars.sampling.trie import NOTHING, Node, Trie

MAX_NODES = 100_000
# Storing a prefix costs a mask, which pays only if another attempt comes by. So a prefix is stored if one
# would within this many times the attempts that the request has needed so far.
_HORIZON = 30
_FIRST_ATTEMPTS = 100


@dataclass(frozen=True)
class Learning:
    masks: bool
    """Rule out every invalid continuation of a stored prefix, not just those that were tried."""
    max_nodes: int


LEARNING = {
    "rs": Learning(masks=False, max_nodes=1),
    "rsft": Learning(masks=True, max_nodes=1),
    "ars": Learning(masks=False, max_nodes=MAX_NODES),
    "cars": Learning(masks=True, max_nodes=MAX_NODES),
}


class Rejection(Policy):
    def __init__(
        self, start: Attempt, rng: np.random.Generator, learning: Learning, count: int, distinct: bool
    ) -> None:
        super().__init__(start, rng)
        self.trie = Trie(learning.max_nodes)
        self._masks = learning.masks
        self._distinct = distinct
        self._expected = min(count, _FIRST_ATTEMPTS)
        self._started = 0

    @property
    def used_up(self) -> bool:
        return self.trie.root.log_mass == NOTHING

    def draw(self) -> Steps[Outcome]:
        # The attempt's whole distribution is fixed here, before other rows can change the trie. Reading
        # masses later, or masking past this point, would bias it.
        self._started += 1
        path = self.trie.descend(self.rng)
        in_unvisited_mass = path[-1].log_unvisited is not None
        visited = [child.token for child in path[-1].children]

        attempt = self.start.copy()
        for node in path[1:]:
            attempt.push(node.token, node.logprob)

        stored = True  # whether `path` still spells the attempt
        while attempt.running:
            attempt.needs_mask = self._masks and stored and path[-1].log_unvisited is None
            (step,) = yield [attempt]
            drawn = step
            if in_unvisited_mass and (step.token in visited or self._is_masked(attempt, step.token)):
                drawn = yield self._unvisited(attempt, step, visited)
            in_unvisited_mass = False
            stored = stored and (yield from self._learn(path, attempt, step, drawn.token, drawn.logprob))
            attempt.push(drawn.token, drawn.logprob)

        if stored and (attempt.state is State.REJECTED or self._distinct):
            self.trie.prune(path)
        return Outcome(attempt)

    def _is_masked(self, attempt: Attempt, token: int) -> bool:
        return self._masks and not attempt.matcher.allows(token)

    def _unvisited(self, attempt: Attempt, step: Step, visited: list[int]) -> Subset:
        return Subset(step, attempt.matcher.bitmask() if self._masks else None, without=visited)

    def _learn(
        self, path: list[Node], attempt: Attempt, step: Step, token: int, logprob: float
    ) -> Steps[bool]:
        """Store what the step shows about the path's last prefix. Extend the path if the token is stored."""
        node = path[-1]
        child = next((child for child in node.children if child.token == token), None)
        adding = child is None and self._worth_storing(attempt, token, logprob)
        if adding:
            child = self.trie.add(node, token, logprob)
        if adding or node.log_unvisited is None:
            # Until the answer comes the node's mass is too high, but no attempt starts within a step. If
            # other rows add children meanwhile, their answers come after this one.
            node.log_unvisited = node.log_unvisited or 0.0
            unvisited = yield self._unvisited(attempt, step, [other.token for other in node.children])
            node.log_unvisited = unvisited.log_mass
            self.trie.update(path)
        if child:
            path.append(child)
        return child is not None

    def _worth_storing(self, attempt: Attempt, token: int, logprob: float) -> bool:
        log_reach = attempt.logprob + logprob - self.trie.root.log_mass
        return (
            not self.trie.frozen
            and log_reach > -math.log(_HORIZON * max(self._expected, self._started))
            and not self._is_masked(attempt, token)
        )
