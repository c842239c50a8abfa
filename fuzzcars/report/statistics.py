"""Rank statistics for small samples. Coverage is skewed and full of ties, so none assumes a shape."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

ALPHA = 0.05
_MOST_ENUMERATED_SPLITS = math.comb(16, 8)


class Interval(NamedTuple):
    median: float
    low: float
    high: float


def mann_whitney(first: Sequence[float], second: Sequence[float]) -> float:
    """The two-sided p of the U test: exact, ties included, up to eight a side, and normal beyond."""
    ranks = stats.rankdata([*first, *second])
    if ranks.min() == ranks.max():
        return 1.0
    if math.comb(len(ranks), len(first)) > _MOST_ENUMERATED_SPLITS:
        return float(stats.mannwhitneyu(first, second, method="asymptotic").pvalue)
    # scipy's exact method assumes no ties, and its permutation test refuses a sample of one.
    sums = np.array([sum(chosen) for chosen in itertools.combinations(ranks, len(first))])
    observed = ranks[: len(first)].sum()
    return min(1.0, 2 * float(min(np.mean(sums <= observed), np.mean(sums >= observed))))


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values adjusted so that the chance of any false alarm among them stays below the threshold."""
    adjusted = [0.0] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(np.argsort(p_values)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(highest, 1.0)
    return adjusted


def a12(first: Sequence[float], second: Sequence[float]) -> float:
    """Vargha and Delaney's effect size: the chance that a `first` beats a `second`, a tie counting half."""
    wins = stats.mannwhitneyu(first, second, method="asymptotic").statistic
    return float(wins) / (len(first) * len(second))


def effect_name(effect: float) -> str:
    """The customary word for an A12."""
    strength = round(max(effect, 1 - effect), 9)
    names = ((0.71, "large"), (0.64, "medium"), (0.56, "small"))
    return next((name for least, name in names if strength >= least), "negligible")


def smallest_p(first: int, second: int) -> float:
    """The p of two samples of these sizes that do not overlap at all."""
    return min(1.0, 2 / math.comb(first + second, first))


def trials_needed(tests: int) -> int:
    """The fewest trials an arm with which any of so many Holm-corrected tests can be significant."""
    return next(n for n in itertools.count(1) if tests * smallest_p(n, n) <= ALPHA)


def median_interval(values: Sequence[float]) -> Interval:
    """The median between two order statistics, which hold the true one with `median_confidence`."""
    ordered = sorted(values)
    dropped = _dropped(len(ordered))
    return Interval(float(np.median(ordered)), ordered[dropped], ordered[-1 - dropped])


def median_confidence(size: int) -> float:
    """At least 95% from six values on. Fewer cannot give that, and their interval is their whole range."""
    return 1 - 2 * float(stats.binom.cdf(_dropped(size), size, 0.5))


def _dropped(size: int) -> int:
    return max(0, int(stats.binom.ppf(ALPHA / 2, size, 0.5)) - 1)
