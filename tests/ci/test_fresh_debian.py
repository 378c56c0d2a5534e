"""What ci/fresh-debian.sh refuses, and what it asks of a report. A workflow runs it for real."""

import csv
import shutil
import sys

import pytest
from support.csv_files import read_csv
from support.paths import ROOT
from support.script_runner import Runner


@pytest.fixture
def runner(tmp_path):
    runner = Runner(tmp_path)
    runner.fake("id", "echo ${USER_ID:-0}")
    runner.fake("unshare", "exit 1")
    return runner


@pytest.mark.parametrize("arguments", [[], ["sid"], ["trixie", "dance"]])
def test_unknown_suites_and_steps_are_refused(runner, arguments):
    assert "usage:" in runner.run("fresh-debian.sh", *arguments, exits=2).stderr


def test_it_takes_root(runner):
    assert "sudo" in runner.run("fresh-debian.sh", "trixie", USER_ID="1000", exits=3).stderr


@pytest.mark.parametrize(
    ("name", "message"), [("thesis", "not a finished root"), ("kembench-suite", "holds bookworm")]
)
def test_a_folder_that_holds_something_else_is_left_alone(runner, name, message):
    kept = runner.folder / "root" / name
    kept.parent.mkdir()
    kept.write_text("bookworm\n")
    assert message in runner.run("fresh-debian.sh", "trixie", ROOT="root", exits=2).stderr
    assert (list(kept.parent.iterdir()), runner.calls("unshare")) == ([kept], [])


def change_rows(path, change):
    rows = read_csv(path)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(row | change(row) for row in rows)


def test_a_report_needs_every_target_and_every_paper(runner):
    check = (sys.executable, ROOT / "ci/check-report.py", ".")
    assert "no index.html" in runner.run(*check, exits=1).stderr
    for name in ("summary.csv", "claims.csv"):
        shutil.copy(ROOT / "results/paper" / name, runner.folder)
    (runner.folder / "index.html").touch()
    runner.run(*check)

    change_rows(
        runner.folder / "summary.csv",
        lambda row: {"target": "ref"} if row["target"] == "cortex-m4" else {},
    )
    change_rows(
        runner.folder / "claims.csv",
        lambda row: {"verdict": "not measured"} if row["paper"] == "ets" else {},
    )
    assert runner.run(*check, exits=1).stderr == ". has no rows on cortex-m4, no verdict for ets\n"
