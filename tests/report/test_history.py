"""`kembench report` over many runs, and its rule for a step."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kembench.analysis.history.steps import find_steps
from kembench.analysis.history.timeline import HistoryPoint
from kembench.runs.model import Provenance
from kembench.stats.summary import Results
from support.csv_files import read_csv
from support.stored_runs import plan_of, write_run

PLAN = plan_of({"mac/<a>": "mac/b", "mac/b": None})


def figures(values, width=0.002):
    return [HistoryPoint(one, one * (1 - width), one * (1 + width)) for one in values]


def write_days(root, costs, cpus=None):
    folders = []
    for day, cost in enumerate(costs):
        folder = write_run(
            root / f"day{day}",
            PLAN,
            {"mac/<a>": cost},
            cpu=cpus[day] if cpus else "One CPU",
            created=f"2024-01-{day + 1:02}T00:00:00+00:00",
            provenance=Provenance(version="1", commit=f"{day}" * 40, source_digest=str(day)),
        )
        Results.read(folder).write_summary(folder)
        folders.append(folder.path)
    return folders


def history(kembench, runs, out):
    kembench("report", *runs, "--out", out)
    rows = read_csv(out / "history.csv")
    return [row for row in rows if row["variant"] == "mac/<a>"]


@given(st.integers(3, 30), st.integers(3, 30), st.sampled_from([0.5, 0.97, 1.03, 2]))
def test_a_lasting_change_is_one_step(before, after, factor):
    steps = find_steps(figures([100] * before + [100 * factor] * after), counted=False)
    assert steps == {before: pytest.approx(factor - 1)}


@given(st.integers(0, 1000))
def test_drift_between_runs_is_no_step(seed):
    generator = random.Random(seed)
    values = [generator.lognormvariate(0, 0.05) for _ in range(60)]
    assert find_steps(figures(values), counted=False) == {}


def test_one_odd_run_is_a_step_only_for_a_count():
    values = [100] * 5 + [110] + [100] * 5
    assert find_steps(figures(values), counted=False) == {}
    assert list(find_steps(figures(values, 0), counted=True)) == [5, 6]


def test_the_history_is_in_order_of_time_and_marks_the_step(kembench, tmp_path):
    runs = write_days(tmp_path, [1] * 4 + [1.1] * 4)
    rows = history(kembench, reversed(runs), tmp_path / "out")
    assert [row["commit"][0] for row in rows] == list("01234567")
    assert [row["commit"][0] for row in rows if row["step"]] == ["4"]
    assert float(rows[4]["ratio_step"]) == pytest.approx(0.1, abs=0.01)
    assert all(float(row["low"]) < float(row["estimate"]) < float(row["high"]) for row in rows)
    page = (tmp_path / "out" / "index.html").read_text()
    assert "mac/&lt;a&gt;" in page
    assert "mac/<a>" not in page


def test_another_machine_is_a_break_and_no_step(kembench, tmp_path):
    runs = write_days(tmp_path, [1] * 4 + [1.1] * 4, ["Old"] * 4 + ["New"] * 4)
    rows = history(kembench, runs, tmp_path / "out")
    assert [row["break"] for row in rows] == [""] * 4 + ["machine"] + [""] * 3
    assert not any(row["step"] or row["ratio_step"] for row in rows)


def test_a_cut_off_summary_is_made_again_from_the_samples(kembench, tmp_path):
    runs = write_days(tmp_path, [1] * 5)
    whole = history(kembench, runs, tmp_path / "whole")
    summary = runs[2] / "summary.csv"
    summary.write_text(summary.read_text()[:-40])
    assert history(kembench, runs, tmp_path / "mended") == whole
