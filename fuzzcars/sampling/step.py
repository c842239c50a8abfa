"""The model's distribution over one row's next token. The numbers stay on the model's device."""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from fuzzcars.grammar.masks import Mask
from fuzzcars.sampling.attempt import Attempt

T = TypeVar("T")
Steps = Generator[list[Attempt], list["Step"], T]
"""How samplers are written: yield the attempts that need a token, and get a step for each."""

_BLOCK = 256


@dataclass(slots=True)
class Step:
    logits: Tensor
    """Divided by the temperature."""
    rng: np.random.Generator
    token: int
    """A draw from the whole distribution, made for all rows at once. Keeping it if it is among some tokens,
    and else drawing from those, is exactly one draw restricted to them."""
    logprob: float
    log_normaliser: float
    """A logit less this is a log probability."""

    def logprob_of(self, token: int) -> float:
        return float(self.logits[token]) - self.log_normaliser

    def restrict(self, allowed: Mask | None, without: Sequence[int] = ()) -> "Restricted":
        logprobs = self.logits - self.log_normaliser
        if allowed is not None:
            logprobs.masked_fill_(_refused(allowed, logprobs), -torch.inf)
        if without:
            logprobs[list(without)] = -torch.inf
        return Restricted(logprobs, self.rng)


class Restricted:
    """A step's distribution on some of the tokens."""

    def __init__(self, logprobs: Tensor, rng: np.random.Generator) -> None:
        self._logprobs = logprobs
        self._rng = rng
        self._shares = logprobs.softmax(0)
        # Summed directly and in logs: one minus the rest would lose an unlikely constraint.
        top, top_share = torch.stack([logprobs.amax(), self._shares.amax()]).tolist()
        self.log_mass: float = top - math.log(top_share) if top > -math.inf else top
        """The probability of all these tokens. Minus infinity if there are none to draw."""

    def draw(self) -> tuple[int, float]:
        token = int(_pick(self._shares[None], self._rng))
        return token, float(self._logprobs[token])

    def entropy(self) -> float:
        mean_logprob = float(self._shares.dot(self._logprobs.nan_to_num(neginf=0.0)))
        return max(self.log_mass - mean_logprob, 0.0)

    def draw_until(self, allowed: Mask) -> tuple[int, "Restricted"] | None:
        """Draw without replacement up to the first allowed token. Returns it, and those still undrawn."""
        logprobs = self._logprobs
        generator = torch.Generator(logprobs.device).manual_seed(int(self._rng.integers(2**63)))
        uniform = torch.rand(len(logprobs), generator=generator, device=logprobs.device).clamp_(min=1e-10)
        arrival = (-uniform.log()).log() - logprobs  # the order of the draws: Gumbel noise does them at once
        when, token = arrival.masked_fill(_refused(allowed, logprobs), torch.inf).min(0)
        if when.isinf():
            return None
        return int(token), Restricted(logprobs.masked_fill(arrival <= when, -torch.inf), self._rng)


def _refused(allowed: Mask, beside: Tensor) -> Tensor:
    return torch.from_numpy(~allowed).to(beside.device)


def make_steps(logits: Tensor, temperature: float, rng: np.random.Generator) -> list[Step]:
    """Takes over the logits."""
    logits = logits.float().div_(temperature)
    probabilities = logits.softmax(1)
    tokens = _pick(probabilities, rng)
    logprobs = probabilities.gather(1, tokens).double().log()
    drawn = torch.cat([tokens, logprobs, logits.gather(1, tokens) - logprobs], dim=1).tolist()
    return [Step(row, rng, int(token), *logs) for row, (token, *logs) in zip(logits, drawn, strict=True)]


def _pick(weights: Tensor, rng: np.random.Generator) -> Tensor:
    """One index for each row of weights: a block, then a place in it. torch.multinomial is far slower."""
    if overhang := weights.shape[1] % _BLOCK:
        weights = pad(weights, (0, _BLOCK - overhang))
    blocks = weights.unflatten(1, (-1, _BLOCK))
    uniforms = torch.from_numpy(1 - rng.random((2, len(weights), 1))).to(weights.device)

    def invert(among: Tensor, uniform: Tensor) -> Tensor:
        sums = among.cumsum(dim=1, dtype=torch.float64)
        return torch.searchsorted(sums, uniform * sums[:, -1:])

    block = invert(blocks.sum(dim=2), uniforms[0])
    return block * _BLOCK + invert(blocks.take_along_dim(block[..., None], dim=1)[:, 0], uniforms[1])
