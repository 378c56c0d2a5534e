"""Builds and checks two sides, and compares what both have."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

from kembench.base.progress import notice, notice_skips
from kembench.catalog.load import Catalog
from kembench.catalog.selection import own_variants, select
from kembench.checks.answers.under_test import Depth
from kembench.errors import InputError
from kembench.gate.sampling import GateSettings, PairedSampling
from kembench.gate.sides import Side
from kembench.gate.verdicts import Comparison
from kembench.measure.readiness import ReadyTarget, make_ready
from kembench.planning.planner import Planner, Selection
from kembench.runs.model import Measurement, Plan, Sampling


@dataclass(frozen=True)
class Pairing:
    """One target, with both sides ready."""

    base: ReadyTarget
    head: ReadyTarget

    @property
    def shared(self) -> list[Measurement]:
        failed = {
            one.variant for side in (self.base, self.head) for one in side.verification.failures
        }
        in_base = {one.id for one in self.base.measurements}
        return [
            one for one in self.head.measurements if one.id in in_base and one.variant not in failed
        ]


class Gate:
    """Building and checking happen once; `run` may then be repeated."""

    def __init__(self, base: Side, head: Side, selection: Selection, sampling: Sampling) -> None:
        self._labels = (base.label, head.label)
        everything = _quick_variants(base.catalog) + _quick_variants(head.catalog)
        patterns = selection.patterns or own_variants(head.catalog) or everything
        for pattern in patterns:
            if not _names(base.catalog, [pattern]):
                select(head.catalog, [pattern])  # Raises, with suggestions, if neither has it.
        selection = replace(selection, patterns=patterns, with_baselines=False)
        self._plans = _plans(base.catalog, head.catalog, selection, sampling)
        notice_skips(
            (f"{one.variant} on {one.target}", one.reason) for one in self._plans[1].skipped
        )
        self._misfits = _misfits(base.catalog, head.catalog, selection)
        targets = dict.fromkeys(one.target for one in self._plans[1].measurements)
        self.pairings: list[Pairing] = []
        for target in targets:
            earlier = [pairing.head for pairing in self.pairings]
            in_head = make_ready(head.catalog, self._plans[1], target, earlier)
            in_base = make_ready(
                base.catalog, self._plans[0], target, [in_head], Depth.ANSWERS_ONLY
            )
            self.pairings.append(Pairing(in_base, in_head))

    def run(self, settings: GateSettings) -> Comparison:
        comparison = Comparison(*self._labels, settings.threshold)
        comparison.skipped = [
            f"{name} on {target}, {reason}" for (name, target), reason in self._misfits.items()
        ]
        before, after = (
            [one for one in plan.measurements if (one.variant, one.target) not in self._misfits]
            for plan in self._plans
        )
        comparison.note_membership(before, after)
        compared = sum(len(pairing.shared) for pairing in self.pairings)
        for pairing in self.pairings:
            sampling = PairedSampling(pairing.base, pairing.head, settings, compared)
            if pairing.shared:
                comparison.changes += sampling.run(pairing.shared)
            comparison.note_growth(pairing.base.facts, pairing.head.facts)
            comparison.failures += pairing.head.verification.failures
            comparison.failures += [
                failure for failure, in_base in sampling.failures if not in_base
            ]
            in_base = [failure for failure, in_base in sampling.failures if in_base]
            comparison.note_base_failures(pairing.base.verification.failures + in_base)
        if not (comparison.changes or comparison.exit_code):
            reasons = ["the two sides have no measurement in common", *comparison.remarks]
            raise InputError("\n".join([*reasons, *comparison.skipped]))
        return comparison


def _misfits(base: Catalog, head: Catalog, selection: Selection) -> dict[tuple[str, str], str]:
    """By variant and target, why a side's checkout rules it out. It is neither lost nor new."""
    names = dict.fromkeys(_names(base, selection.patterns) + _names(head, selection.patterns))
    return {
        (name, target): f"in the {side}: {reason}"
        for side, catalog in (("base", base), ("head", head))
        for name, target in product(names, selection.targets)
        if (reason := catalog.misfit(name, target))
    }


def _quick_variants(catalog: Catalog) -> list[str]:
    """What is gated when no pattern is given."""
    return [one.name for one in select(catalog, []) if not one.slow_keygen and not one.needs]


def _names(catalog: Catalog, patterns: Sequence[str]) -> list[str]:
    names = []
    for pattern in patterns:
        with suppress(InputError):
            names += [variant.name for variant in select(catalog, [pattern])]
    return names


def _offered(catalog: Catalog, patterns: Sequence[str]) -> tuple[set[str], set[str]]:
    """The operations and the parameters of the selected variants."""
    variants = [catalog.variants[name] for name in _names(catalog, patterns)]
    return (
        {name for variant in variants for name in variant.operations},
        {one.name for variant in variants for one in variant.parameters},
    )


def _own_part(selection: Selection, catalog: Catalog, other: Catalog) -> Selection:
    """Without the patterns, operations and parameters that only the other side has."""
    own, others = (_offered(one, selection.patterns) for one in (catalog, other))
    names = _names(catalog, selection.patterns)
    operations = [one for one in selection.operations if one not in others[0] - own[0]]
    if not names or (selection.operations and not operations):
        raise _NothingSelected("no variant is selected")
    values = {name: one for name, one in selection.values.items() if name not in others[1] - own[1]}
    return replace(selection, patterns=names, operations=operations, values=values)


class _NothingSelected(InputError):
    """Says less than any other reason for an empty plan."""


def _plans(base: Catalog, head: Catalog, selection: Selection, sampling: Sampling) -> list[Plan]:
    """A side that has nothing of the selection gets an empty plan, unless both do."""
    plans, errors = [], []
    for catalog, other in ((base, head), (head, base)):
        planner = Planner(catalog, sampling.counter)
        try:
            planner.add(_own_part(selection, catalog, other))
            plans.append(planner.plan("regress", sampling))
        except InputError as error:
            errors.append(error)
            plans.append(Plan(name="regress", sampling=sampling, measurements=[]))
    if len(errors) == len(plans):
        raise min(reversed(errors), key=lambda error: isinstance(error, _NothingSelected))
    if errors and not isinstance(errors[0], _NothingSelected):
        side = "head" if plans[0].measurements else "base"
        notice(f"the {side} has nothing to measure: {errors[0]}")
    return plans
