"""Lets a profiler see the symbols of pieces, which a timed worker loads from nameless copies."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from kembench.base.atomic import write_atomically
from kembench.base.digests import file_digest
from kembench.base.progress import notice
from kembench.build.variants import Binary
from kembench.errors import InputError

SWITCH = "KEMBENCH_IN_PLACE"
SET_BY_PERF = "PERF_BUILDID_DIR"


def loads_in_place() -> bool:
    choice = os.environ.get(SWITCH, "")
    if choice not in ("", "0", "1"):
        raise InputError(f"{SWITCH} must be 0 or 1, not {choice!r:.40}")
    if choice == "1":
        _announce(f"{SWITCH} is set")
    elif choice == "" and SET_BY_PERF in os.environ:
        _announce("kembench runs under perf")
    else:
        return False
    return True


@cache
def _announce(reason: str) -> None:
    notice(
        f"{reason}, so pieces are loaded from their files; their layout in memory is not "
        "randomised, and intervals may be too narrow"
    )


def copy_on_disk(binary: Binary, copy: int) -> Path:
    """The dynamic linker loads a file only once, so each further copy needs a file of its own."""
    path = binary.path.with_name(f"copy{copy}-{binary.path.name}")
    with suppress(OSError):
        if file_digest(path) == binary.digest:
            return path
    write_atomically(path, binary.path.read_bytes())
    return path
