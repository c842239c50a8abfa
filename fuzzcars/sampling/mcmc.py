"""Metropolis-Hastings over whole texts: cut the current one, complete it by GCD, and accept or stay."""

import math
from typing import NamedTuple

import numpy as np

from fuzzcars.core.records.seeding import Proposal
from fuzzcars.sampling.attempt import Attempt, State
from fuzzcars.sampling.gcd import push_drawn
from fuzzcars.sampling.policy import Outcome, Policy
from fuzzcars.sampling.step import Restricted, Steps, Subset


class _Position(NamedTuple):
    """One token of a text, and the prefix that it followed."""

    token: int
    log_allowed: float
    """The model's mass on the allowed tokens. Their product W is P(text) / GCD(text)."""
    cut_weight: float
    """How likely a cut is here, against the other positions. Their sum is T."""
    logprob: float


class Mcmc(Policy):
    def __init__(self, start: Attempt, rng: np.random.Generator, steps: int, proposal: Proposal) -> None:
        super().__init__(start, rng)
        self._steps = steps
        self._proposal = proposal

    def draw(self) -> Steps[Outcome]:
        current, positions = yield from self._complete([], floor=-math.inf)
        attempts = 1
        while current.state is State.VALID and attempts <= self._steps:
            weights = np.array([position.cut_weight for position in positions])
            if not weights.any():  # every token was forced, so this is the only text
                break
            cut = self.rng.choice(len(weights), p=weights / weights.sum())
            # Accepting with probability min(1, score(y) / score(x)) is accepting above a random floor.
            floor = _log_score(positions) - self.rng.exponential()
            proposed, proposed_positions = yield from self._complete(positions[:cut], floor)
            if proposed.state is State.VALID:
                current, positions = proposed, proposed_positions
            attempts += 1
        return Outcome(current, attempts)

    def _complete(self, positions: list[_Position], floor: float) -> Steps[tuple[Attempt, list[_Position]]]:
        """Go on by GCD. A score only falls as its text grows, so give up once it is below the floor."""
        attempt = self.start.copy()
        attempt.needs_mask = True
        for position in positions:
            attempt.push(position.token, position.logprob)
        while attempt.running:
            (step,) = yield [attempt]
            allowed = yield Subset(
                step, attempt.matcher.bitmask(), wants_entropy=self._proposal == "priority"
            )
            push_drawn(attempt, allowed)
            if attempt.state is not State.REJECTED:
                cut_weight = self._cut_weight(len(positions), allowed)
                positions.append(_Position(allowed.token, allowed.log_mass, cut_weight, allowed.logprob))
                if _log_score(positions) < floor:
                    attempt.state = State.REJECTED
        return attempt, positions

    def _cut_weight(self, index: int, allowed: Restricted) -> float:
        match self._proposal:
            case "restart":
                return float(index == 0)
            case "uniform":
                return 1.0
            case "priority":
                assert allowed.entropy is not None
                return math.expm1(allowed.entropy)


def _log_score(positions: list[_Position]) -> float:
    """log(W / T)."""
    total = sum(position.cut_weight for position in positions)
    return sum(position.log_allowed for position in positions) - math.log(total) if total else math.inf
