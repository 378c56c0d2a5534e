"""Means, tails and stretches, on synthetic samples."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kembench.runs.samples import ProcessSamples, Series, Stretch
from kembench.stats.estimators import ratio_of_means, tail_mean
from kembench.stats.pool import SamplePool

costs = st.lists(st.floats(1, 1e12), min_size=1, max_size=60)


def series(values, unit="ticks", **more):
    rounds, values = list(range(len(values))), [int(one) for one in values]
    shape = {"counter": "fake", "repeats": 1, "batch": 1, "seconds": 1}
    return Series(**shape, unit=unit, rounds=rounds, values=values, **more)


def pool_of(processes, retrying=()):
    numbered = (
        ProcessSamples(target="t", process=n, series=one) for n, one in enumerate(processes)
    )
    return SamplePool(numbered, retrying)


@given(costs)
def test_tail_lies_between_the_mean_and_the_slowest(samples):
    assert np.mean(samples) * (1 - 1e-9) <= tail_mean(samples) <= max(samples) * (1 + 1e-9)


@given(costs, st.floats(0.01, 100))
def test_drift_that_both_sides_share_leaves_no_doubt(speeds, factor):
    estimate = ratio_of_means([(factor * speed, speed) for speed in speeds])
    assert estimate.value == pytest.approx(factor)
    assert estimate.precision is None if len(speeds) < 3 else estimate.precision < 1e-6


@pytest.mark.parametrize(("unit", "retrying"), [("ticks", {"sign"}), ("instructions", ())])
def test_interval_holds_the_mean_of_an_operation_that_retries(unit, retrying):
    """One attempt in five succeeds, so the mean is five attempts and the median under four."""
    generator, held = np.random.default_rng(1), 0
    for _ in range(200):
        draws = 1000 * generator.geometric(0.2, size=(10, 33))
        cost = pool_of(({"sign": series(one, unit)} for one in draws), retrying).cost(["sign"])
        held += cost.low <= 5000 <= cost.high
    assert 184 <= held <= 198


def test_ratio_of_two_that_retry_is_not_biased_by_small_denominators():
    draws = 1000 * np.random.default_rng(1).geometric(0.3, size=(2000, 2, 1))
    pool = pool_of(({"a": series(a), "b": series(b)} for a, b in draws), {"a", "b"})
    assert pool.ratio(["a"], ["b"]).value == pytest.approx(1, abs=0.06)


def test_noise_of_a_clock_does_not_make_a_cost_a_mean():
    pool = pool_of([{"a": series([100] * 9 + [1100])}] * 3)
    assert pool.cost(["a"]).value == 100
    assert pool.mean_over_median("a").value == 2


def test_one_process_with_a_slow_median_does_not_hide_a_mean_far_from_the_median():
    usual, unlucky = series([100] * 15 + [3700] * 5), series([100] * 5 + [3700] * 15)
    skew = pool_of([{"a": usual}] * 9 + [{"a": unlucky}]).mean_over_median("a")
    assert skew.value == pytest.approx(10, rel=0.1)
    assert skew.low > 5


def test_a_long_call_is_paired_with_the_stretch_and_a_short_one_is_not():
    """Noise adds 3% to all that is long."""
    stretch = Stretch(repeats=256, rounds=[0, 1], values=[256 * 103] * 2)
    process = {
        "short": series([100] * 8, stretches=[stretch]),
        "other": series([150] * 8),
        "long": series([200 * 103] * 2),
    }
    pool = pool_of([process] * 3)
    assert pool.cost(["short"]).value == 100
    assert pool.ratio(["long"], ["short"]).value == pytest.approx(200)
    assert pool.ratio(["short"], ["long"]).value == pytest.approx(1 / 200)
    assert pool.ratio(["other"], ["short"]).value == 1.5
