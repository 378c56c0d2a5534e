"""`kembench export`, on invented runs."""

import csv
import json

import pytest
from kembench.runs.model import Failure
from support.stored_runs import plan_of, write_run

PLAN = plan_of({"mac/a": "mac/b", "mac/b": None, "mac/broken": None})
BROKEN = Failure(variant="mac/broken", target="ref", stage="build", message="no compiler")


@pytest.fixture
def run(tmp_path):
    return write_run(tmp_path / "run", PLAN, {"mac/a": 0.5}, failures=[BROKEN]).path


def test_csv_and_json_keep_every_row_and_leave_a_gap_empty(kembench, run):
    lines = list(csv.DictReader(kembench("export", run, "--format", "csv").stdout.splitlines()))
    rows = json.loads(kembench("export", run, "--format", "json").stdout)["rows"]
    assert [one["variant"] for one in lines] == [one["variant"] for one in rows]
    assert float(lines[0]["ratio"]) == pytest.approx(rows[0]["ratio"])
    assert rows[0]["ratio"] == pytest.approx(0.5, rel=0.01)
    assert (lines[2]["estimate"], rows[2]["estimate"]) == ("", None)
    assert rows[2]["note"] == "failed: no compiler"


def test_github_action_benchmark_has_the_documented_fields(kembench, run):
    done = kembench("export", run, "--format", "github-action-benchmark")
    entries = json.loads(done.stdout)
    assert [(one["name"], one["unit"]) for one in entries] == [
        ("mac/a tag ref: cost (ticks)", "ticks"),
        ("mac/a tag ref over mac/b: cost (ratio of ticks)", "ratio of ticks"),
        ("mac/b tag ref: cost (ticks)", "ticks"),
    ]
    assert [one["value"] for one in entries] == pytest.approx([5e5, 0.5, 1e6], rel=0.01)
    for one in entries:
        assert one.keys() == {"name", "unit", "value", "range", "extra"}
        assert 0 < float(one["range"].removeprefix("± ")) < 0.01 * one["value"]
    assert "not measured: 1 of 3 rows" in done.stderr


def test_bencher_has_the_documented_shape_in_both_versions(kembench, run):
    plain = json.loads(kembench("export", run, "--format", "bencher").stdout)
    assert list(plain) == ["mac/a tag ref", "mac/a tag ref over mac/b", "mac/b tag ref"]
    metric = plain["mac/a tag ref"]["cost-ticks"]
    assert metric.keys() == {"value", "lower_value", "upper_value"}
    assert metric["lower_value"] < metric["value"] < metric["upper_value"]
    later = json.loads(kembench("export", run, "--format", "bencher-v1").stdout)
    assert later == {name: [{"measures": one}] for name, one in plain.items()}


@pytest.mark.parametrize(
    ("format_name", "label"),
    [
        ("csv", ",yes\n"),
        ("json", '"emulated": true'),
        ("github-action-benchmark", '"unit": "emulated instructions"'),
        ("bencher", '"cost-emulated-instructions"'),
    ],
)
def test_an_emulated_figure_says_so(kembench, tmp_path, run, format_name, label):
    counted = {"counter": "emulated", "unit": "instructions", "emulated": True}
    emulated = write_run(tmp_path / "emulated", PLAN, {}, **counted).path
    assert label in kembench("export", emulated, "--format", format_name).stdout
    assert label not in kembench("export", run, "--format", format_name).stdout


def test_out_never_replaces_the_record(kembench, tmp_path, run, contents):
    before = contents(run)
    refused = kembench("export", run, "--format", "json", "--out", run / "run.json", exits=2)
    assert "belongs to the run" in refused.stderr
    assert contents(run) == before
    kembench("export", run, "--format", "csv", "--out", tmp_path / "rows.csv")
    assert (tmp_path / "rows.csv").read_text() == kembench("export", run, "--format", "csv").stdout
