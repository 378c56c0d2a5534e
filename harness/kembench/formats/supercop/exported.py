"""SUPERCOP's `data` lines: for each KEM and process, what one run of its `measure` prints."""

import re
from collections import defaultdict
from collections.abc import Iterator

from kembench.base.progress import notice
from kembench.base.quantities import counted
from kembench.errors import InputError
from kembench.formats.supercop.blocks import encode_samples
from kembench.runs.plan import Measurement
from kembench.runs.supercop_names import (
    ABIS,
    OPERATIONS,
    SIZES,
    implementation_name,
    primitive_name,
)
from kembench.stats.summary import Results

FORMAT_VERSION = "20260330"
"""The release of SUPERCOP whose format this is."""
HOST = "kembench"

_KEYS = {ours: theirs for theirs, ours in OPERATIONS.items()}


def as_supercop(results: Results) -> str:
    measured = [
        one for one in results.run.plan.measurements if not one.twin and results.cost([one])
    ]
    groups: dict[tuple[str, str, str], list[Measurement]] = defaultdict(list)
    for one in measured:
        if (
            results.run.variants[one.variant].kind == "kem"
            and one.operation in _KEYS
            and results.pool.tallies[one.id].unit in ("cycles", "ticks")
        ):
            groups[one.variant, one.target, one.setting].append(one)
    scope = "only keygen, encaps and decaps of KEMs, in cycles or ticks"
    if not groups:
        raise InputError(f"this run has nothing for SUPERCOP's format, which holds {scope}")
    if left_out := len(measured) - sum(map(len, groups.values())):
        notice(f"left out {counted(left_out, 'measurement')}: SUPERCOP's format holds {scope}")
    return "".join(line for group in groups.values() for line in _lines(results, group))


def _lines(results: Results, group: list[Measurement]) -> Iterator[str]:
    run, first = results.run, group[0]
    place = run.environment_of(first)
    if place is None:
        raise InputError(f"run.json is damaged: it has no environment for {first.target}")
    primitive, sizes = primitive_name(first.variant), run.variants[first.variant].sizes
    abi = ABIS.get(place.machine.architecture, place.machine.architecture)
    origin = (FORMAT_VERSION, HOST, abi, run.created[:10].replace("-", ""), "crypto_kem", primitive)
    imported = place.backends.get(first.variant) if run.imported else None
    own = implementation_name(first.target, first.parameters, first.build)
    implementation = _word(imported or own)
    compiler = run.plan.builds.get(first.build or "", ["cc"])[0]
    headers = [
        f"implementation crypto_kem/{primitive}/{implementation} -",
        *(f"{theirs} {sizes[ours]}" for theirs, ours in SIZES.items() if ours in sizes),
        f"cpuid {_word(place.machine.cpu)}",
        f"cpucycles_implementation {_word(f'{abi}-{place.counter}')}",
        f"compiler {_word(' '.join([compiler, *place.flags]))} {_word(place.compiler)}",
    ]
    processes: dict[int, list[str]] = defaultdict(list)
    for one in sorted(group, key=lambda one: list(_KEYS).index(one.operation)):
        for number, costs in results.pool.samples_by_process(one.id).items():
            encoded = encode_samples([round(cost) for cost in costs])
            processes[number].append(f"{_KEYS[one.operation]} - {encoded}")
    for _, samples in sorted(processes.items()):
        for text in (*headers, *samples):
            yield f"{' '.join(map(_word, origin))} {text}\n"


def _word(text: str) -> str:
    return re.sub(r"\s|^#", "_", text) or "-"
