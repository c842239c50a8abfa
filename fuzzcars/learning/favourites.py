"""The inputs that deserve fuzzing: for each edge, the shortest and quickest one that takes it."""

import statistics
from dataclasses import dataclass

import numpy as np

_LENGTH_OF_ANY_INPUT = 30
"""Below about this, a shorter input is no better."""
_MARGIN = 0.9
"""Times are noisy, so an input must be clearly cheaper to take an edge over."""
_BOOST_WHEN_NEW = 4
_SHARE_TO_AGE = 0.1
"""The share of the time so far after which half of that boost is gone."""


@dataclass(frozen=True, slots=True)
class _Entry:
    data: bytes
    seconds: float
    added_at: float


class Favourites:
    def __init__(self) -> None:
        self.covered = 0
        """The edges of all inputs so far."""
        self._entries: dict[int, _Entry] = {}
        self._added = 0
        # These three have an item for each edge.
        self._owners = np.zeros(0, np.int64)
        self._costs = np.zeros(0)
        self._takers = np.zeros(0, np.int64)

    def add(self, data: bytes, features: int, seconds: float, now: float) -> int:
        """Returns the edges that no earlier input took."""
        new, self.covered = features & ~self.covered, self.covered | features
        bits = np.frombuffer(features.to_bytes(-(-features.bit_length() // 8), "little"), np.uint8)
        edges = np.flatnonzero(np.unpackbits(bits, bitorder="little"))
        if (lacking := 8 * len(bits) - len(self._owners)) > 0:
            self._owners, self._takers = (
                np.pad(array, (0, lacking)) for array in (self._owners, self._takers)
            )
            self._costs = np.pad(self._costs, (0, lacking), constant_values=np.inf)
        self._takers[edges] += 1
        cost = (len(data) + _LENGTH_OF_ANY_INPUT) * seconds
        if len(won := edges[cost < self._costs[edges] * _MARGIN]):
            self._added += 1
            self._owners[won], self._costs[won] = self._added, cost
            self._entries[self._added] = _Entry(data, seconds, now)
        return new

    def weights(self, now: float) -> dict[bytes, float]:
        """Each favourite's claim on the time: for rare edges, for being quick, and for being new."""
        rarity = np.bincount(self._owners, 1 / np.maximum(self._takers, 1), minlength=self._added + 1)
        self._entries = {number: entry for number, entry in self._entries.items() if rarity[number]}
        usual = statistics.median([entry.seconds for entry in self._entries.values()] or [0])
        return {
            entry.data: float(rarity[number]) ** 0.5
            * min(usual / entry.seconds, 1)
            * (1 + _BOOST_WHEN_NEW / (1 + (now - entry.added_at) / (1 + now * _SHARE_TO_AGE)))
            for number, entry in self._entries.items()
        }
