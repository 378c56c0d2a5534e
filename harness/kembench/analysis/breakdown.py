"""Where a decapsulation's cost goes, and how far the whole is above the sum of its steps."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from kembench.analysis.numbers import Number
from kembench.analysis.point import Point
from kembench.analysis.quantity import Quantity
from kembench.analysis.target_results import TargetResults, by_target
from kembench.base.metrics import COST
from kembench.runs.model import VariantRecord


@dataclass(frozen=True)
class Breakdown:
    whole: Point
    steps: Mapping[str, Number | None]
    over_sum: Number
    """The ratio of the whole to the sum of its steps."""


def breakdowns(targets: Sequence[TargetResults]) -> dict[str, list[Breakdown]]:
    """By target, each decapsulation of which every component was timed."""
    found: dict[str, list[Breakdown]] = {}
    for target, group in by_target(targets).items():
        if own := [one for results in group for one in _breakdowns_in(results)]:
            found[target] = own
    return found


def _breakdowns_in(results: TargetResults) -> Iterator[Breakdown]:
    for whole in results.quantities:
        if (whole.operation, whole.metric) != ("decaps", COST.name):
            continue
        steps = _components_by_step(whole, results.record.variants[whole.variant])
        components = [one for own in steps.values() for one in own]
        if components and (over_sum := results.paired([whole], components)):
            costs = {step: results.paired(own) for step, own in steps.items()}
            yield Breakdown(results.point(whole), costs, over_sum)


def _components_by_step(whole: Quantity, record: VariantRecord) -> dict[str, list[Quantity]]:
    steps: dict[str, list[Quantity]] = {}
    for operation, step in record.steps.items():
        switch = record.enabled_by.get(operation)
        if switch is None or dict(whole.parameters).get(switch):
            steps.setdefault(step, []).append(replace(whole, operation=operation))
    return steps
