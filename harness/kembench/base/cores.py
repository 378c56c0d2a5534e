"""The kinds of core of a CPU that has several, such as Intel's P and E cores."""

import os
from dataclasses import dataclass
from pathlib import Path

SYSTEM = Path("/sys")
INTEL_PERFORMANCE_CORES = "cpu_core"


@dataclass(frozen=True)
class CoreKind:
    """Each kind has a hardware counter of its own, which stands still on the other kinds."""

    name: str
    perf_type: int
    cores: frozenset[int]


def core_kinds() -> list[CoreKind]:
    """Empty unless the kernel lists two or more."""
    kinds = [
        CoreKind(path.parent.name, int(path.with_name("type").read_text()), _cores_in(path))
        for path in sorted(SYSTEM.glob("bus/event_source/devices/*/cpus"))
    ]
    return kinds if len(kinds) > 1 else []


def kind_of(core: int) -> CoreKind | None:
    return next((kind for kind in core_kinds() if core in kind.cores), None)


def preferred_core() -> int | None:
    """A core of the fastest kind that this process may use. None if all of them are alike."""
    speeds = {core: _speed(core) for core in os.sched_getaffinity(0)}
    if len(set(speeds.values())) == 1:
        return None
    return max(speeds, key=lambda core: (speeds[core], core))


def _speed(core: int) -> tuple[bool, int]:
    kind = kind_of(core)
    capacity = SYSTEM / f"devices/system/cpu/cpu{core}/cpu_capacity"
    is_performance_core = kind is not None and kind.name == INTEL_PERFORMANCE_CORES
    return is_performance_core, int(capacity.read_text()) if capacity.exists() else 0


def _cores_in(path: Path) -> frozenset[int]:
    """From a list such as `0-3,8`."""
    cores: set[int] = set()
    for span in filter(None, path.read_text().strip().split(",")):
        first, _, last = span.partition("-")
        cores.update(range(int(first), int(last or first) + 1))
    return frozenset(cores)
