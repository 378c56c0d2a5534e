"""Under a profiler, a timed worker loads its pieces from files, whose symbols can be read."""

from pathlib import Path

import pytest
from kembench.measure.counters import settle
from kembench.worker.session import Worker

MAC = "portable/poly1305"


def mapped_files(built):
    """Those of a worker that has opened a variant and its twin."""
    with Worker(built) as worker:
        settle(worker, "monotonic")
        for copy in (0, 1):
            worker.open(built.variants[MAC], {"bytes": 64}, copy)
        maps = Path(f"/proc/{worker._process._process.pid}/maps").read_text().splitlines()
    return {Path(line.split(maxsplit=5)[-1]) for line in maps if " r-xp " in line}


@pytest.mark.parametrize(
    ("environment", "files_per_piece"),
    [
        ({}, 0),
        ({"PERF_BUILDID_DIR": "anywhere"}, 2),
        ({"KEMBENCH_IN_PLACE": "1"}, 2),
        ({"PERF_BUILDID_DIR": "anywhere", "KEMBENCH_IN_PLACE": "0"}, 0),
    ],
)
def test_a_variant_and_its_twin_have_files(build, monkeypatch, environment, files_per_piece):
    built = build("ref", MAC)
    for name in ("PERF_BUILDID_DIR", "KEMBENCH_IN_PLACE"):
        monkeypatch.delenv(name, raising=False)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    files = [path for path in mapped_files(built) if path.is_file()]
    for binary in built.variants[MAC].binaries:
        content = binary.path.read_bytes()
        assert sum(path.read_bytes() == content for path in files) == files_per_piece


def test_the_user_is_told_once(kembench, tmp_path):
    command = ("bench", MAC, "--set", "bytes=64", "--budget", 0.01, "--out", tmp_path / "run")
    errors = kembench.using(KEMBENCH_IN_PLACE="yes")(*command, exits=2).stderr
    assert "KEMBENCH_IN_PLACE must be 0 or 1, not 'yes'" in errors
    errors = kembench.using(KEMBENCH_IN_PLACE="1")(*command).stderr
    assert errors.count("their layout in memory is not randomised") == 1
