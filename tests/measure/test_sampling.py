"""The schedule and the stopping rule, on synthetic samples."""

from collections import Counter
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kembench.measure.cases import TimedCase
from kembench.measure.neighbours import neighbourhoods
from kembench.measure.schedule import (
    BatchShape,
    Ration,
    choose_shape,
    count_rounds,
    schedule,
    stretch_beside,
)
from kembench.measure.stopping import StoppingRule
from kembench.runs.plan import Measurement, Sampling
from kembench.runs.samples import ProcessSamples, Series
from kembench.stats.pool import SamplePool

BELOW = Measurement(variant="a/fo", target="ref", operation="decaps")
ABOVE = Measurement(variant="a/etm", target="ref", operation="decaps", baseline=BELOW.id)


def order_of(shapes, seed, max_samples=None):
    counts = {name: count_rounds(shape, Ration(1, max_samples)) for name, shape in shapes.items()}
    return schedule(counts, seed, dict.fromkeys(counts, ()))


def rounds(order, name):
    return [number for number, one in order if one == name]


def test_slow_measurement_is_spread_over_the_process():
    order = list(
        order_of(
            {"fast": BatchShape(1e-6), "slow": BatchShape(0.25), "slower": BatchShape(9)},
            seed=1,
        )
    )
    assert rounds(order, "fast") == list(range(256))
    assert rounds(order, "slow") == [0, 64, 128, 192]
    assert rounds(order, "slower") == [0]


@given(st.floats(1e-4, 2), st.floats(1, 100), st.integers(0))
def test_faster_measurement_has_every_round_of_a_slower_one(seconds, factor, seed):
    order = list(
        order_of({"fast": BatchShape(seconds), "slow": BatchShape(seconds * factor)}, seed)
    )
    assert {0} <= set(rounds(order, "slow")) <= set(rounds(order, "fast"))


def test_order_is_shuffled_by_the_seed_alone():
    shapes = dict.fromkeys("ab", BatchShape(1e-6))
    order = list(order_of(shapes, seed=1))
    assert order == list(order_of(shapes, seed=1)) != list(order_of(shapes, seed=2))
    assert 96 < Counter(name for _, name in order[::2])["a"] < 160


def turns_of(measurements, seed):
    """The cases of one round in their order, by their measurements."""
    cases = [TimedCase(built=None, measurements=[one], counter=None) for one in measurements]
    order = schedule(dict.fromkeys(cases, 1), seed, neighbourhoods(cases))
    return [case.first for _, case in order]


def family(scheme, operation):
    """The last is compared with the second, and that with the first."""
    members, baseline = [], None
    for name in ("fo", "etm", "other"):
        keys = {"variant": f"{scheme}/{name}", "target": "ref", "operation": operation}
        members.append(Measurement(**keys, baseline=baseline))
        baseline = members[-1].id
    return members


@given(st.integers(0))
def test_what_is_compared_takes_its_turns_together_however_large_the_plan(seed):
    families = [family(scheme, one) for scheme in "abcdef" for one in ("encaps", "decaps")]
    order = turns_of([one for members in families for one in members], seed)
    for members in families:
        places = [order.index(one) for one in members]
        assert max(places) - min(places) == len(members) - 1
    assert len(list(groupby(one.operation for one in order))) == 2


def test_no_neighbour_always_goes_first():
    measurements = [*family("a", "decaps"), *family("b", "decaps"), *family("a", "encaps")]
    assert len({turns_of(measurements, seed)[0].id for seed in range(100)}) == len(measurements)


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
        pytest.param(noisy, 0.001, 80, id="imprecise: the maximum"),
        pytest.param(noisy, 0.04, 13, id="imprecise: the budget"),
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
    order = list(order_of(shapes, seed=1, max_samples=cap))
    assert len(rounds(order, "batched")) == min(256, cap // batch)
    assert set(rounds(order, "batched")) <= set(rounds(order, "single"))


def test_a_call_of_seconds_is_allowed_the_slow_budget():
    slow = Series(counter="c", unit="ns", repeats=1, batch=1, rounds=[0], values=[1], seconds=2)
    pool = SamplePool([ProcessSamples(target="ref", process=0, series={BELOW.id: slow})])
    rule = StoppingRule(Sampling(budget=0.5, slow_budget=600), pool)
    assert rule.allowance(BELOW.id).seconds * rule.max_processes == 600
    assert rule.allowance(ABOVE.id).seconds * rule.max_processes == 0.5


@given(st.floats(1e-7, 1e-3), st.floats(1e-6, 10))
def test_a_stretch_is_about_as_long_as_the_long_call(short_seconds, long_seconds):
    short, long = (choose_shape(one, 10**6, grain=1) for one in (short_seconds, long_seconds))
    stretch, length = stretch_beside(short, long), min(long_seconds, 0.025)
    if long_seconds > 2.1e-4 and length > 4 * short_seconds:
        assert 0.7 < stretch.sample_seconds / length < 1.42
    elif long_seconds < 2e-4 or length <= 4 * short_seconds:
        assert stretch is None


@given(st.floats(1e-5, 1), st.integers(1, 256))
def test_a_group_takes_all_its_slices_equally_often(seconds, slices):
    count = count_rounds(BatchShape(seconds), Ration(0.1), slices)
    assert count % slices == 0
    assert slices <= count <= 256


def spending(overhead=0):
    """The tallies of a noisy measurement, of one of five steady ones beside it, and of all."""
    others = [Measurement(**ABOVE.model_dump() | {"variant": f"steady{n}"}) for n in range(5)]
    pool = SamplePool([])
    rule = StoppingRule(Sampling(budget=0.5, precision=0.005), pool)
    number, shape = 0, {"counter": "tsc", "unit": "ticks", "repeats": 1, "batch": 1, "rounds": [0]}
    while wanted := rule.next_process([BELOW, ABOVE, *others]):
        costs = dict(zip((BELOW.id, ABOVE.id), noisy(number), strict=True))
        series = {
            one.id: Series(
                **shape, values=[costs.get(one.id, 70_000)], seconds=rule.allowance(one.id).seconds
            )
            for one in wanted
        }
        pool.add(ProcessSamples(target="ref", process=number, series=series))
        rule.charge(overhead)
        number += 1
    return pool.tallies[ABOVE.id], pool.tallies[others[0].id], pool.tallies.values()


def test_what_the_precise_leave_goes_to_the_imprecise():
    wanting, precise, everything = spending()
    assert wanting.seconds > 0.6 > 0.4 > precise.seconds
    assert wanting.processes == precise.processes > 20
    assert sum(one.seconds for one in everything) == pytest.approx(7 * 0.5, rel=0.03)


def test_starting_further_processes_is_paid_for():
    assert 20 <= spending(overhead=10)[0].processes <= 21
