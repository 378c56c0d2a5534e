"""Costs that were sampled for different lengths of time, on a machine that changes its speed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kembench.runs.samples import ProcessSamples, Series
from kembench.stats.pool import SamplePool
from kembench.stats.summary import DRIFT_NOTE, Results
from support.synthetic_runs import write_run

BRIEF, LONG, BASELINE = "kem/brief", "kem/long", "kem/fo"


def results_of(run, speeds):
    """All three run the same code. Process i takes `speeds[i]` for a call of it."""
    pool = SamplePool()
    for process, cost in enumerate(speeds):
        shape = {"counter": "test", "unit": "ticks", "repeats": 1, "batch": 1, "seconds": 1}
        series = {
            one.id: Series(**shape, rounds=[0], values=[cost])
            for one in run.plan.measurements
            if one.variant != BRIEF or process < 10
        }
        pool.add(ProcessSamples(target="ref", process=process, series=series))
    return Results(run, pool)


def rows_of(run, speeds):
    return {row.variant: row for row in results_of(run, speeds).rows}


def stored_run(folder):
    costs = {(name, "decaps", ""): 1000 for name in (BRIEF, LONG, BASELINE)}
    return write_run(folder, costs, processes=0).read_run()


def test_the_same_code_never_looks_dearer_for_being_sampled_longer(tmp_path):
    run = stored_run(tmp_path)

    @given(st.lists(st.integers(900, 1500), min_size=11, max_size=60))
    def check(speeds):
        rows = rows_of(run, speeds)
        assert rows[LONG].low <= rows[BRIEF].estimate <= rows[LONG].high

    check()


def test_a_slowdown_widens_the_cost_and_leaves_the_ratio(tmp_path):
    row = rows_of(stored_run(tmp_path), [1000] * 10 + [1300] * 50)[LONG]
    assert (row.low, row.estimate) == (1000, 1300)
    assert DRIFT_NOTE in row.note
    assert 0.999 < row.ratio_low <= row.ratio_high < 1.001


def test_a_steady_machine_gets_no_note(tmp_path):
    row = rows_of(stored_run(tmp_path), [1000, 1002] * 30)[LONG]
    assert row.note is None
    assert 999 < row.low < row.high < 1003


@pytest.mark.parametrize(("later", "drifted"), [(1000, False), (1030, False), (1300, True)])
def test_only_a_plain_widening_counts_as_drift(tmp_path, later, drifted):
    results = results_of(stored_run(tmp_path), [1000] * 10 + [later] * 50)
    (long,) = (one for one in results.run.plan.measurements if one.variant == LONG)
    assert results.has_drifted([long]) is drifted
