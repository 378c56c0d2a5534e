"""The schedule and the stopping rule, on synthetic samples."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kembench.measure.schedule import BatchShape, choose_shape, schedule
from kembench.measure.stopping import StoppingRule
from kembench.runs.model import Measurement, ProcessSamples, Sampling, Series
from kembench.stats.pool import SamplePool

BELOW = Measurement(variant="a/fo", target="ref", operation="decaps")
ABOVE = Measurement(variant="a/etm", target="ref", operation="decaps", baseline=BELOW.id)


def rounds(order, name):
    return [number for number, one in order if one == name]


def test_slow_measurement_is_spread_over_the_process():
    order = list(
        schedule(
            {"fast": BatchShape(1e-6), "slow": BatchShape(0.25), "slower": BatchShape(9)},
            lambda _: 1,
            seed=1,
        )
    )
    assert rounds(order, "fast") == list(range(256))
    assert rounds(order, "slow") == [0, 64, 128, 192]
    assert rounds(order, "slower") == [0]


@given(st.floats(1e-4, 2), st.floats(1, 100), st.integers(0))
def test_faster_measurement_has_every_round_of_a_slower_one(seconds, factor, seed):
    order = list(
        schedule(
            {"fast": BatchShape(seconds), "slow": BatchShape(seconds * factor)}, lambda _: 1, seed
        )
    )
    assert {0} <= set(rounds(order, "slow")) <= set(rounds(order, "fast"))


def test_order_is_shuffled_by_the_seed_alone():
    shapes = dict.fromkeys("ab", BatchShape(1e-6))
    order = list(schedule(shapes, lambda _: 1, seed=1))
    assert (
        order
        == list(schedule(shapes, lambda _: 1, seed=1))
        != list(schedule(shapes, lambda _: 1, seed=2))
    )
    assert 96 < Counter(name for _, name in order[::2])["a"] < 160


@pytest.mark.parametrize(
    ("seconds", "cost", "expected"),
    [(1e-7, 300, (2, 8, 10)), (1.5e-4, 450_000, (1, 2, 1)), (1, 3 * 10**9, (0, 1, 1))],
)
def test_short_calls_are_repeated_and_slow_ones_not_warmed(seconds, cost, expected):
    assert choose_shape(seconds, cost, grain=30) == BatchShape(seconds, *expected)


def processes_run(costs, seconds):
    """How often each takes part, when a process gives `costs(number)` and takes `seconds`."""
    pool, taken = SamplePool([]), Counter()
    rule = StoppingRule(Sampling(budget=0.5, slow_budget=10, precision=0.005), pool)
    for number in range(100):
        if not (wanted := rule.next_process([BELOW, ABOVE])):
            return taken[BELOW.id], taken[ABOVE.id]
        cost = dict(zip((BELOW.id, ABOVE.id), costs(number), strict=True))
        shape = {"counter": "tsc", "unit": "ticks", "repeats": 1, "batch": 1, "rounds": [0]}
        series = {one.id: Series(**shape, values=[cost[one.id]], seconds=seconds) for one in wanted}
        pool.add(ProcessSamples(target="ref", process=number, series=series))
        taken.update(series.keys())
    pytest.fail("the rule never stopped")


def steady(number):
    return 100_000, 50_000 + number


def drifting_together(number):
    return 100_000 * (1 + number % 3), 50_000 * (1 + number % 3)


def noisy(number):
    return 100_000, 50_000 + 10_000 * (number % 4)


@pytest.mark.parametrize(
    ("costs", "seconds", "expected"),
    [
        pytest.param(steady, 0.01, 10, id="precise: the minimum"),
        pytest.param(drifting_together, 0.01, 10, id="only the ratio must be precise"),
        pytest.param(noisy, 0.01, 20, id="imprecise: the maximum"),
        pytest.param(noisy, 0.04, 12, id="imprecise: the budget"),
        pytest.param(noisy, 0.2, 10, id="the minimum outranks the budget"),
        pytest.param(steady, 3, 3, id="slow: the slow budget"),
        pytest.param(steady, 60, 1, id="slower than any budget: once"),
    ],
)
def test_when_sampling_stops(costs, seconds, expected):
    assert processes_run(costs, seconds) == (expected, expected)


@given(st.integers(8, 500), st.integers(1, 8))
def test_max_samples_caps_a_process_and_keeps_pairs(cap, batch):
    shapes = {"batched": BatchShape(1e-6, samples=batch), "single": BatchShape(1e-5)}
    order = list(schedule(shapes, lambda _: 1, seed=1, max_samples=cap))
    assert len(rounds(order, "batched")) == min(256, cap // batch)
    assert set(rounds(order, "batched")) <= set(rounds(order, "single"))


def test_a_call_of_seconds_is_allowed_the_slow_budget():
    slow = Series(counter="c", unit="ns", repeats=1, batch=1, rounds=[0], values=[1], seconds=2)
    pool = SamplePool([ProcessSamples(target="ref", process=0, series={BELOW.id: slow})])
    rule = StoppingRule(Sampling(budget=0.5, slow_budget=600), pool)
    assert rule.allowance(BELOW.id) * rule.max_processes == 600
    assert rule.allowance(ABOVE.id) * rule.max_processes == 0.5
