"""What this computer is."""

import ctypes
import os
import platform
from functools import cache
from pathlib import Path

X86_FEATURE_BITS = {
    # CPUID leaf as glibc numbers them, register, bit.
    "pclmulqdq": (0, 2, 1),
    "popcnt": (0, 2, 23),
    "aes": (0, 2, 25),
    "bmi1": (1, 1, 3),
    "avx2": (1, 1, 5),
    "bmi2": (1, 1, 8),
}


@cache
def _cpu_info() -> dict[str, str]:
    try:
        first_core = Path("/proc/cpuinfo").read_text(errors="replace").split("\n\n")[0]
    except OSError:
        return {}
    pairs = (line.partition(":") for line in first_core.splitlines())
    return {key.strip(): value.strip() for key, _, value in pairs}


def cpu_features() -> set[str]:
    listed = set(_cpu_info().get("flags", _cpu_info().get("Features", "")).split())
    return listed - _unusable_x86_features()


@cache
def _unusable_x86_features() -> set[str]:
    """Asks the CPU itself, through glibc: under an emulator /proc describes the host."""
    try:
        leaf = getattr(ctypes.CDLL(None), "__x86_get_cpuid_feature_leaf")
    except AttributeError:
        return set()
    leaf.restype = ctypes.POINTER(ctypes.c_uint * 8)  # Four registers as reported, four as usable.
    return {
        name
        for name, (index, register, bit) in X86_FEATURE_BITS.items()
        if not leaf(index).contents[4 + register] >> bit & 1
    }


def cpu_name() -> str:
    """With the family and model, since clouds give many different chips one name."""
    info = _cpu_info()
    keys = ("cpu family", "model", "stepping", "CPU implementer", "CPU part")
    details = ", ".join(
        f"{key.lower().removeprefix('cpu ')} {info[key]}" for key in keys if key in info
    )
    name = info.get("model name", platform.machine())
    return f"{name} ({details})" if details else name


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1
