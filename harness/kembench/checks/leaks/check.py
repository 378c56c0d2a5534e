"""Checks variants for constant time, and judges what it finds."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from kembench.base.anonymous_paths import without_paths
from kembench.base.progress import progress_bar
from kembench.build.upstream import locate_pinned
from kembench.catalog.load import Catalog
from kembench.catalog.model import Target, Variant
from kembench.checks.leaks.checkout import Checkouts
from kembench.checks.leaks.coverage import gaps_and_notes
from kembench.checks.leaks.disassembly import disassemble
from kembench.checks.leaks.memcheck import Watched, watch
from kembench.checks.leaks.observations import Observation
from kembench.checks.leaks.probed import ProbedVariant, build_probed, probed_in
from kembench.errors import KembenchError, MachineError
from kembench.runs.model import LeakCheck, LeakFinding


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
    builds = build_probed(catalog, target, variants, cc, cflags)
    checks = []
    with progress_bar(f"checking constant time on {target.name}", len(variants)) as step:
        for variant in variants:
            try:
                checks.append(_check(probed_in(builds[variant.name], variant.name), target))
            except KembenchError as error:
                checks.append(unchecked(variant.name, target, str(error)))
            step()
    return checks


def unchecked(name: str, target: Target, reason: str) -> LeakCheck:
    return LeakCheck(
        variant=name, target=target.name, outcome="not checked", reason=without_paths(reason)
    )


def _check(probed: ProbedVariant, target: Target) -> LeakCheck:
    catalog, variant = probed.build.catalog, probed.built.variant
    outside = catalog.implementation_of(variant)
    watched = watch(probed, [] if outside else _liboqs_lists(catalog))
    gaps, notes = gaps_and_notes(probed, watched)
    divisions = [
        division
        for _, binary in probed.under_test
        for division in disassemble(binary.path).divisions
        if not (outside and division.frames[0].function in outside.public_divisions)
    ]
    users = {binary.path.name for piece, binary in probed.under_test if piece.outside_folder}
    known = {
        one: None if _is_in(one, users) else _known_reason(catalog, one)
        for one in (*_under_test(probed, watched), *divisions)
    }
    if not outside and (checkouts := Checkouts(probed)):
        # No list vouches for a line that the pinned release does not have.
        excused = [one for one, reason in known.items() if reason]
        if watched.listed:
            unlisted = watch(probed, [])
            excused += [one for one in _under_test(probed, unlisted) if one not in known]
            gaps += [unlisted.failure] if unlisted.failure else []
        known |= {one: None for one in excused if any(map(checkouts.has_changed, one.frames))}
        if any(one.frames and checkouts.cannot_place(one.frames[0]) for one in excused):
            gaps.append(
                "without line numbers, a checkout's findings cannot be told from known ones"
            )
    findings = list(dict.fromkeys(_finding(one, reason) for one, reason in known.items()))
    findings += [LeakFinding(kind="on liboqs's lists", known=reason) for reason in watched.listed]
    return _judged(variant.name, target, findings, gaps, notes)


def _is_in(observation: Observation, binaries: set[str]) -> bool:
    """No list excuses a finding in the user's code, or in what that calls."""
    return any(frame.binary in binaries for frame in observation.frames)


def _judged(
    name: str, target: Target, findings: list[LeakFinding], gaps: list[str], notes: list[str]
) -> LeakCheck:
    leaking = any(finding.known is None for finding in findings)
    if gaps and not leaking:
        return unchecked(name, target, "; ".join(gaps))
    return LeakCheck(
        variant=name,
        target=target.name,
        outcome="leak" if leaking else "known upstream finding" if findings else "clean",
        findings=findings,
        notes=[*(f"there may be more: {without_paths(gap)}" for gap in gaps), *notes],
    )


def _liboqs_lists(catalog: Catalog) -> list[Path]:
    return sorted(locate_pinned(catalog, "liboqs").folder.glob("tests/constant_time/*/*/*"))


def _under_test(probed: ProbedVariant, watched: Watched) -> list[Observation]:
    """A memory error counts wherever it is, unless the run crashed: that is no leak."""
    others = {*probed.harness, probed.control.binaries[-1].path.name}
    return [
        one
        for one in watched.observations
        if (
            not watched.failure
            if one.kind == "memory error"
            else not (one.frames and one.frames[0].binary in others)
        )
    ]


def _finding(observation: Observation, known: str | None) -> LeakFinding:
    if not observation.frames:
        return LeakFinding(kind=observation.kind)
    top = observation.frames[0]
    return LeakFinding(
        kind=observation.kind,
        function=top.function,
        file=Path(top.path).name,
        line=top.line,
        known=known,
    )


def _known_reason(catalog: Catalog, observation: Observation) -> str | None:
    for entry in catalog.known_leaks.values():
        places = (f"{frame.path}:{frame.function}" for frame in observation.frames)
        if observation.kind in entry.kinds and any(
            re.search(entry.where, place) for place in places
        ):
            return entry.reason
    return None
