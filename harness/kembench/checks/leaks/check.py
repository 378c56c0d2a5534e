"""Checks variants for constant time, and judges what it finds."""

import re
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from Crypto.Hash import SHAKE256

from kembench.base.anonymous_paths import without_paths
from kembench.base.progress import progress_bar
from kembench.build.upstream import locate_pinned
from kembench.build.variants import Build
from kembench.catalog.load import Catalog
from kembench.catalog.model import Target, Variant
from kembench.checks.leaks.checkout import Checkouts
from kembench.checks.leaks.coverage import gaps_and_notes
from kembench.checks.leaks.disassembly import disassemble
from kembench.checks.leaks.memcheck import Watched, watch
from kembench.checks.leaks.observations import Observation
from kembench.checks.leaks.probed import ProbedVariant, build_probed, probed_in
from kembench.errors import KembenchError, MachineError
from kembench.runs.model import NOT_NATIVE, LeakCheck, LeakFinding
from kembench.worker.team import Team


def check_leaks(
    catalog: Catalog,
    target: Target,
    variants: Sequence[Variant],
    cc: Sequence[str] = (),
    cflags: Sequence[str] = (),
    borrowers: Collection[str] = (),
) -> list[LeakCheck]:
    """`borrowers` skip a slow key generation that another variant's check has run."""
    if not target.is_native:
        return [unchecked(variant.name, target, NOT_NATIVE) for variant in variants]
    if not shutil.which("valgrind"):
        raise MachineError("the constant-time check needs valgrind (package valgrind)")
    builds = build_probed(catalog, target, variants, cc, cflags)
    families: dict[str, list[Variant]] = {}
    for one in variants:
        shares_keys = one.slow_keygen and one.is_kem and not catalog.is_users(one)
        families.setdefault(one.primitive if shares_keys else one.name, []).append(one)
    checks: dict[str, LeakCheck] = {}
    team = Team()

    def check_family(family: Sequence[Variant]) -> None:
        for check in _check_in_turn(family, builds, target, team, borrowers):
            checks[check.variant] = check
            step()

    with progress_bar(f"checking constant time on {target.name}", len(variants)) as step:
        # The slow ones go first, so that no core is idle while the last of them ends.
        team.map(check_family, sorted(families.values(), key=lambda own: not own[0].slow_keygen))
    return [checks[variant.name] for variant in variants]


def _check_in_turn(
    family: Sequence[Variant],
    builds: Mapping[str, Build],
    target: Target,
    team: Team,
    borrowers: Collection[str],
) -> Iterator[LeakCheck]:
    """The variants of a family have one key generation."""
    generating: LeakCheck | None = None
    key = b""
    for name in (variant.name for variant in family):
        try:
            probed = probed_in(builds[name], name)
            if generating and name in borrowers:
                key = key or _key_from_outside_valgrind(probed, team)
                check = _check(replace(probed, given_key=key), target, team)
                yield _with_key_generation(check, generating, target)
            else:
                check = _check(probed, target, team)
                if check.outcome in ("clean", "known upstream finding"):
                    generating = generating or check
                yield check
        except KembenchError as error:
            yield unchecked(name, target, str(error))


def _with_key_generation(check: LeakCheck, generating: LeakCheck, target: Target) -> LeakCheck:
    """The other check does not say which of its findings are key generation's, so all count."""
    if check.outcome == "not checked":
        return check
    findings = list(dict.fromkeys([*check.findings, *generating.findings]))
    note = f"its key generation was checked in {generating.variant}, whose findings are included"
    return _judged(check.variant, target, findings, [], [*check.notes, note])


def _key_from_outside_valgrind(probed: ProbedVariant, team: Team) -> bytes:
    with team.start(probed.build) as worker:
        opened = worker.open(probed.built, probed.built.variant.default_parameters())
        keys = opened.call("keygen", SHAKE256.new(b"key for the leak check").read)
    return keys["pk"] + keys["sk"]


def unchecked(name: str, target: Target, reason: str) -> LeakCheck:
    return LeakCheck(
        variant=name, target=target.name, outcome="not checked", reason=without_paths(reason)
    )


def _check(probed: ProbedVariant, target: Target, team: Team) -> LeakCheck:
    catalog, variant = probed.build.catalog, probed.built.variant
    outside = catalog.implementation_of(variant)
    watched = watch(probed, [] if outside else _liboqs_lists(catalog), team)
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
            unlisted = watch(probed, [], team)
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
