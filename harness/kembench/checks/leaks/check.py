"""Builds variants for the constant-time check, and judges what it finds."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from kembench.base.progress import progress_bar
from kembench.build.toolchain import find_toolchain
from kembench.build.variants import Build, build_variants
from kembench.catalog.load import Catalog
from kembench.catalog.model import Target, Variant
from kembench.checks.answers.variants import parameters_to_check
from kembench.checks.leaks.divisions import divisions_in
from kembench.checks.leaks.memcheck import Observation, watch
from kembench.errors import KembenchError, MachineError
from kembench.runs.model import LeakCheck, LeakFinding, without_paths

CHECK_FLAGS = (
    "-DKB_CHECK_LEAKS",
    "-DOQS_ENABLE_TEST_CONSTANT_TIME",
    "-gdwarf-4",
    "-Wl,--section-start=.text=0x400000",
)
"""They turn on declassification and line numbers, and change no optimisation. The last moves the
code away from address 0, where the line numbers of discarded functions would overlap it."""

HARNESS = re.compile(r".*/impls/(drivers|worker|support)/[^/]*")
"""Code that sets up and compares, and is not under test."""


def check_leaks(
    catalog: Catalog,
    target: Target,
    variants: Sequence[Variant],
    cc: Sequence[str] = (),
    cflags: Sequence[str] = (),
) -> list[LeakCheck]:
    if not target.is_native:
        reason = "Valgrind checks only native code, and this target is emulated here"
        return [unchecked(variant.name, target, reason) for variant in variants]
    if not shutil.which("valgrind"):
        raise MachineError("the constant-time check needs valgrind (package valgrind)")
    toolchain = find_toolchain(target, cc, (*cflags, *CHECK_FLAGS))
    probed = [_with_probe(catalog, variant) for variant in variants]
    build = build_variants(catalog, target, probed, toolchain=toolchain)
    checks = []
    with progress_bar(f"checking constant time on {target.name}", len(variants)) as step:
        for variant in variants:
            try:
                checks.append(_check(build, variant.name))
            except KembenchError as error:
                checks.append(unchecked(variant.name, target, str(error)))
            step()
    return checks


def _with_probe(catalog: Catalog, variant: Variant) -> Variant:
    """The probe goes on top of the scheme, below any protocol and the driver."""
    place = len(catalog.variants[variant.needs[0] if variant.needs else variant.name].pieces) - 1
    pieces = (*variant.pieces[:place], "leak-probe", *variant.pieces[place:])
    return replace(variant, pieces=pieces, needs=())


def unchecked(name: str, target: Target, reason: str) -> LeakCheck:
    return LeakCheck(
        variant=name, target=target.name, outcome="not checked", reason=without_paths(reason)
    )


def _check(build: Build, name: str) -> LeakCheck:
    if name in build.failures:
        raise MachineError(build.failures[name])
    built = build.variants[name]
    observations, listed = watch(build, built, parameters_to_check(built.variant))
    observations += [one for binary in built.binaries for one in divisions_in(binary.path)]
    findings = list(dict.fromkeys(_findings(build.catalog, built.variant, observations)))
    findings += [LeakFinding(kind="on liboqs's lists", known=reason) for reason in listed]
    leaking = any(finding.known is None for finding in findings)
    return LeakCheck(
        variant=name,
        target=build.target.name,
        outcome="leak" if leaking else "known upstream finding" if findings else "clean",
        findings=findings,
    )


def _findings(
    catalog: Catalog, variant: Variant, observations: Sequence[Observation]
) -> Iterator[LeakFinding]:
    outside = catalog.implementation_of(variant)
    for observation in observations:
        if not observation.frames:
            yield LeakFinding(kind=observation.kind)
            continue
        top = observation.frames[0]
        if HARNESS.fullmatch(os.path.normpath(top.path)) and observation.kind != "memory error":
            continue
        if outside and observation.kind == "division" and top.function in outside.public_divisions:
            continue
        yield LeakFinding(
            kind=observation.kind,
            function=top.function,
            file=Path(top.path).name,
            line=top.line,
            known=None if outside else _known_reason(catalog, observation),
        )


def _known_reason(catalog: Catalog, observation: Observation) -> str | None:
    for entry in catalog.known_leaks.values():
        places = (f"{frame.path}:{frame.function}" for frame in observation.frames)
        if observation.kind in entry.kinds and any(
            re.search(entry.where, place) for place in places
        ):
            return entry.reason
    return None
