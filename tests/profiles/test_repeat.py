"""`reproduce RUN/run.json`."""

import json

import pytest
from kembench.analysis.agreement import judge_agreement
from kembench.analysis.labelled_runs import LabelledRun
from kembench.analysis.own_papers import with_shipped
from kembench.analysis.verdicts import judge_claims
from kembench.cli.output import print_table
from kembench.report.agreement import write_agreement, write_changed_outcomes
from kembench.report.terminal import terminal_table
from kembench.stats.summary import Results, Row
from support.csv_files import read_csv
from support.synthetic_runs import decaps_costs, write_run

CONFIG = """
targets = "ref"
budget = 0.002

[[bench]]
variants = "mac/gmac"
set = { bytes = 64 }

[[tables]]
name = "mine"
title = "My MACs"
select = [{ variants = ["mac/*"], operations = ["tag"] }]
"""


def row(ratio, unit="ticks"):
    bounds = (
        {"ratio": ratio, "ratio_low": ratio * 0.99, "ratio_high": ratio * 1.01} if ratio else {}
    )
    return Row("a/b", "ref", None, "decaps", "", "cost", unit, **bounds)


@pytest.mark.parametrize(
    ("ours", "expected"),
    [
        (row(0.53), "agrees"),
        (row(0.47, "cycles"), "agrees"),
        (row(0.55), "same direction"),
        (row(1.0), "differs"),
        (row(0.5, "instructions"), "not comparable"),
        (row(0.5, "modelled-cycles"), "not comparable"),
        (row(None), "not measured"),
        (None, "not measured"),
    ],
)
def test_the_rule(ours, expected):
    assert judge_agreement(row(0.5), ours) == expected


def test_a_ratio_of_instructions_is_not_held_against_one_of_modelled_cycles():
    counted, modelled = row(0.5, "instructions"), row(0.5, "modelled-cycles")
    assert judge_agreement(counted, modelled) == "not comparable"
    assert judge_agreement(modelled, modelled) == "agrees"


def results_at(path, ratio, **options):
    folder = write_run(path, decaps_costs(ratio), **options)
    return folder, Results.read(folder)


@pytest.mark.parametrize(
    ("ratio", "options", "outcome", "overlap", "tally"),
    [
        (0.25, {}, "agrees", "yes", "intervals overlap: 3."),
        (0.26, {}, "agrees", "no", "intervals overlap: 0; no overlap, but within 5%: 3."),
        (0.4, {}, "same direction", "no", "farther apart, in the same direction: 3."),
        (0.25, {"unit": "instructions"}, "not comparable", "n/a", "0; not comparable: 3."),
    ],
)
def test_coming_near_is_told_from_overlapping(tmp_path, ratio, options, outcome, overlap, tally):
    _, published = results_at(tmp_path / "first", 0.25)
    folder, ours = results_at(tmp_path / "again", ratio, **options)
    assert write_agreement(published, ours, folder).notes[-1].endswith(tally)
    lines = read_csv(folder.path / "agreement.csv")
    assert [(one["outcome"], one["overlap"]) for one in lines] == [(outcome, overlap)] * 3


def test_changed_outcomes_are_listed_and_no_others(tmp_path, capsys):
    def judged(results):
        return judge_claims(with_shipped([]), [LabelledRun("", results)])

    published = judged(results_at(tmp_path / "first", 0.25)[1])
    folder, slower = results_at(tmp_path / "again", 1.3)
    print_table(terminal_table(write_changed_outcomes(published, published, folder)))
    assert "outcome changed: 0 of" in capsys.readouterr().out
    assert read_csv(folder.path / "changed-outcomes.csv") == []
    table = write_changed_outcomes(published, judged(slower), folder)
    lines = read_csv(folder.path / "changed-outcomes.csv")
    assert len(lines) == len(table.rows) > 0
    assert {one["outcome"] for one in lines} == {"contradicted"}
    assert not {one["published_outcome"] for one in lines} & {"contradicted", "not measured"}


def test_a_run_is_repeated_with_its_plan_and_its_views(kembench, contents, tmp_path):
    first, again = tmp_path / "first", tmp_path / "again"
    (tmp_path / "mine.toml").write_text(CONFIG)
    assert "My MACs" in kembench("reproduce", tmp_path / "mine.toml", "--out", first).stdout
    before = contents(first)
    assert "choose another" in kembench("reproduce", first, "--out", first, exits=2).stderr
    shown = kembench("reproduce", first / "run.json", "--out", again).stdout
    assert "intervals overlap" in shown
    assert "Neither run measured a claim" in shown
    assert contents(first) == before
    plans = [json.loads((one / "run.json").read_text())["plan"] for one in (first, again)]
    assert plans[0] == plans[1]
    assert (again / "tables/own-mine-ref.tex").is_file()
    (compared,) = read_csv(again / "agreement.csv")
    assert compared["variant"] == "mac/gmac"
    assert float(compared["published"]) > 0 < float(compared["ours"])


def test_a_config_without_tables_has_its_results_printed(kembench, tmp_path):
    (tmp_path / "plain.toml").write_text(CONFIG.partition("[[tables]]")[0])
    shown = kembench("reproduce", tmp_path / "plain.toml", "--out", tmp_path / "run").stdout
    assert "tag on ref" in shown
    assert "mac/gmac bytes=64" in shown
    assert shown.splitlines()[-1] == str(tmp_path / "run/index.html")
