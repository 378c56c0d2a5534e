"""Where a decapsulation's cost goes, and how far the whole is above the sum of its parts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kembench.analysis.exhibits import by_target, file_stem
from kembench.analysis.numbers import Number
from kembench.analysis.selector import COST, Subject
from kembench.analysis.source import Source
from kembench.report.table import INTERVAL_NOTE, Cell, Table

NOTE = (
    "Each step is timed by itself. Hashing holds G, the key derivation, the rejection key and any "
    "key check; re-encryption holds the comparison."
)


def _steps(whole: Subject) -> dict[str, list[str]] | None:
    """The components that make up each step. None for a construction that is not broken down."""
    primitive, _, construction = whole.variant.partition("/")
    hashing = ["g", "kdf", *["check"] * dict(whole.parameters).get("key_checks", 0)]
    if construction == "fo":
        hashing += ["h"] * primitive.startswith("kyber")
        mac, again = [], ["encrypt", "compare"]
    elif construction.startswith(("etm-", "plus-")):
        mac, again = ["mac"], []
    else:
        return None
    return {"Decryption": ["decrypt"], "Hashing": hashing, "MAC": mac, "Re-encryption": again}


def breakdown_tables(sources: Sequence[Source]) -> Iterator[Table]:
    for target, group in by_target(sources).items():
        wholes = (
            (source, subject)
            for source in group
            for subject in source.subjects
            if (subject.operation, subject.metric) == ("decaps", COST)
        )
        if rows := [row for source, whole in wholes if (row := _row(source, whole))]:
            title = f"Decapsulation by step ({target})"
            yield Table.of(
                file_stem("overview-breakdown", target), title, rows, INTERVAL_NOTE, NOTE
            )


def _row(source: Source, whole: Subject) -> dict[str, Cell] | None:
    steps = {
        step: [replace(whole, operation=f"part-{name}") for name in names]
        for step, names in (_steps(whole) or {}).items()
    }
    parts = [part for own in steps.values() for part in own]
    excess: Number | None = source.paired([whole], parts) if parts else None
    if excess is None:
        return None
    point = source.point(whole, None)
    return {
        "Variant": whole.variant,
        "Parameters": whole.setting,
        "Run": source.run,
        "Security": point.security or "n/a",
        **{step: source.paired(own) if own else "" for step, own in steps.items()},
        "Whole": point.value,
        "Unit": point.unit,
        "Above the sum": excess.as_change(),
        "Caveat": point.caveat_text,
    }
