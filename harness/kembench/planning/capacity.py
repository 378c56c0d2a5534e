"""Refuses a group that is too large, before anything is built."""

from collections.abc import Mapping
from typing import Any

from kembench.base.memory import available_memory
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
