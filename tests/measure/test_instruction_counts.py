"""Counts of emulated instructions are exact, repeat, and say what they are."""

import gzip
import json
import os
import platform
import shutil
import signal
import subprocess

import pytest
from kembench.measure.counters import EMULATED, settle
from kembench.worker.session import Worker
from support.paths import TESTS

TURN = 1002
"""Instructions in one turn of c/planted_loop.h."""
LOOPING = "portable/poly1305"
COUNTING = ("--counter", "instructions")


@pytest.fixture(scope="module")
def looping_catalog(new_private_copy):
    """Timing a MAC runs the planted loop instead, as often as the setting `turns` says."""
    copy, driver = new_private_copy("looping"), "impls/drivers/mac.c"
    shutil.copy(TESTS / "c" / "planted_loop.h", copy.root / "impls" / "drivers")
    copy.plant(driver, "#include <stdlib.h>", '#include <stdlib.h>\n#include "planted_loop.h"')
    choosing = "    const uint8_t *key = self->keys["
    copy.plant(driver, choosing, f"    planted_loop();\n    return 0;\n{choosing}")
    turns = 'planted_turns = kb_field_number(stack->settings, "turns", 1);'
    copy.plant(driver, "    stack->driver = ", f"    {turns}\n    stack->driver = ")
    return copy.catalog()


def test_planted_loop_is_counted_exactly(build, looping_catalog, any_target):
    built = build(any_target, LOOPING, catalog=looping_catalog, counter="instructions")
    with Worker(built) as worker:
        settle(worker, EMULATED)

        def count(turns):
            opened = worker.open(built.variants[LOOPING], {"bytes": 0, "turns": turns})
            slot, _ = opened.open_case("tag", seed=1)
            sizes = {"warm": 0, "samples": 1, "repeats": 1}
            *_, instructions = worker.ask("batch", {"case": slot, "seed": 1, **sizes}).costs
            return instructions

        # Loading the number of turns is all that is left once the empty call is taken off.
        entry = count(1) - TURN
        assert 0 <= entry <= 4
        for turns in (2, 12345, 2**32 // TURN + 1000, 3):
            assert count(turns) == entry + turns * TURN


def test_counts_need_no_qemu_user_and_ignore_valgrinds_settings(kembench, target, tmp_path):
    for name in ("qemu-x86_64", "qemu-aarch64"):
        (tmp_path / name).symlink_to(shutil.which("false"))
    hostile = kembench.using(
        PATH=f"{tmp_path}:{os.environ['PATH']}", VALGRIND_OPTS="--collect-atstart=no"
    )
    command = ("bench", "mac/gmac", "--set", "bytes=64", "--target", target, *COUNTING)
    kembench(*command, "--out", tmp_path / "plain")
    hostile(*command, "--out", tmp_path / "hostile")
    assert samples(tmp_path / "plain") == samples(tmp_path / "hostile") != {}


def test_emulator_runs_threads_and_reports_crashes(build, require_target, tmp_path):
    emulator = build(require_target("aarch64"), "mac/gmac", counter="instructions").emulator
    compiler = "cc" if platform.machine() == "aarch64" else "aarch64-linux-gnu-gcc"
    program = tmp_path / "guest"
    subprocess.run([compiler, TESTS / "c" / "guest.c", "-pthread", "-o", program], check=True)

    def run(action):
        command = [*emulator.command, program]
        return subprocess.run(command, input=action, capture_output=True, text=True, timeout=60)

    assert run("t").stdout == "3000\n"
    assert run("n").returncode == -signal.SIGSEGV
    assert run("w").returncode == -signal.SIGSEGV
    assert run("i").returncode == -signal.SIGILL
    assert run("a").returncode == -signal.SIGABRT


def samples(run):
    return {
        (path.name, name): series["values"]
        for path in run.glob("samples/*")
        for name, series in json.loads(gzip.decompress(path.read_bytes()))["series"].items()
    }


def test_one_seed_gives_the_same_counts(kembench, cost_rows, any_target, tmp_path):
    """Encapsulation samples by rejection, so its count depends on the seed."""
    command = ("bench", "ml-kem-512/etm-gmac", "--op", "encaps", "--target", any_target, *COUNTING)
    first, second = tmp_path / "first", tmp_path / "second run"
    table = kembench(*command, "--seed", 7, "--out", first).stdout
    kembench.using(PADDING="x" * 333)(*command, "--seed", 7, "--out", second)
    assert samples(first) == samples(second)
    assert len({value for values in samples(first).values() for value in values}) > 2

    assert "emulated instructions" in table
    columns = ("counter", "unit", "processes", "samples")
    found = [[row[name] for name in columns] for row in cost_rows(first)]
    assert found == [["emulated", "instructions", "3", "72"]] * 2


def test_round_trips_are_skipped_with_the_reason(kembench, cost_rows, require_target, tmp_path):
    options = ("--target", require_target("aarch64"), *COUNTING, "--out", tmp_path)
    errors = kembench("bench", "kyber512/fo/ke", "kyber512/fo/commit", *options).stderr
    reason = "round trips over TCP are not timed under emulation"
    assert f"skipped kyber512/fo/ke on aarch64: {reason}" in errors
    assert reason in (tmp_path / "run.json").read_text()
    assert [(row["operation"], row["unit"]) for row in cost_rows(tmp_path)] == [
        ("commit", "instructions"),
        ("check", "instructions"),
    ]


def test_emulated_target_refuses_a_clock(kembench, require_target):
    options = ("--target", require_target("cortex-m4"), "--counter", "monotonic")
    errors = kembench("bench", "mac/gmac", *options, exits=2).stderr
    assert "cortex-m4 is emulated here, so it counts instructions, not monotonic" in errors
