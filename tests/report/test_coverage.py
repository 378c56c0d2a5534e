"""coverage.csv, and the summaries that must count every variant."""

import csv
from collections import Counter
from pathlib import Path

import pytest
from kembench.analysis.assurance import Assurance
from kembench.analysis.coverage import coverage_of
from kembench.report.assembly import write_report
from kembench.report.assurance import describe_answers, describe_constant_time
from kembench.report.set_up import describe_set_up
from kembench.runs.folder import RunFolder
from kembench.runs.listing import compact
from kembench.runs.merge import merge_shards
from kembench.runs.model import (
    NOT_NATIVE,
    Check,
    Failure,
    LeakCheck,
    LeakCover,
    Stage,
    VariantRecord,
)
from kembench.runs.plan import LeftOut, Measurement, Shard, Skip
from kembench.stats.pool import SamplePool
from kembench.stats.summary import Results
from support.first_release import unpack_published
from support.pages import packed_rows
from support.stored_runs import plan_of, write_run

FIXTURES = Path(__file__).parents[1] / "fixtures"
PLAIN = VariantRecord(kind="mac", security=None, sizes={})


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """The record of the run that the first release published."""
    return unpack_published(tmp_path_factory.mktemp("published")).read_run()


def passed(*names, **fields):
    return [Check(variant=name, target="ref", passed=["model"], **fields) for name in names]


def leak_check(name, outcome, **fields):
    return LeakCheck(**{"variant": name, "target": "ref", "outcome": outcome} | fields)


def rows_of(folder):
    return {(row.variant, row.target): row[2:] for row in coverage_of(Results.read(folder))}


def test_published_run_says_how_many_variants_rest_on_others(published):
    resting = {name for name, one in published.variants.items() if one.rests_on}
    ran_honestly = {one.variant for one in published.checks if "honest run" in one.passed}
    assert (len(ran_honestly), len(resting - ran_honestly)) == (73, 30)
    text = describe_set_up(Results(published, SamplePool()))
    assert "Of 227 variants, 124 passed known answers before being measured; 103 had no" in text
    assert "Each variant passed" not in text


def test_published_run_says_how_many_variants_had_no_constant_time_check(published):
    assert describe_set_up(Results(published, SamplePool())).count("197 were not checked") == 1
    assert describe_constant_time(Assurance(published)).endswith(
        "Of 227 variants, 30 were checked directly (19 with no finding, 11 with known findings in "
        "upstream code); 197 were not checked. "
        "No code for aarch64 and cortex-m4 was checked for constant time."
    )


def test_run_of_the_first_release_lists_that_releases_catalog(tmp_path):
    write_report([RunFolder(FIXTURES / "run-format-1-group")], tmp_path)
    lines = (tmp_path / "coverage.csv").read_text().splitlines()
    assert lines[0] == "variant,target,known_answers,constant_time,measured,reason"
    rows = list(csv.DictReader(lines))
    assert len({row["variant"] for row in rows}) == 1731
    assert set(Counter((row["variant"], row["target"]) for row in rows).values()) == {1}
    run = RunFolder(FIXTURES / "run-format-1-group").read_run()
    assert {(row["variant"], row["target"]) for row in rows if row["measured"] == "yes"} == {
        (one.variant, one.target) for one in run.plan.measurements
    }
    assert all(row["reason"] for row in rows if row["measured"] == "no")
    page = (tmp_path / "index.html").read_text()
    assert 'href="coverage.csv"' in page
    for text in (page, (tmp_path / "setup.tex").read_text()):
        assert "No variant was checked for constant time." in text


