"""The model's distribution over one row's next token. The numbers stay on the model's device."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from fuzzcars.grammar.masks import Mask
from fuzzcars.sampling.attempt import Attempt

T = TypeVar("T")
Steps = Generator[list[Attempt], list["Step"], T]
"""How samplers are written: yield the attempts that need a token, and get a step for each."""

# exp() of less than this is far below rounding, and a result that underflows is many times slower.
_NEGLIGIBLE = -80.0


@dataclass(slots=True)
class Step:
    logprobs: Tensor
    rng: np.random.Generator
    token: int
    """A draw from the whole distribution, made for all rows at once."""
    logprob: float

    def restrict(self, allowed: Mask | None, without: Sequence[int] = ()) -> "Restricted":
        logprobs = self.logprobs
        if allowed is not None:
            logprobs = torch.where(torch.from_numpy(allowed).to(logprobs.device), logprobs, -torch.inf)
        if without:
            logprobs = logprobs.index_fill(0, torch.tensor(without, device=logprobs.device), -torch.inf)
        return Restricted(logprobs, self.rng)


class Restricted:
    """A step's distribution on some of the tokens.

    A sampler may keep `Step.token` when it is among them and draw here only when it is not: together, the
    two cases give each token exactly its restricted probability.
    """

    def __init__(self, logprobs: Tensor, rng: np.random.Generator) -> None:
        self._logprobs = logprobs
        self._rng = rng
        # Summed directly and scaled by the largest: one minus the rest would lose an unlikely constraint.
        top = logprobs.max().clamp_min(torch.finfo(logprobs.dtype).min)
        self._scaled = logprobs - top
        self._weights = _exp(self._scaled)
        self._total = self._weights.sum()
        self.log_mass = float(top + self._total.log())
        """The probability of all these tokens. Minus infinity if there are none, and then nothing can be drawn."""

    def draw(self) -> tuple[int, float]:
        token = _pick(self._weights[None], self._rng)[0]
        return int(token), float(self._logprobs[token])

    def entropy(self) -> float:
        mean = self._weights.dot(self._scaled.clamp_min(_NEGLIGIBLE)) / self._total
        return max(float(self._total.log() - mean), 0.0)

    def without_replacement(self) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """The tokens in the order of drawing them all, and the log probability of every token by number."""
        logprobs = self._logprobs.double().cpu().numpy()
        possible = np.flatnonzero(logprobs > -np.inf)
        return possible[np.argsort(-logprobs[possible] - self._rng.gumbel(size=len(possible)))], logprobs


def make_steps(logits: Tensor, temperature: float, rng: np.random.Generator) -> list[Step]:
    logprobs = torch.log_softmax(logits.float() / temperature, dim=1)
    tokens = _pick(_exp(logprobs), rng)
    drawn = logprobs.gather(1, tokens[:, None])[:, 0]
    return [
        Step(row, rng, *draw) for row, *draw in zip(logprobs, tokens.tolist(), drawn.tolist(), strict=True)
    ]


def _exp(logs: Tensor) -> Tensor:
    return torch.threshold_(logs.clamp_min(_NEGLIGIBLE - 1).exp_(), np.exp(_NEGLIGIBLE), 0.0)


def _pick(weights: Tensor, rng: np.random.Generator) -> Tensor:
    """One index for each row of weights. Far quicker than torch.multinomial, which draws noise for each."""
    sums = weights.cumsum(dim=1, dtype=torch.float64)
    points = torch.from_numpy(1 - rng.random((len(weights), 1))).to(sums.device) * sums[:, -1:]
    return torch.searchsorted(sums, points)[:, 0]
