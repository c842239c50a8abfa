import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from fuzzcars.report import statistics

samples = st.lists(st.integers(0, 6), min_size=2, max_size=5)


@pytest.mark.parametrize(
    ("first", "second", "p"),
    [
        ([6, 7, 8, 9, 10], [1, 2, 3, 4, 5], 2 / 252),
        ([5, 7, 8, 9, 10], [1, 2, 3, 4, 6], 4 / 252),
        ([4, 5, 6], [1, 2, 3], 0.1),
        ([2, 2, 2, 2, 2], [1, 1, 1, 1, 1], 2 / 252),
        ([7, 7, 7], [7, 7, 7], 1),
        ([7] * 20, [7] * 20, 1),
        ([1], [2], 1),
    ],
)
def test_p_values_counted_by_enumeration(first, second, p):
    assert statistics.mann_whitney(first, second) == pytest.approx(p)


def test_large_samples_use_the_normal_approximation():
    z = (50 - 0.5) / (10 * 10 * 21 / 12) ** 0.5
    assert statistics.mann_whitney(range(10), range(10, 20)) == pytest.approx(2 * stats.norm.sf(z))


@settings(derandomize=True, max_examples=25, deadline=None)
@given(samples, samples)
def test_ties_agree_with_a_full_permutation_test(first, second):
    expected = stats.mannwhitneyu(first, second, method=stats.PermutationMethod(n_resamples=1000)).pvalue
    assert statistics.mann_whitney(first, second) == pytest.approx(expected)
    assert statistics.mann_whitney(first, second) >= statistics.smallest_p(len(first), len(second)) - 1e-12


@settings(derandomize=True, max_examples=25, deadline=None)
@given(samples, samples)
def test_a12_is_the_share_of_pairs_won(first, second):
    wins = [(a > b) + (a == b) / 2 for a in first for b in second]
    assert statistics.a12(first, second) == pytest.approx(np.mean(wins))


def test_effect_names_are_the_same_in_both_directions():
    names = ["negligible", "small", "medium", "large"]
    assert [statistics.effect_name(effect) for effect in (0.5, 0.56, 0.64, 0.71)] == names
    assert [statistics.effect_name(effect) for effect in (0.45, 0.44, 0.36, 0.29)] == names


def test_holm_steps_down_and_never_reorders():
    assert statistics.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert statistics.holm([0.6, 0.7]) == [1, 1]
    assert statistics.holm([]) == []


def test_trials_needed_grow_with_the_family():
    assert [statistics.trials_needed(tests) for tests in (1, 2, 6, 7)] == [4, 5, 5, 6]


@pytest.mark.parametrize(
    ("size", "low", "high", "confidence"),
    [(1, 1, 1, 0), (5, 1, 5, 0.9375), (6, 1, 6, 0.96875), (10, 2, 9, 0.9785), (20, 6, 15, 0.9586)],
)
def test_median_intervals_match_the_sign_test(size, low, high, confidence):
    assert statistics.median_interval(range(size, 0, -1)) == ((size + 1) / 2, low, high)
    assert statistics.median_confidence(size) == pytest.approx(confidence, abs=1e-4)
