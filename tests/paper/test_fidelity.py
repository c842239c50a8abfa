import math

import numpy as np
import pytest


def test_the_estimate_and_its_floor_follow_the_theory(script):
    exact = {"a": 0.5, "b": 0.25, "c": 0.25}
    result = script("fidelity").estimate(["a", "b"] * 500, exact, np.random.default_rng(0))
    assert result["kl"] == pytest.approx(math.log(2) / 2)
    assert result["kl_interval"][0] < result["kl"] < result["kl_interval"][1]
    assert result["floor"] == pytest.approx((len(exact) - 1) / (2 * 1000), rel=0.05)


def test_cars_is_at_the_floor_and_gcd_is_not(measure):
    methods = measure("fidelity", "--methods cars,gcd --languages bits --count 60")
    assert methods["gcd"]["bits"]["p"] < 0.001 < methods["cars"]["bits"]["p"]
