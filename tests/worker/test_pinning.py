"""Workers that run side by side must not end up pinned to one core."""

import os
from pathlib import Path

import pytest
from kembench.worker.session import Worker


@pytest.mark.parametrize("is_timed", [True, False])
def test_only_a_timed_worker_is_pinned(build, is_timed):
    with Worker(build("ref", "portable/poly1305")) as worker:
        worker.ask("settle", {"counter": "monotonic"} | ({} if is_timed else {"untimed": 1}))
        threads = Path(f"/proc/{worker._process._process.pid}/task").iterdir()
        cores = min(len(os.sched_getaffinity(int(one.name))) for one in threads)
    assert cores == (1 if is_timed else len(os.sched_getaffinity(0)))
