"""A run folder survives interruptions, and never mixes or loses what it holds."""

import getpass
import re
import signal
import socket
import time

import pytest
from kembench.runs.folder import RunFolder
from kembench.stats.summary import Results, summary_csv
from support.paths import TESTS

BENCH = ("bench", "mac/gmac", "--target", "ref", "--set", "bytes=64", "--budget", "0.002")
STORED = TESTS / "fixtures" / "run-format-1"
THIRD = "samples/ref-0002.json.gz"


@pytest.fixture
def run(tmp_path):
    return tmp_path / "my run"


@pytest.fixture
def assert_resumes(run, contents, cost_rows):
    def check(kembench):
        kept = contents(run / "samples")
        assert sorted(kept) == [f"ref-000{number}.json.gz" for number in range(3)]
        assert not RunFolder(run).read_run().complete
        assert "resuming" in kembench(*BENCH, "--out", run).stderr
        now = contents(run / "samples")
        assert now.items() > kept.items()
        assert [int(row["processes"]) for row in cost_rows(run)] == [len(now)] * 2
        assert RunFolder(run).read_run().complete

    return check


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_interrupted_run_resumes(faulty_gmac, assert_resumes, run, sent, status):
    """The fourth process hangs, so the signal always finds the run unfinished."""
    stalling = faulty_gmac.using(PLANTED_FAULT="hang", PLANTED_AFTER=run / THIRD)
    # A shell starts background jobs with SIGINT ignored, and children would inherit that.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    with stalling.start(*BENCH, "--out", run) as process:
        signal.signal(signal.SIGINT, inherited)
        while not (run / THIRD).exists():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.02)
        second = faulty_gmac(*BENCH, "--out", run, exits=2)
        process.send_signal(sent)
        errors = process.communicate(timeout=60)[1]
    assert "another kembench is writing" in second.stderr
    assert process.returncode == status
    assert (f"repeat the command with --out '{run}'" in errors) == (sent == signal.SIGINT)
    assert_resumes(faulty_gmac)


def test_full_disk_leaves_the_samples_intact(kembench, shared_object, assert_resumes, run):
    full = kembench.using(LD_PRELOAD=shared_object("full_disk"), FULL_DISK_AFTER=run / THIRD)
    assert "No space left on device" in full(*BENCH, "--out", run, exits=3).stderr
    assert_resumes(kembench)


def test_resume_refuses_another_plan_and_other_binaries(kembench, faulty_gmac, contents, run):
    kembench(*BENCH, "--out", run)
    before = contents(run)
    assert "another plan" in kembench(*BENCH, "--seed", 2, "--out", run, exits=2).stderr
    assert "the binary mac-driver differs" in faulty_gmac(*BENCH, "--out", run, exits=2).stderr
    assert contents(run) == before


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("my run/thesis.tex", "mine", "holds something other than a kembench run"),
        ("my run", "a file", "holds something other than a kembench run"),
        ("my run/run.json", '{"mine": 1}', "is not a kembench run"),
        ("my run/run.json", '{"format": 99}', "upgrade kembench"),
    ],
)
def test_foreign_out_is_untouched(kembench, contents, tmp_path, run, name, text, message):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(text)
    assert message in kembench(*BENCH, "--out", run, exits=2).stderr
    assert contents(tmp_path) == {name: text.encode()}


def test_record_names_no_path_user_or_host(private_copy, run):
    """Flags and compiler messages are where paths get in."""
    private_copy.plant("impls/drivers/mac.c", "KB_PIECE(stack_driver);", "KB_PIECE(+);")
    flagged = private_copy.kembench.using(KEMBENCH_OWN_CFLAGS="-I/home/alice/include")
    flagged(*BENCH, "--out", run, exits=3)
    text = (run / "run.json").read_text()
    assert "-I.../include" in text
    assert ".../piece.h" in text
    assert re.findall(r"(?:[\s\"'=]|\\n)/\w+", text) == []
    words = set(re.findall(r"[\w.-]+", text))
    assert words & {"alice", "private", getpass.getuser(), socket.gethostname()} == set()


def test_stored_run_of_format_1_gives_its_summary():
    results = Results.read(RunFolder(STORED))
    stored = (STORED / "summary.csv").read_text().splitlines()
    found = summary_csv(results.rows).splitlines()
    assert len(stored) == 3
    assert found == stored
