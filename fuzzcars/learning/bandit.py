"""Choosing among many things to try, by what each and its like have paid."""

import heapq
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)

_TRAIT_MEMORY = 0.99
_EVERY_ARM = object()


@dataclass(slots=True)
class _Trait:
    """What its arms have lately paid, and what was expected of them."""

    gain: float = 0.0
    expected: float = 0.0

    @property
    def surprise(self) -> float:
        return (self.gain + 1) / (self.expected + 1)


@dataclass(slots=True)
class _Arm:
    prior: float
    traits: tuple[Hashable, ...]
    gain: float = 0.0
    cost: float = 0.0


class Bandit(Generic[T]):
    """An untried arm is expected to pay its prior, corrected by how arms with its traits have turned out."""

    def __init__(self, patience: float, memory: float, least_rate: float, capacity: int) -> None:
        """
        Args:
            patience: the cost after which an arm's own results weigh as much as what was expected.
            memory: the share of an arm's gains that still counts after another turn.
            least_rate: the gain for each unit of cost below which an arm is not worth a turn.
            capacity: beyond this number, the least promising arms are forgotten.
        """
        self._patience = patience
        self._memory = memory
        self._least_rate = least_rate
        self._capacity = capacity
        self._arms: dict[T, _Arm] = {}
        self._traits: dict[Hashable, _Trait] = defaultdict(_Trait)

    def add(self, key: T, prior: float, traits: Iterable[Hashable]) -> None:
        """The prior is a guess at its gain for each unit of cost."""
        arm = self._arms.setdefault(key, _Arm(prior, tuple(traits)))
        arm.prior = max(arm.prior, prior)

    def raise_prior(self, key: T, prior: float) -> None:
        """Of an arm that may be gone."""
        if key in self._arms:
            self.add(key, prior, ())

    def remove(self, key: T) -> None:
        del self._arms[key]

    def pay(self, key: T, gain: float, cost: float) -> None:
        arm = self._arms[key]
        # Later turns go to the best arms, so only first turns tell what any arm is worth.
        for name in arm.traits if arm.cost else (*arm.traits, _EVERY_ARM):
            trait = self._traits[name]
            trait.gain = trait.gain * _TRAIT_MEMORY + gain
            trait.expected = trait.expected * _TRAIT_MEMORY + arm.prior * cost
        arm.gain = arm.gain * self._memory + gain
        arm.cost = arm.cost * (self._memory if gain else 1) + cost

    def best(self, count: int) -> list[T]:
        """The most promising arms. None, if no arm is worth a turn."""
        overall = self._traits[_EVERY_ARM].surprise
        factors = {
            name: math.sqrt((trait.gain + 1) / (trait.expected * overall + 1))
            for name, trait in self._traits.items()
        }
        patience = self._patience
        rates = {}
        for key, arm in self._arms.items():
            expected = arm.prior * overall * math.prod([factors.get(name, 1) for name in arm.traits])
            rates[key] = (arm.gain + expected * patience) / (arm.cost + patience)
        for key in heapq.nsmallest(len(rates) - self._capacity, rates, key=rates.__getitem__):
            del self._arms[key], rates[key]
        best = heapq.nlargest(count, rates, key=rates.__getitem__)
        return [key for key in best if rates[key] >= self._least_rate]
