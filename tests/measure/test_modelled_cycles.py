"""The counter `modelled` through the commands. tests/impls/test_timing_model.py has its rules."""

import json

import pytest
from kembench.measure.run import measure
from kembench.planning.shards import shard_of
from kembench.profiles.config import plan_profile
from kembench.profiles.repeat import plan_again
from kembench.report.set_up import describe_set_up
from kembench.runs.folder import RunFolder
from kembench.runs.merge import merge_shards
from kembench.stats.origins import Origins
from kembench.stats.summary import Results

MODELLED = ("--target", "cortex-m4", "--counter", "modelled")
TAG = ("mac/poly1305", "--set", "bytes=64")
MIXED = """
targets = ["ref", "cortex-m4"]
modelled = "{modelled}"
budget = 0.002

[[bench]]
variants = ["mac/poly1305"]
set = {{ bytes = [64] }}

[[bench]]
variants = ["mac/kmac256"]
set = {{ bytes = [64] }}
"""


@pytest.fixture(scope="module", autouse=True)
def _board(require_target):
    require_target("cortex-m4")


@pytest.fixture(scope="module")
def run(kembench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("modelled") / "run"
    assert "modelled cycles" in kembench("bench", *TAG, *MODELLED, "--out", folder).stdout
    return folder


def config(folder, modelled="cortex-m4"):
    path = folder / "mixed.toml"
    path.write_text(MIXED.format(modelled=modelled))
    return path


def test_a_repeated_run_has_the_same_cycles(kembench, catalog, run, cost_rows, tmp_path):
    measure(catalog, plan_again(catalog, RunFolder(run).read_run()), RunFolder(tmp_path))
    (row,) = cost_rows(run)
    assert (row["unit"], row["counter"]) == ("modelled-cycles", "modelled")
    assert cost_rows(tmp_path) == [row]
    assert "| modelled cycles | passed |" in kembench("compare", run, tmp_path).stdout


def test_cycles_are_more_than_instructions_and_not_compared(kembench, run, cost_rows, tmp_path):
    kembench("bench", *TAG, "--target", "cortex-m4", "--out", tmp_path)
    (counted,), (modelled,) = cost_rows(tmp_path), cost_rows(run)
    assert counted["unit"] == "instructions"
    assert 1.1 < float(modelled["estimate"]) / float(counted["estimate"]) < 2
    errors = kembench("compare", tmp_path, run, exits=2).stderr
    assert "the unit differs: instructions against modelled-cycles" in errors


def test_profile_adds_up_to_the_cycles_of_bench(kembench, run, cost_rows):
    done = kembench("profile", *TAG, "--op", "tag", *MODELLED, "--json")
    entries = json.loads(done.stdout)
    assert {one["unit"] for one in entries} == {"modelled-cycles"}
    assert "modelled cycles" in done.stderr
    empty_call = 1 + 3  # MOVS and BX, which `bench` takes off.
    total = sum(one["cost"] for one in entries)
    assert total == pytest.approx(float(cost_rows(run)[0]["mean"]) + empty_call, abs=1)


@pytest.mark.parametrize(
    ("name", "label"),
    [("csv", "modelled-cycles"), ("json", "modelled-cycles"), ("bencher", "cost-modelled-cycles")],
)
def test_exports_name_the_unit(kembench, run, name, label):
    assert label in kembench("export", run, "--format", name).stdout


def test_supercop_format_refuses_them_as_cycles(kembench, run):
    assert "nothing for SUPERCOP" in kembench("export", run, "--format", "supercop", exits=2).stderr


def test_config_mixes_counters_through_shards(catalog, tmp_path):
    plan = plan_profile(catalog, config(tmp_path))
    *shards, merged = (RunFolder(tmp_path / name) for name in ("1", "2", "merged"))
    for number, shard in enumerate(shards, 1):
        measure(catalog, shard_of(catalog, plan, number, 2), shard)
    merge_shards(shards, merged)
    results = Results.read(merged)
    label = Origins(results.run).unit
    costs = [row for row in results.rows if row.metric == "cost"]
    modelled = {(row.target, label(row) == "modelled cycles") for row in costs}
    assert modelled == {("ref", False), ("cortex-m4", True)}
    assert "were not measured on a board" in describe_set_up(results)
    assert plan_again(catalog, results.run).sampling.counter_of("cortex-m4") == "modelled"


@pytest.mark.parametrize(
    "arguments",
    [
        ("bench", *TAG, "--target", "ref"),
        ("bench", *TAG, "--target", "cortex-m4", "--target", "ref"),
        ("profile", *TAG, "--op", "tag", "--target", "ref"),
    ],
)
def test_target_without_a_model_is_refused(kembench, arguments):
    errors = kembench(*arguments, "--counter", "modelled", exits=2).stderr
    assert "ref has no timing model" in errors


def test_config_names_a_target_without_a_model(kembench, tmp_path):
    errors = kembench("reproduce", config(tmp_path, "aarch64"), exits=2).stderr
    assert "mixed.toml: modelled: aarch64 has no timing model" in errors


def test_unknown_instruction_fails_the_variant(private_copy, cost_rows, tmp_path):
    call = "    KB_MAC(tag, key"
    private_copy.plant("impls/mac/one_time.c", call, f'    __asm__ volatile("yield");\n{call}')
    done = private_copy.kembench("bench", *TAG, *MODELLED, "--out", tmp_path / "run", exits=3)
    assert "mac/poly1305 on cortex-m4" in done.stderr
    assert "the timing model does not know the instruction 0xbf10 at address 0x" in done.stderr
    assert [row["estimate"] for row in cost_rows(tmp_path / "run")] == [""]


def test_signed_message_can_have_the_length_of_pqm4s(kembench, cost_rows, tmp_path):
    lengths = ("--set", "message_bytes=59,1088")
    kembench("bench", "sig/ml-dsa-44", "--op", "verify", *lengths, *MODELLED, "--out", tmp_path)
    costs = {row["parameters"]: float(row["estimate"]) for row in cost_rows(tmp_path)}
    permutations = 8  # More of SHAKE256, at about 10,000 cycles.
    assert 8000 < (costs[""] - costs["message_bytes=59"]) / permutations < 16_000
