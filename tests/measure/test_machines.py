"""Machines unlike this one: a broken target, an ARM host, and a CPU with two kinds of core."""

import json
import os
import platform
import re

import pytest
from kembench.analysis.papers import load_papers
from kembench.base import cores
from kembench.catalog.load import shipped_catalog
from kembench.measure.counters import Counter, choose_counter
from kembench.profiles.config import find_profile, plan_profile
from support.csv_files import read_csv

TINY = ("--set", "bytes=64", "--budget", "0.002")
PROFILE = """
targets = ["ref", "cortex-m4"]
budget = 0.002
bench = [{ variants = "mac/gmac", set = { bytes = 64 } }]
"""
BROKEN_QEMU = """#!/bin/sh
[ "$1" != --version ] || exec echo "QEMU emulator version 99.0"
echo "qemu: unsupported machine type" >&2
exit 1
"""


@pytest.fixture
def with_broken_qemu(kembench, require_target, tmp_path):
    require_target("cortex-m4")
    qemu = tmp_path / "bin" / "qemu-system-arm"
    qemu.parent.mkdir()
    qemu.write_text(BROKEN_QEMU)
    qemu.chmod(0o755)
    return kembench.using(PATH=f"{qemu.parent}:{os.environ['PATH']}")


def test_profile_skips_a_target_that_fails_its_trial(with_broken_qemu, cost_rows, tmp_path):
    (tmp_path / "two.toml").write_text(PROFILE)
    run = tmp_path / "run"
    errors = with_broken_qemu("reproduce", tmp_path / "two.toml", "--out", run).stderr
    assert "skipped everything on cortex-m4" in errors
    assert "unsupported machine type" in (run / "index.html").read_text()
    assert {row["target"] for row in cost_rows(run) if row["estimate"]} == {"ref"}


def test_named_target_that_is_broken_fails_the_command_last(with_broken_qemu, cost_rows, tmp_path):
    both = ("mac/gmac", "--target", "cortex-m4", "--target", "ref")
    errors = with_broken_qemu("bench", *both, *TINY, "--out", tmp_path / "run", exits=3).stderr
    assert re.search(r"error: everything on cortex-m4: .*unsupported machine", errors, re.DOTALL)
    assert {row["target"] for row in cost_rows(tmp_path / "run") if row["estimate"]} == {"ref"}
    assert with_broken_qemu("kat", *both, exits=3).stdout.startswith("ok    mac/gmac ref")


def test_doctor_tries_each_target(with_broken_qemu):
    output = with_broken_qemu("doctor").stdout
    assert re.search(r"^target cortex-m4 +note .*unsupported machine", output, re.MULTILINE)
    assert re.search(r"^target aarch64 +ok ", output, re.MULTILINE)


def test_toolchain_with_its_files_elsewhere_works(private_copy, require_target):
    private_copy.plant("catalog/targets.toml", '"/usr/', '"/absent/')
    output = private_copy.kembench(
        "kat", "mac/gmac", "--target", require_target("cortex-m4")
    ).stdout
    assert output.startswith("ok    mac/gmac cortex-m4")


@pytest.mark.parametrize("profile", ["quick", "paper"])
def test_arm_host_measures_every_paper(monkeypatch, require_target, profile):
    require_target("cortex-m4")
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")
    plan = plan_profile(shipped_catalog(), find_profile(profile))
    assert plan.stand_ins == {"avx2": "aarch64"}
    planned = {(one.variant, one.target) for one in plan.measurements}
    assert {("kyber512/fo/gake-fsxy", "aarch64"), ("mceliece8192128-2019/fo", "aarch64")} <= planned
    judged_on = {plan.stand_ins.get(paper.target, paper.target) for paper in load_papers()}
    assert judged_on == {target for _, target in planned}


def test_stand_in_is_judged_and_named(private_copy, tmp_path):
    private_copy.plant("catalog/targets.toml", '["avx2", ', '["avx2", "imaginary", ')
    profile, run = tmp_path / "mine.toml", tmp_path / "run"
    profile.write_text(
        'targets = "avx2"\nstand_in_for = "avx2"\nbudget = 0.002\n'
        '[[bench]]\nvariants = ["kyber512/fo/fsxy", "kyber512/fo/fo-ake"]\noperations = "respond"'
    )
    private_copy.kembench("reproduce", profile, "--out", run)
    stand_in = json.loads((run / "run.json").read_text())["plan"]["stand_ins"]["avx2"]
    rows = read_csv(run / "claims.csv")
    (row,) = (one for one in rows if one["claim"] == "fo-ake-respond" and one["judged"] == "yes")
    assert row["target"] == stand_in != "avx2"
    assert row["measured"]
    assert "a machine that cannot run avx2" in row["reason"]
    assert "stands in" in (run / "setup.tex").read_text()


@pytest.fixture
def system(monkeypatch, tmp_path):
    """system(allowed, **files) stands for /sys, and for the cores that the process may use."""

    def describe(allowed, kinds=(), capacities=()):
        monkeypatch.setattr(cores, "SYSTEM", tmp_path)
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(allowed))
        files = {f"devices/system/cpu/cpu{n}/cpu_capacity": one for n, one in enumerate(capacities)}
        for name, perf_type, listed in kinds:
            files[f"bus/event_source/devices/{name}/type"] = perf_type
            files[f"bus/event_source/devices/{name}/cpus"] = listed
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n")

    return describe


INTEL = [("cpu_atom", 10, "4-7"), ("cpu_core", 4, "0-2,3")]


@pytest.mark.parametrize(
    ("allowed", "machine", "preferred"),
    [
        (range(8), {"kinds": INTEL}, 3),
        ([1, 6], {"kinds": INTEL}, 1),
        ([5, 6], {"kinds": INTEL}, None),
        (range(4), {"capacities": [400, 1024, 1024, 400]}, 2),
        (range(4), {}, None),
    ],
)
def test_fastest_kind_of_core_is_preferred(system, allowed, machine, preferred):
    system(allowed, **machine)
    assert cores.preferred_core() == preferred


def test_each_kind_of_core_has_its_own_counter(system):
    system(range(8), INTEL)
    assert [cores.kind_of(core).perf_type for core in (0, 3, 4, 7)] == [4, 4, 10, 10]


def test_later_target_takes_the_first_ones_counter_and_core(build):
    counted = Counter("emulated", "instructions", 0, 0)
    for core in os.sched_getaffinity(0):
        first = Counter("monotonic", "ns", 1, core)
        chosen = choose_counter(build("ref", "mac/gmac"), "auto", [counted, first])
        assert (chosen.name, chosen.cpu) == ("monotonic", core)
