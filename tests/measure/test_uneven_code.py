"""KEMs that remember inputs, are slow on some, sleep, or lose their core."""

import gzip
import json

import pytest
from kembench.build.outside.catalog import load_catalog
from kembench.catalog.additions import Additions, Implementation
from kembench.measure.counters import settle
from kembench.worker.session import Worker

DECAPS = ("--op", "decaps", "--target", "ref")
COUNTING = ("--counter", "instructions")
WORK = "for (volatile int turn = 0; turn < {}; turn++) {{}}\n"
REMEMBERS = """
static uint8_t seen[{entries}][32];
static unsigned oldest;
int known = 0;
for (int i = 0; i < {entries}; i++) known |= !memcmp(seen[i], ct, 32);
if (!known) {{ memcpy(seen[oldest++ % {entries}], ct, 32); {work} }}
"""
"""It saves the work if it has seen the ciphertext."""


def remembering(entries):
    return REMEMBERS.format(entries=entries, work=WORK.format(100_000))


@pytest.fixture
def bench(kembench, toy_kem, cost_rows, tmp_path):
    """bench(planted, *options) gives the row of decapsulation, and what was printed beside."""

    def run(planted, *options):
        own = f"toy={toy_kem(tmp_path / 'toy', planted)}"
        done = kembench(
            "bench", "--impl", own, "ext/toy", *DECAPS, *options, "--out", tmp_path / "run"
        )
        (row,) = cost_rows(tmp_path / "run")
        return row, done.stderr

    return run


@pytest.fixture
def batch(build, toy_kem, tmp_path):
    """batch(planted, counter, **fields) gives the answer to one batch of decapsulations."""

    def run(planted, counter, **fields):
        own = {"toy": Implementation(toy_kem(tmp_path / "toy", planted))}
        catalog = load_catalog(Additions(implementations=own))
        emulated = "instructions" if counter == "emulated" else "auto"
        built = build("ref", "ext/toy", catalog=catalog, counter=emulated)
        with Worker(built) as worker:
            settle(worker, counter)
            slot, _ = worker.open(built.variants["ext/toy"], {}).open_case("decaps", seed=1)
            return worker.ask("batch", {"case": slot, **fields}).costs

    return run


@pytest.mark.parametrize("repeats", [1, 2, 40])
def test_no_call_has_the_input_of_the_one_before(batch, repeats):
    costs = batch(remembering(1), "emulated", samples=64 // repeats, repeats=repeats)[2:]
    assert min(costs) / repeats > 400_000
    assert max(costs) / min(costs) < 1.01


def test_remembering_the_last_input_needs_no_note(bench):
    row, _ = bench(remembering(1), *COUNTING)
    assert float(row["estimate"]) > 400_000
    assert "repeated input" not in row["note"]


def test_a_larger_cache_is_noted(bench):
    row, printed = bench(remembering(64), *COUNTING)
    assert "the cost depends on repeated input" in row["note"]
    assert "the cost depends on repeated input" in printed.partition("ext/toy decaps on ref:")[2]


def test_uneven_counts_get_a_mean_and_more_processes(bench):
    row, printed = bench(f"if (ct[0] < 64) {WORK.format(100_000)}", *COUNTING)
    assert row["processes"] == "10"
    assert float(row["estimate"]) == pytest.approx(float(row["mean"]))
    assert "a mean, as the count differs from call to call" in printed


def test_a_mean_far_from_the_median_is_noted(bench):
    _, printed = bench(f"if (ct[0] < 64) {WORK.format(3_000_000)}", "--budget", "1")
    assert "the estimate is a median, and the mean is" in printed


def test_a_config_says_that_an_operation_retries(kembench, toy_kem, cost_rows, tmp_path):
    toy_kem(tmp_path / "toy")
    config = tmp_path / "own.toml"
    config.write_text('[impl.toy]\nfolder = "toy"\nretrying = ["encaps"]\n')
    options = ("--target", "ref", "--budget", "0.001", "--out", tmp_path / "run")
    kembench("bench", "ext/toy", "--config", config, *options)
    rows = cost_rows(tmp_path / "run")
    (row,) = (one for one in rows if "a mean, as the operation retries" in one["note"])
    assert row["operation"] == "encaps"
    assert float(row["estimate"]) == pytest.approx(float(row["mean"]))


def test_the_shorter_of_a_pair_gets_stretches(kembench, toy_kem, tmp_path):
    short, long = toy_kem(tmp_path / "short"), toy_kem(tmp_path / "long", WORK.format(10**7))
    own = ("--impl", f"short={short}", "--impl", f"long={long}", "--baseline", "ext/short")
    kembench("bench", "ext/long", *own, *DECAPS, "--budget", "0.01", "--out", tmp_path / "run")
    stored = (tmp_path / "run" / "samples" / "ref-0003.json.gz").read_bytes()
    series = json.loads(gzip.decompress(stored))["series"]
    if series["ext/short|ref|decaps|"]["unit"] == "cycles":
        pytest.skip("hardware counters leave out the noise that stretches even out")
    (stretch,) = series["ext/short|ref|decaps|"]["stretches"]
    assert stretch["rounds"] == series["ext/long|ref|decaps|"]["rounds"]
    assert "stretches" not in series["ext/long|ref|decaps|"]


def test_time_without_the_core_is_taken_out(batch, shared_object, monkeypatch):
    monkeypatch.setenv("LD_PRELOAD", str(shared_object("fake_clock")))
    elapsed, lost, cost = batch(WORK.format(10**7), "monotonic", watch="region")
    assert lost >= 0.49 * elapsed
    assert cost <= 0.51 * elapsed


def test_a_short_batch_that_lost_its_core_is_taken_again(batch, shared_object, monkeypatch):
    monkeypatch.setenv("LD_PRELOAD", str(shared_object("fake_clock")))
    elapsed, lost, cost = batch(WORK.format(10**6), "monotonic", watch="batch")
    assert lost > 0.5 * elapsed
    assert cost < elapsed


def test_a_sleep_is_part_of_the_cost(batch):
    _, lost, cost = batch(
        "extern int usleep(unsigned); usleep(20000);", "monotonic", watch="region"
    )
    assert cost >= 20_000_000 > lost