def test_each_standing_has_its_row_and_is_counted(tmp_path):
    planned = ["a/own", "a/own/ke", "ext/bare", "a/wrong", "a/broken", "a/leaky", "a/beside"]
    slow = Measurement(variant="a/slow", target="ref", operation="keygen", parameters={"n": 2})
    plan = plan_of(dict.fromkeys(planned)).model_copy(
        update={
            "leaks_by_piece": True,
            "skipped": [Skip(target="avx2", reason="no AVX2")],
            "left_out": [LeftOut(measurement=slow, seconds=600)],
        }
    )
    listed = [*planned, "a/slow", "a/idle", "b/own/ke"]
    folder = write_run(
        tmp_path,
        plan,
        {},
        catalog=compact([*((name, "ref") for name in listed), ("a/own", "avx2")]),
        variants=dict.fromkeys(planned, PLAIN)
        | {
            "a/own/ke": PLAIN.model_copy(update={"rests_on": ["a/own", "b/own/ke"]}),
            "ext/bare": PLAIN.model_copy(update={"answered": False}),
        },
        checks=passed("a/own", "a/own/ke", "ext/bare", "a/wrong", "a/leaky", "a/beside"),
        failures=[
            Failure.of("a/wrong", "ref", Stage.CHECK, "tag differs", "tag"),
            Failure.of("a/broken", "ref", Stage.BUILD, "no such file\nmore"),
        ],
        leaks=[
            leak_check("a/own", "clean"),
            leak_check("a/leaky", "leak"),
            leak_check("ext/bare", "not checked", reason="it reads a file"),
        ],
        leak_covers=[
            LeakCover(variant="a/own/ke", target="ref", through=["a/own"]),
            LeakCover(variant="a/beside", target="ref", through=["a/leaky", "a/own"]),
        ],
    )
    rows, nothing = rows_of(folder), ("not checked", "not checked", "no")
    assert rows.pop(("a/own", "avx2")) == (*nothing, "no AVX2")
    assert {name: row for (name, _), row in rows.items()} == {
        "a/own": ("passed", "clean", "yes", ""),
        "a/own/ke": (
            "rests on other variants",
            "clean through its pieces",
            "yes",
            "it rests on the known answers of a/own and b/own/ke; "
            "its pieces were checked for constant time in a/own",
        ),
        "ext/bare": (
            "has none",
            "not checked",
            "yes",
            "it was only checked against itself; not checked for constant time: it reads a file",
        ),
        "a/wrong": ("failed", "not checked", "no", "check failed: tag differs"),
        "a/broken": (*nothing, "build failed: no such file"),
        "a/leaky": ("passed", "leak", "yes", ""),
        "a/beside": (
            "passed",
            "shares pieces with a leak",
            "yes",
            "its pieces were checked for constant time in a/leaky, a/own",
        ),
        "a/slow": (*nothing, "left out as too slow: keygen at n=2 (forecast 10 minutes)"),
        "a/idle": (*nothing, "the run did not select it"),
        "b/own/ke": ("passed", "not checked", "no", "the run did not select it"),
    }
    assurance = Assurance(folder.read_run())
    answers = describe_answers(assurance)
    for part in ("Of 7 variants, 3 passed", "; 1 had no", "1 (ext/bare)", "1 went", "1 (a/wrong)"):
        assert part in answers
    assert describe_constant_time(assurance).endswith(
        "Of 7 variants, 2 were checked directly (1 with no finding, 1 with a leak); 2 were checked "
        "only through other variants that run the same code (1 with no finding, 1 with a leak); "
        "3 were not checked."
    )
    write_report([folder], tmp_path)
    page = (tmp_path / "index.html").read_text()
    assert answers in page
    [left_out] = [row for row in packed_rows(page) if row.get("What") == "left out"]
    assert left_out["Why"].startswith("a/slow keygen n=2 is forecast to take")
    assert "All of avx2 was skipped: no AVX2" in page
    assert "Nothing failed" not in page


def test_a_check_counts_only_for_its_own_target_and_build(tmp_path):
    run = write_run(tmp_path, plan_of({"a/b": None}), {}).read_run()
    (first,) = run.plan.measurements

    def assurance(places, **fields):
        measurements = [first.model_copy(update=one) for one in places]
        plan = run.plan.model_copy(update={"measurements": measurements})
        return Assurance(run.model_copy(update={"plan": plan, **fields}))

    leaks = [leak_check("a/b", "clean", build="gcc")]
    built = assurance(
        [{"build": "gcc"}, {"build": "clang"}], checks=passed("a/b", build="gcc"), leaks=leaks
    )
    assert built.answers == built.constant_time == {("a/b", "ref"): "not checked"}

    leaks = [
        leak_check("a/b", "clean"),
        leak_check("a/c", "clean", target="avx2"),
        leak_check("a/b", "not checked", target="aarch64", reason=NOT_NATIVE),
    ]
    places = [{}, {"target": "avx2"}, {"target": "aarch64"}, {"variant": "a/c", "target": "avx2"}]
    assert describe_constant_time(assurance(places, leaks=leaks)).endswith(
        "1 was checked on only some of those targets. "
        "No code for aarch64 was checked for constant time."
    )


def test_a_variant_without_samples_is_not_measured(tmp_path):
    folder = write_run(tmp_path, plan_of({"a/b": None}), {}, processes=0, complete=False)
    assert rows_of(folder)["a/b", "ref"][2:] == ("no", "the run holds no samples of it")


def test_merging_keeps_each_shards_covers_and_the_worst_finding(tmp_path):
    shards = []
    for index, (name, outcome) in enumerate({"a/b": "leak", "a/c": "clean"}.items(), 1):
        shard = Shard(index=index, count=2, whole="one plan")
        shards.append(
            write_run(
                tmp_path / str(index),
                plan_of({name: None}).model_copy(update={"shard": shard}),
                {},
                catalog=compact([("a/b", "ref"), ("a/c", "ref"), ("a/d", "ref")]),
                leaks=[leak_check("a/d", outcome)],
                leak_covers=[LeakCover(variant=name, target="ref", through=["a/d"])],
            )
        )
    merge_shards(shards, merged := RunFolder(tmp_path / "merged"))
    shared = "shares pieces with a leak"
    assert [row[1] for row in rows_of(merged).values()] == [shared, shared, "leak"]
