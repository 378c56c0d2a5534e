"""Tries out what kembench needs from this machine."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile

from kembench.base.locations import cache_root
from kembench.base.machine import cpu_name, usable_cores
from kembench.base.programs import run_program
from kembench.build.toolchain import find_toolchain
from kembench.build.upstream import locate
from kembench.catalog.load import Catalog
from kembench.catalog.model import Target
from kembench.catalog.targets import why_unavailable
from kembench.errors import MachineError
from kembench.measure.trial import try_target

OPENSSL_PROBE = """
#include <openssl/core_names.h>
#include <openssl/opensslv.h>
OPENSSL_VERSION_TEXT
"""


@dataclass(frozen=True)
class Finding:
    subject: str
    status: str
    """ok, note (kembench works without it) or missing."""
    detail: str


def examine(catalog: Catalog) -> Iterator[Finding]:
    ref = catalog.target("ref")
    yield Finding("machine", "ok", f"{cpu_name()}, {usable_cores()} cores")
    if reason := why_unavailable(ref):
        yield Finding("target ref", "missing", reason)
        return
    yield _attempt("cache", _writable_cache, "set KEMBENCH_CACHE to a folder that you can write")
    yield _attempt("compiler", lambda: find_toolchain(ref).version, "install gcc and libc6-dev")
    yield _attempt("OpenSSL 3", partial(_openssl, ref), "install libssl-dev")
    for name in catalog.upstreams:
        fix = "install cargo (cargo-web on Debian 12); the first fetch needs the network"
        yield _attempt(name, partial(_upstream, catalog, name), fix)
    for target in catalog.targets.values():
        # kembench works without any target but `ref`, and without counting on a native one.
        yield _trial(catalog, f"target {target.name}", target, "auto", needed=target is ref)
    yield _trial(catalog, "--counter instructions", ref, "instructions", needed=False)
    yield from _noise()


def _attempt(subject: str, probe: Callable[[], str], fix: str) -> Finding:
    try:
        return Finding(subject, "ok", probe())
    except (MachineError, OSError) as error:
        return Finding(subject, "missing", f"{_in_brief(error)}\nfix: {fix}")


def _writable_cache() -> str:
    cache_root().mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=cache_root()).close()
    return str(cache_root())


def _openssl(target: Target) -> str:
    toolchain = find_toolchain(target)
    command = [*toolchain.command, *toolchain.flags, "-E", "-P", "-xc", "-"]
    found = run_program(command, doing="reading OpenSSL's headers", given=OPENSSL_PROBE)
    return found.strip().splitlines()[-1].strip('"')


def _upstream(catalog: Catalog, name: str) -> str:
    return locate(catalog, name).version


def _trial(catalog: Catalog, subject: str, target: Target, wanted: str, *, needed: bool) -> Finding:
    try:
        counter = try_target(catalog, target, wanted)
    except (MachineError, OSError) as error:
        return Finding(subject, "missing" if needed else "note", _in_brief(error))
    if counter.is_exact:
        return Finding(subject, "ok", f"{target.summary}; counts emulated instructions")
    detail = f"{target.summary}; measures {counter.unit} with the {counter.name} counter"
    if counter.name != "perf":
        detail += " (core cycles need hardware counters, and kernel.perf_event_paranoid <= 2)"
    return Finding(subject, "ok", detail)


def _in_brief(error: Exception) -> str:
    return " ".join(str(error).splitlines()[:2])


def _noise() -> Iterator[Finding]:
    governor = Path("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor")
    if os.access(governor, os.R_OK) and (name := governor.read_text().strip()) != "performance":
        detail = f"the governor is {name}: ratios hold, but absolute figures will drift"
        yield Finding("frequency", "note", detail)
    if (load := os.getloadavg()[0]) > usable_cores() / 2:
        yield Finding("load", "note", f"the load is {load:.1f}: expect wider intervals")
