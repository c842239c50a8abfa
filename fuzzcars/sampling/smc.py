"""Sequential Monte Carlo, with each token drawn by adaptive weighted rejection sampling (AWRS)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzcars.grammar.masks import Matcher
from fuzzcars.sampling.attempt import Attempt, State
from fuzzcars.sampling.policy import Outcome, Policy
from fuzzcars.sampling.step import Race, Step, Steps, Subset
from fuzzcars.sampling.trie import NOTHING


class WeightedToken(NamedTuple):
    token: int
    logprob: float
    log_weight: float


class Smc(Policy):
    def __init__(self, start: Attempt, rng: np.random.Generator, particles: int) -> None:
        super().__init__(start, rng)
        self._particles = particles

    def draw(self) -> Steps[Outcome]:
        particles = [self.start.copy() for _ in range(self._particles)]
        log_weights = np.zeros(self._particles)
        while running := [index for index, particle in enumerate(particles) if particle.running]:
            shares = _normalised(log_weights)
            if 1 / (shares @ shares) < self._particles / 2:
                particles = self._resample(particles, shares)
                log_weights[:] = 0  # all get the mean, and only ratios matter
                continue
            steps = yield [particles[index] for index in running]
            for index, step in zip(running, steps, strict=True):
                log_weights[index] += yield from self._advance(particles[index], step)
            if log_weights.max() == NOTHING:
                return Outcome(particles[0], self._particles)
        return Outcome(
            particles[self.rng.choice(self._particles, p=_normalised(log_weights))], self._particles
        )

    def _resample(self, particles: list[Attempt], shares: NDArray[np.float64]) -> list[Attempt]:
        offspring = zip(particles, self.rng.multinomial(self._particles, shares), strict=True)
        return [
            particle.copy() if twin else particle for particle, count in offspring for twin in range(count)
        ]

    def _advance(self, particle: Attempt, step: Step) -> Steps[float]:
        """Add a token, and return the factor of the particle's weight."""
        if drawn := (yield from awrs(step, particle.matcher)):
            particle.push(drawn.token, drawn.logprob)
        else:
            particle.state = State.REJECTED
        return drawn.log_weight if drawn and particle.state is not State.REJECTED else NOTHING


def awrs(step: Step, matcher: Matcher) -> Steps[WeightedToken | None]:
    """An allowed token, and an unbiased estimate of the mass of all allowed tokens. None in a dead end.

    Tokens are drawn without replacement until one is allowed, and then one more. If that is allowed too,
    the estimate is the mass not refused on the way. If not, it is the probability of the token itself.
    """
    # After one refusal thousands may follow, so read them off the mask.
    found = step if matcher.allows(step.token) else (yield Race(step, matcher.bitmask()))
    if not found:
        return None
    undrawn = yield Subset(found, None, without=[found.token])
    if undrawn.log_mass > NOTHING and matcher.allows(undrawn.token):
        return WeightedToken(found.token, found.logprob, np.logaddexp(found.logprob, undrawn.log_mass))
    return WeightedToken(found.token, found.logprob, found.logprob)


def _normalised(log_weights: NDArray[np.float64]) -> NDArray[np.float64]:
    weights: NDArray[np.float64] = np.exp(log_weights - log_weights.max())
    return weights / float(weights.sum())
