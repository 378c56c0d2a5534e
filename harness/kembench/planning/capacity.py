"""Refuses a group that is too large, before anything is built."""

import resource
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kembench.catalog.model import Variant
from kembench.errors import InputError, MachineError

WORKER_BYTES = 100 << 20
BOOKKEEPING_BYTES = 768
PREPARED_KEY_BYTES = 11_000
TRANSCRIPT_COPIES = 8
"""A transcript passes through the pipe, bytes, hex and JSON."""


def check_group_size(
    variant: Variant, values: Mapping[str, Any], *, transcript: bool = False
) -> None:
    """`values` are those of its parameters, as the user gave them."""
    scaling = variant.kind.scaling
    if scaling is None or type(parties := values.get(scaling.size)) is not int:
        return
    limit = next(one.high for one in variant.parameters if one.name == scaling.size)
    each = sum(variant.sizes[name] for name in ("pk", "sk", "ct")) + BOOKKEEPING_BYTES
    if transcript:
        each *= TRANSCRIPT_COPIES
    if scaling.uses_method(values) and variant.method_operations:
        each += PREPARED_KEY_BYTES
    need = WORKER_BYTES + min(parties, 10**18) * each
    problem = f"{variant.name} with {parties:,} {scaling.size} would need {need // 10**6:,} MB"
    if parties > limit:
        raise InputError(f"{problem}, and {scaling.size} is limited to {limit:,}")
    if need > (available := available_memory()):
        raise MachineError(f"{problem}, and this machine has {available // 10**6:,} MB to give")


def available_memory() -> int:
    """The least of the free memory, the container's limit and the process's."""
    limits = [resource.getrlimit(resource.RLIMIT_AS)[0]]
    for path, label, scale in (
        ("/proc/meminfo", "MemAvailable:", 1024),
        ("/sys/fs/cgroup/memory.max", "", 1),
        ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "", 1),
    ):
        try:
            text = Path(path).read_text()
            limits.append(int(text[text.index(label) + len(label) :].split()[0]) * scale)
        except (OSError, ValueError):
            continue  # No such limit here.
    return min((limit for limit in limits if limit > 0), default=2**63)
