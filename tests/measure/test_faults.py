"""Workers and counters that go wrong during timing."""

import pytest

TINY = ("--target", "ref", "--set", "bytes=64", "--budget", "0.002")


@pytest.mark.parametrize(
    ("fault", "exits", "message"),
    [
        ("crash", 3, "the worker crashed (Aborted)"),
        ("hang", 3, "the worker hung: no answer in 3"),
        ("nonsense", 3, "the worker printed nonsense: 'gibberish'"),
        ("wrong", 1, "wrong answer"),
    ],
)
def test_fault_is_blamed_on_its_variant(faulty_gmac, cost_rows, tmp_path, fault, exits, message):
    """It strikes in the third process, where batches of all variants are queued together."""
    faulty = faulty_gmac.using(
        PLANTED_FAULT=fault, PLANTED_AFTER=tmp_path / "samples/ref-0001.json.gz"
    )
    if fault == "hang":
        faulty = faulty.using(KEMBENCH_TIMEOUT=3)
    variants = ("mac/gmac", "mac/poly1305", "--baseline", "mac/cmac")
    errors = faulty("bench", *variants, *TINY, "--out", tmp_path, exits=exits).stderr
    assert f"error: mac/gmac on ref: during tag, {message}" in errors
    rows = {row["variant"]: row for row in cost_rows(tmp_path)}
    failed = rows.pop("mac/gmac")
    assert (failed["estimate"], failed["ratio"], failed["samples"]) == ("", "", "")
    assert message in failed["note"]
    assert [int(row["processes"]) >= 10 for row in rows.values()] == [True, True]
    assert float(rows["mac/poly1305"]["ratio"]) > 0


def test_wrong_answer_is_not_forgotten_on_resume(faulty_gmac, cost_rows, tmp_path):
    """The same binary once computed a wrong answer, so its earlier samples must stay unused."""
    command = ("bench", "mac/gmac", "--baseline", "mac/cmac", *TINY, "--out", tmp_path)
    after = tmp_path / "samples/ref-0001.json.gz"
    faulty_gmac.using(PLANTED_FAULT="wrong", PLANTED_AFTER=after)(*command, exits=1)
    assert "mac/gmac on ref: during tag, wrong answer" in faulty_gmac(*command, exits=1).stderr
    assert [bool(row["estimate"]) for row in cost_rows(tmp_path)] == [True, False]


@pytest.fixture(scope="module")
def fake_perf(kembench, build, shared_object):
    build("ref", "mac/gmac")
    return kembench.using(LD_PRELOAD=shared_object("fake_perf"))


def test_perf_counter_gives_cycles_per_call(fake_perf, cost_rows, tmp_path):
    """A sample costs one step of 1000, which is also the grain, so it holds 100 calls."""
    fake_perf("bench", "mac/gmac", *TINY, "--out", tmp_path)
    row = cost_rows(tmp_path)[1]
    columns = ("counter", "unit", "estimate", "mean", "ratio")
    assert [row[name] for name in columns] == ["perf", "cycles", "10", "10", "1"]


def test_counter_that_never_advances_is_passed_over(fake_perf, cost_rows, tmp_path):
    stuck = fake_perf.using(FAKE_PERF_READS=0, FAKE_PERF_STEP=0)
    stuck("bench", "mac/gmac", *TINY, "--out", tmp_path)
    assert cost_rows(tmp_path)[1]["unit"] in ("ticks", "ns")
    errors = stuck("bench", "mac/gmac", *TINY, "--counter", "perf", exits=3).stderr
    assert "cannot measure with the counter perf" in errors


@pytest.mark.parametrize(("step", "message"), [(0, "perf is stuck"), (-1, "ran backward")])
def test_counter_that_breaks_gives_no_figures(fake_perf, cost_rows, tmp_path, step, message):
    breaking = fake_perf.using(FAKE_PERF_READS=70, FAKE_PERF_STEP=step)
    errors = breaking("bench", "mac/gmac", *TINY, "--out", tmp_path, exits=3).stderr
    assert f"error: the counter {message}" in errors
    assert [row["estimate"] for row in cost_rows(tmp_path)] == ["", ""]
