"""The model's distribution over each row's next token. The numbers stay on the model's device."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from fuzzcars.grammar.masks import Bitmask
from fuzzcars.sampling.attempt import Attempt
from fuzzcars.sampling.trie import NOTHING

_BLOCK = 256
_CACHED_LOGITS = 100_000
"""So many stay in a processor's cache with their softmax. A whole batch's would go to memory and back."""
_RULED_OUT = -1e30
"""The logit of a token that cannot be drawn. A row of minus infinities would have no softmax."""
_REFUSED_BY_BYTE = np.unpackbits(~np.arange(256, dtype=np.uint8), bitorder="little").view(np.int64)
"""For each byte of a mask, eight booleans in one number."""


class Subset(NamedTuple):
    """Some of a step's tokens: those allowed, or all, without a few."""

    step: "Step"
    allowed: Bitmask | None
    without: Sequence[int] = ()
    wants_entropy: bool = False


class Race(NamedTuple):
    """Drawing on from a step without replacement, up to the first allowed token."""

    step: "Step"
    allowed: Bitmask


T = TypeVar("T")
Steps = Generator[list[Attempt] | Subset | Race, Any, T]
"""How samplers are written: yield the attempts that need a token, and get a `Step` for each. Or yield a
`Subset` and get it as `Restricted`, or a `Race` and get its end. The device works on all rows at once."""


@dataclass(slots=True)
class Step:
    logits: Tensor
    """Divided by the temperature."""
    token: int
    """A draw from the whole distribution. Keeping it if it is among some tokens, and else drawing from
    those, is exactly one draw restricted to them."""
    logprob: float
    log_normaliser: float
    """A logit less this is a log probability."""


class Restricted(NamedTuple):
    """A step's distribution on a subset."""

    log_mass: float
    """The probability of all its tokens. `NOTHING` if there are none, and then the rest means nothing."""
    token: int
    """A draw from among them."""
    logprob: float
    """That token's, in the whole distribution."""
    entropy: float | None
    """Among its tokens, if that was asked for."""


def make_steps(logits: Tensor, rng: np.random.Generator) -> list[Step]:
    """A token is drawn as a block, and then a place in it. torch.multinomial is far slower."""
    uniforms = torch.from_numpy(1 - rng.random((2, len(logits), 1))).to(logits.device)
    rows_at_once = max(_CACHED_LOGITS // logits.shape[1], 1) if logits.is_cpu else len(logits)
    block_masses = torch.cat([_block_sums(rows.softmax(1)) for rows in logits.split(rows_at_once)])
    block, block_logprobs = _pick(block_masses, uniforms[0])
    places = block * _BLOCK + torch.arange(_BLOCK, device=logits.device)
    last = logits.shape[1] - 1
    within = logits.gather(1, places.clamp(max=last)).masked_fill_(places > last, -torch.inf)
    place, place_logprobs = _pick(within.softmax(1), uniforms[1])
    tokens, logprobs = block * _BLOCK + place, block_logprobs + place_logprobs
    drawn = torch.cat([tokens, logprobs, logits.gather(1, tokens) - logprobs], dim=1).tolist()
    return [Step(row, int(token), *logs) for row, (token, *logs) in zip(logits, drawn, strict=True)]


def restrict(subsets: Sequence[Subset], rng: np.random.Generator) -> list[Restricted]:
    logits = torch.stack([subset.step.logits for subset in subsets])
    if any(subset.allowed is not None for subset in subsets):
        logits.masked_fill_(_refused([subset.allowed for subset in subsets], logits), _RULED_OUT)
    if left_out := [(row, token) for row, subset in enumerate(subsets) for token in subset.without]:
        logits[torch.tensor(left_out, device=logits.device).unbind(1)] = _RULED_OUT
    entropies = [None] * len(subsets)
    if any(subset.wants_entropy for subset in subsets):
        entropies = torch.special.entr(logits.softmax(1)).sum(1).tolist()
    restricted = []
    for subset, within, entropy in zip(subsets, make_steps(logits, rng), entropies, strict=True):
        # Summed directly and in logs: one minus the rest would lose an unlikely constraint.
        log_mass = within.log_normaliser - subset.step.log_normaliser
        log_mass = log_mass if log_mass > _RULED_OUT / 2 else NOTHING
        restricted.append(Restricted(log_mass, within.token, within.logprob + log_mass, entropy))
    return restricted


def run_races(races: Sequence[Race], rng: np.random.Generator) -> list[Step | None]:
    """For each, the first allowed token with the logits of the undrawn ones. None if none is allowed."""
    logits = torch.stack([race.step.logits for race in races])
    generator = torch.Generator(logits.device).manual_seed(int(rng.integers(2**63)))
    uniform = torch.rand(logits.shape, generator=generator, device=logits.device).clamp_(min=1e-10)
    arrival = (
        uniform.log_().neg_().log_().sub_(logits)
    )  # the order of the draws: Gumbel noise does them at once
    arrival.scatter_(1, torch.tensor([[race.step.token] for race in races], device=logits.device), -torch.inf)
    refused = _refused([race.allowed for race in races], logits)
    when, tokens = arrival.masked_fill(refused, torch.inf).min(1, keepdim=True)
    ends = torch.cat([when.double(), tokens, logits.gather(1, tokens)], dim=1).tolist()
    logits.masked_fill_(arrival <= when, _RULED_OUT)
    return [
        replace(step, logits=undrawn, token=int(token), logprob=logit - step.log_normaliser)
        if time < np.inf
        else None
        for (step, _), undrawn, (time, token, logit) in zip(races, logits, ends, strict=True)
    ]


def _refused(masks: Sequence[Bitmask | None], logits: Tensor) -> Tensor:
    """Masks travel to the device as bits, which are an eighth of the bytes."""
    width = logits.shape[-1]
    everything = np.full(-(-width // 8), 0xFF, dtype=np.uint8)
    packed = torch.from_numpy(np.stack([everything if mask is None else mask for mask in masks]))
    refused_by_byte = torch.from_numpy(_REFUSED_BY_BYTE).to(logits.device)
    return refused_by_byte[packed.to(logits.device).long()].view(torch.bool)[:, :width]


def _block_sums(weights: Tensor) -> Tensor:
    if overhang := weights.shape[1] % _BLOCK:
        weights = pad(weights, (0, _BLOCK - overhang))
    return weights.view(len(weights), -1, _BLOCK).sum(dim=2)


def _pick(probabilities: Tensor, uniforms: Tensor) -> tuple[Tensor, Tensor]:
    """One index for each row, and the logarithm of its probability."""
    sums = probabilities.cumsum(dim=1, dtype=torch.float64)
    picked = torch.searchsorted(sums, uniforms * sums[:, -1:])
    return picked, probabilities.gather(1, picked).double().log()
