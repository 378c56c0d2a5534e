"""What a comparison of two sides finds, and the rule that judges it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum

from kembench.base.metrics import metric_named
from kembench.runs.model import Fact, Failure, Measurement, Stage
from kembench.stats.estimators import Estimate

FAMILY_ERROR = 0.05
"""The chance that any interval of a whole comparison misses its true ratio."""

UNDECIDED_EXIT_CODE = 4


class GateVerdict(Enum):
    """In the order in which they are listed."""

    REGRESSED = "regressed"
    UNDECIDED = "undecided"
    NOT_COMPARABLE = "not comparable"
    IMPROVED = "improved"
    PASSED = "passed"


def judge(ratio: Estimate | None, threshold: float) -> GateVerdict:
    """Of head over base. It has regressed only if the whole interval lies above the threshold."""
    if ratio is None or ratio.low is None or ratio.high is None:
        return GateVerdict.UNDECIDED
    if ratio.low > 1 + threshold:
        return GateVerdict.REGRESSED
    if ratio.high > 1 + threshold:
        return GateVerdict.UNDECIDED
    return GateVerdict.IMPROVED if ratio.high < 1 - threshold else GateVerdict.PASSED


@dataclass(frozen=True)
class Change:
    measurement: Measurement
    outcome: GateVerdict
    ratio: Estimate | None
    basis: str
    """What was compared, such as `ticks`, or why nothing could be."""


@dataclass(frozen=True)
class Growth:
    head: Fact
    base_value: float


@dataclass
class Comparison:
    base: str
    head: str
    threshold: float
    changes: list[Change] = field(default_factory=list)
    growth: list[Growth] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    """Of the head."""
    remarks: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """What a side's own checkout of an upstream cannot build, with the reason."""

    def count(self, outcome: GateVerdict) -> int:
        return sum(change.outcome is outcome for change in self.changes)

    @property
    def exit_code(self) -> int:
        wrong = any(failure.stage is Stage.CHECK for failure in self.failures)
        if wrong or self.lost or self.count(GateVerdict.REGRESSED):
            return 1
        if self.failures:
            return 3
        return UNDECIDED_EXIT_CODE if self.count(GateVerdict.UNDECIDED) else 0

    def note_membership(self, base: Iterable[Measurement], head: Iterable[Measurement]) -> None:
        """Record what only one side has: a whole variant, or else single measurements."""
        before, after = ([one for one in side if not one.twin] for side in (base, head))
        self.lost += _only_in(before, after)
        self.new += _only_in(after, before)

    def note_base_failures(self, failures: Iterable[Failure]) -> None:
        """They do not fail the gate, or no fix could ever pass it."""
        for one in failures:
            reason = one.message.partition("\n")[0]
            self.remarks.append(
                f"{one.variant} on {one.target} is not compared, as the base fails: {reason}"
            )

    def note_growth(self, base: Iterable[Fact], head: Iterable[Fact]) -> None:
        before = {fact.key: fact.value for fact in base if metric_named(fact.metric).gated}
        self.growth += [
            Growth(fact, before[fact.key])
            for fact in head
            if before.get(fact.key, fact.value) != fact.value
        ]


def _only_in(own: list[Measurement], other: list[Measurement]) -> list[str]:
    ids, variants = {one.id for one in other}, {(one.variant, one.target) for one in other}
    names = (
        (one.label if (one.variant, one.target) in variants else one.variant, one.target)
        for one in own
        if one.id not in ids
    )
    return [f"{name} on {target}" for name, target in dict.fromkeys(names)]
