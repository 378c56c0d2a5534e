"""`--build`, on the toy KEM. Costs are counts of instructions, so that no clock decides a test."""

import json
import shutil
import subprocess

import kembench as package
import pytest
from support.csv_files import read_csv

LOOP = """
#ifdef SLOW
    for (volatile int i = 0; i < 20000; i++) {}
#endif
#ifdef WRONG
    m[0] ^= 1;
#endif
#if defined(SMALL) && !defined(__OPTIMIZE_SIZE__)
#error the base flags won
#endif
"""
ONE_CALLER = """
void called_by(const char *caller) {
    static const char *first;
    if (first && first != caller)
        __builtin_trap();
    first = caller;
}
"""
CALL = "    void called_by(const char *);\n    static char caller;\n    called_by(&caller);\n"
BUILDS = {
    "plain": "gcc",
    "same": "gcc",
    "slow": "gcc -Os -DSLOW -DSMALL",
    "wrong": "gcc -DWRONG",
    "absent": "no-such-compiler",
}
VIEWS = """
[[tables]]
name = "slow"
title = "Slow over plain"
[[tables.select]]
variants = ["ext/toy"]
operations = ["decaps"]
parameters = { build = ["slow"] }
against_build = "plain"
"""


def options(*names):
    return [word for name in names for word in ("--build", f"{name}={BUILDS[name]}")]


@pytest.fixture(scope="module")
def toy(tmp_path_factory, toy_kem):
    folder = toy_kem(tmp_path_factory.mktemp("toy"), LOOP)
    return ["--impl", f"toy={folder}", "--target", "ref"]


@pytest.fixture(scope="module")
def bench(kembench, toy):
    def run_into(out):
        counted = ["--op", "decaps", "--counter", "instructions"]
        return kembench("bench", *toy, *counted, *options(*BUILDS), "--out", out, exits=1)

    return run_into


@pytest.fixture(scope="module")
def measured(bench, tmp_path_factory):
    run = tmp_path_factory.mktemp("builds") / "run"
    return run, bench(run)


def test_builds_are_paired_and_one_that_fails_costs_only_its_rows(measured, cost_rows):
    run, finished = measured
    rows = {row["parameters"].removeprefix("build="): row for row in cost_rows(run)}
    assert list(rows) == list(BUILDS)
    assert (rows["plain"]["ratio"], float(rows["same"]["ratio"])) == ("", pytest.approx(1, 1e-3))
    assert float(rows["slow"]["ratio_low"]) > 1.1
    assert "different builds: slow here, plain in the baseline" in rows["slow"]["note"]
    assert "different" not in rows["plain"]["note"]
    assert rows["wrong"]["estimate"] == rows["absent"]["estimate"] == ""
    assert "ext/toy build=absent on ref: the C compiler no-such-compiler is" in finished.stderr
    assert "(not measured: wrong, absent)" in finished.stdout


def test_each_build_has_its_own_checks_facts_and_flags(measured):
    run, _ = measured
    record = json.loads((run / "run.json").read_text())
    assert [one["build"] for one in record["checks"]] == ["plain", "same", "slow"]
    flags = record["environments"][0]["builds"]["slow"]["flags"]
    assert flags.index("-O3") < flags.index("-Os")
    code = package.load(run).query("metric == 'code'").set_index("build")["estimate"]
    assert code["slow"] < code["plain"] == code["same"]


def test_a_run_of_builds_resumes_compares_and_exports(measured, bench, kembench, tmp_path):
    run, _ = measured
    again = shutil.copytree(run, tmp_path / "again")
    assert "resuming" in bench(again).stderr
    assert (again / "summary.csv").read_text() == (run / "summary.csv").read_text()
    assert "decaps build=slow" in kembench("compare", run, again, exits=1).stdout
    exported = json.loads(kembench("export", run, "--format", "github-action-benchmark").stdout)
    assert any("decaps build=slow ref" in one["name"] for one in exported)


def test_the_report_has_the_flags_and_tables_select_builds(measured, kembench, tmp_path):
    (tmp_path / "views.toml").write_text(VIEWS)
    out = tmp_path / "report"
    kembench("report", measured[0], "--config", tmp_path / "views.toml", "--out", out)
    [row] = read_csv(out / "tables/own-slow-ref.csv")
    assert (row["parameters"], row["baseline"]) == ("build=slow", "ext/toy build=plain")
    assert float(row["ratio"]) > 1.1
    [contest] = read_csv(out / "tables/builds-fastest.csv")
    assert {contest["lowest"], contest["runner-up"]} == {"plain", "same"}
    assert "-Os -DSLOW -DSMALL) as the build slow" in (out / "index.html").read_text()
    assert read_csv(out / "claims.csv") == []


def test_kat_and_build_take_builds(kembench, toy):
    lines = kembench("kat", *toy, *options("plain", "wrong"), exits=1).stdout.splitlines()
    assert lines[0].startswith("ok    ext/toy ref build=plain")
    assert lines[1].startswith("FAIL  ext/toy build=wrong ref")
    built = kembench("build", *toy, *options("plain", "absent"), exits=3).stdout
    assert built == "ref build=plain: 1 variants built\nref build=absent: 0 variants built\n"


def test_each_build_loads_its_own_copy_of_a_shared_library(kembench, toy_kem, tmp_path, cost_rows):
    toy_kem(tmp_path / "kem", CALL)
    (tmp_path / "one.c").write_text(ONE_CALLER)
    command = ["gcc", "-shared", "-fPIC", "one.c", "-o", "kem/libone.so"]
    subprocess.run(command, cwd=tmp_path, check=True)
    (tmp_path / "own.toml").write_text('[impl.toy]\nfolder = "kem"\nlink = ["libone.so"]')
    given = ["--config", tmp_path / "own.toml", "--op", "decaps", "--budget", 0.002]
    kembench("bench", *given, *options("plain", "same"), "--out", tmp_path / "run")
    assert [bool(row["estimate"]) for row in cost_rows(tmp_path / "run")] == [True, True]
