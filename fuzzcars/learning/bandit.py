"""Choosing among many things to try, by what each and its like have paid."""

import heapq
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)

_MEMORY = 0.9
_TRAIT_MEMORY = 0.98
_TRAIT_PATIENCE = 4


@dataclass(slots=True)
class _Account:
    gain: float = 0.0
    cost: float = 0.0

    def book(self, gain: float, cost: float, memory: float) -> None:
        """Old gains fade, so that what has dried up is left. Old costs are forgiven only for a new gain."""
        self.gain = self.gain * memory + gain
        self.cost = self.cost * (memory if gain else 1) + cost

    def rate(self, expected: float, patience: float) -> float:
        return (self.gain + expected * patience) / (self.cost + patience)


@dataclass(slots=True)
class _Arm:
    prior: float
    traits: tuple[Hashable, ...]
    account: _Account = field(default_factory=_Account)


class Bandit(Generic[T]):
    """An untried arm is expected to pay as those do that share its traits."""

    def __init__(self, usual_rate: float, patience: float, capacity: int) -> None:
        """`patience` is the cost after which an arm's own results weigh as much as what was expected."""
        self._usual_rate = usual_rate
        self._patience = patience
        self._capacity = capacity
        self._arms: dict[T, _Arm] = {}
        self._traits: dict[Hashable, _Account] = defaultdict(_Account)

    def add(self, arm: T, prior: float, traits: Iterable[Hashable]) -> None:
        self._arms.setdefault(arm, _Arm(prior, tuple(traits)))

    def remove(self, arm: T) -> None:
        self._arms.pop(arm, None)

    def pay(self, arm: T, gain: float, cost: float) -> None:
        self._arms[arm].account.book(gain, cost, _MEMORY)
        for trait in self._arms[arm].traits:
            self._traits[trait].book(gain, cost, _TRAIT_MEMORY)

    def best(self, count: int, least_share: float) -> list[T]:
        """The most promising arms, of those that promise at least this share of the usual rate."""
        usual = self._usual_rate
        patience = self._patience * _TRAIT_PATIENCE
        factors = {t: math.sqrt(account.rate(usual, patience) / usual) for t, account in self._traits.items()}
        rates = {
            key: arm.account.rate(
                usual * arm.prior * math.prod([factors.get(t, 1) for t in arm.traits]), self._patience
            )
            for key, arm in self._arms.items()
        }
        for key in heapq.nsmallest(len(rates) - self._capacity, rates, key=rates.__getitem__):
            del self._arms[key], rates[key]
        return [
            k for k in heapq.nlargest(count, rates, key=rates.__getitem__) if rates[k] >= usual * least_share
        ]
