"""One target of one run: the widest scope in which figures are compared."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kembench.analysis.numbers import Number
from kembench.analysis.selector import COST, PER_CHECK, SIZE, TIMED, Selector, Subject, matches
from kembench.runs.model import Fact, Measurement
from kembench.stats.estimators import Estimate
from kembench.stats.summary import PER_PARTY, Results

UNIT_NOTE = (
    "Ours are emulated instructions, the paper's are cycles; an instruction can take several."
)
CPU_NOTE = "This target was timed on different CPUs: compare costs only within one."


@dataclass(frozen=True)
class LabelledRun:
    """`label` is empty when a report has one run, so that the folder's name changes nothing."""

    label: str
    results: Results

    @property
    def targets(self) -> list[str]:
        run = self.results.run
        named = [one.target for one in run.plan.measurements]
        named += [one.target for one in (*run.facts, *run.findings)]
        return list(dict.fromkeys(named))


@dataclass(frozen=True)
class Point:
    """A selected figure. Where `value` or a wanted `ratio` is None, `gap` says why."""

    run: str
    target: str
    subject: Subject
    security: str | None
    unit: str | None
    value: Number | None
    baseline: Subject | None = None
    ratio: Number | None = None
    gap: str | None = None
    mean: Number | None = None
    samples: int | None = None
    """Of a sum, those of the operation that has the fewest."""
    caveats: tuple[str, ...] = ()
    """How the figure or its baseline was taken. They go wherever the figure goes."""
    cpu: str | None = None
    """Where it was timed, if the shards of its target had different CPUs."""

    sizes: tuple[tuple[str, int], ...] = ()

    @property
    def caveat_text(self) -> str:
        return "; ".join(filter(None, (*self.caveats, self.cpu)))

    @property
    def emulated(self) -> bool:
        return (self.unit or "").startswith("emulated ")


class Source:
    """Answers selectors from the costs, facts, findings and sizes of one target."""

    def __init__(self, run: LabelledRun, target: str) -> None:
        self.run = run.label
        self.target = target
        self.results = run.results
        record = run.results.run
        environment = record.environment(target)
        self.emulated = environment is not None and environment.emulated
        self._failures = {one.variant: one for one in record.failures if one.target == target}
        self._timed = {
            _subject_of(one): one
            for one in record.plan.measurements
            if one.target == target and not one.twin
        }
        self._counted = {
            Subject.of(one.variant, one.operation, one.parameters, one.metric): one
            for one in (*record.facts, *record.findings)
            if one.target == target
        }
        for variant in dict.fromkeys(one.variant for one in (*self._timed, *self._counted)):
            sizes = record.variants[variant].sizes if variant in record.variants else {}
            for part, size in sizes.items():
                self._counted[Subject(variant, part, (), SIZE)] = Fact(
                    variant=variant,
                    target=target,
                    operation=part,
                    metric=SIZE,
                    unit="bytes",
                    value=size,
                )
        shares = [replace(one, metric=PER_PARTY) for one in self._timed if one.parties]
        shares += [replace(one, metric=PER_CHECK) for one in shares if one.operation == "round4"]
        self.subjects = [*self._timed, *shares, *self._counted]
        self._parameters: dict[str, set[str]] = {}
        for subject in self.subjects:
            self._parameters.setdefault(subject.variant, set()).update(dict(subject.parameters))

    def select(self, selector: Selector) -> list[Point]:
        """In the order of operation, parameters, primitive, pattern and plan."""
        points: list[Point] = []
        for operation in selector.operations:
            first = operation.split("+")[0]
            candidates = [
                replace(subject, operation=operation)
                for subject in self.subjects
                if (subject.operation, subject.metric) == (first, selector.metric)
                and selector.admits(subject)
            ]
            chosen = dict.fromkeys(
                subject
                for pattern in selector.variants
                for subject in candidates
                if matches(pattern, subject.variant)
            )
            points += [
                self.point(subject, selector.baseline_of(subject.variant), selector.share_of)
                for subject in sorted(chosen, key=_reading_order)
            ]
        return points

    def point(self, subject: Subject, against: str | None, share_of: str | None = None) -> Point:
        """The figure, and its ratio to the variant `against` or the operation `share_of`."""
        baseline = self._counterpart(subject, against) if against else None
        if share_of:
            baseline = replace(baseline or subject, operation=share_of)
        value, unit = self.value(subject)
        ratio = self._ratio(subject, baseline) if baseline else None
        gap = None
        if value is None:
            gap = self._why_absent(subject)
        elif baseline and ratio is None:
            measured = self.value(baseline)[0] is not None
            gap = (
                f"cannot be paired with {against or share_of}"
                if measured
                else self._why_absent(baseline)
            )
        record = self.results.run.variants.get(subject.variant)
        security = record.security if record else None
        sizes = tuple(record.sizes.items()) if record else ()
        point = Point(
            self.run, self.target, subject, security, unit, value, baseline, ratio, gap, sizes=sizes
        )
        if value is None or subject.metric not in TIMED:
            return point
        summed = self._measurements(subject)
        tallies = [self.results.pool.tallies[one.id] for one in summed]
        return replace(
            point,
            mean=Number(sum(tally.mean for tally in tallies) / _divisor(subject)),
            samples=min(tally.samples for tally in tallies),
            caveats=self._caveats(*summed, *(self._measurements(baseline) if baseline else ())),
            cpu=None if self.emulated else self.results.other_machine(summed[0]),
        )

    def as_planned(self, subject: Subject) -> Point:
        """The figure with the baseline that the run itself gave it, as in summary.csv."""
        point = self.point(subject, None)
        timed = self._timed.get(replace(subject, metric=COST)) if subject.metric in TIMED else None
        if timed is None or timed.baseline is None:
            return point
        below = self.results.measurements[timed.baseline]
        ratio = _number(self.results.ratio([timed], [below]))
        caveats = self._caveats(timed, below) if point.value else ()
        return replace(point, baseline=_subject_of(below), ratio=ratio, caveats=caveats)

    def value(self, subject: Subject) -> tuple[Number | None, str | None]:
        """The figure and its unit, or None twice."""
        if subject.variant in self._failures:
            return None, None
        if subject.metric in TIMED:
            summed = self._measurements(subject)
            if not summed or (cost := self.results.cost(summed)) is None:
                return None, None
            unit: str = self.results.pool.tallies[summed[0].id].unit
            unit += {PER_PARTY: " per party", PER_CHECK: " per check"}.get(subject.metric, "")
            return _number(cost, _divisor(subject)), f"emulated {unit}" if self.emulated else unit
        parts = _parts(subject)
        facts = [self._counted[part] for part in parts if part in self._counted]
        if len(facts) < len(parts) or len({fact.unit for fact in facts}) > 1:
            return None, None
        if all(fact.low is None and fact.high is None for fact in facts):
            return Number(sum(fact.value for fact in facts), exact=True), facts[0].unit
        if len(facts) > 1:  # Intervals do not add up to the interval of a sum.
            return None, None
        return Number(facts[0].value, facts[0].low, facts[0].high), facts[0].unit

    def paired(self, above: Sequence[Subject], below: Sequence[Subject] = ()) -> Number | None:
        """A sum of costs, or the ratio of two. None unless every term was measured."""
        if not {*above, *below} <= self._timed.keys():
            return None
        top, bottom = ([self._timed[one] for one in side] for side in (above, below))
        return _number(self.results.ratio(top, bottom))

    def _ratio(self, subject: Subject, baseline: Subject) -> Number | None:
        if subject.metric in TIMED:
            above, below = self._measurements(subject), self._measurements(baseline)
            ratio = self.results.ratio(above, below) if above and below else None
            return _number(ratio, _divisor(subject) / _divisor(baseline))
        (top, top_unit), (bottom, bottom_unit) = self.value(subject), self.value(baseline)
        if top is None or bottom is None or not bottom.value or top_unit != bottom_unit:
            return None
        return Number(top.value / bottom.value, exact=True) if top.exact and bottom.exact else None

    def _measurements(self, subject: Subject) -> Sequence[Measurement]:
        """Empty unless every part of a sum was planned."""
        parts = _parts(replace(subject, metric=COST)) if subject.metric in TIMED else []
        return [self._timed[part] for part in parts] if set(parts) <= self._timed.keys() else []

    def _caveats(self, *measurements: Measurement) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(self.results.caveat, measurements))))

    def _counterpart(self, subject: Subject, variant: str) -> Subject:
        """The same subject of another variant, less the parameters that it does not have."""
        names = self._parameters.get(variant)
        kept = tuple(pair for pair in subject.parameters if names is None or pair[0] in names)
        return replace(subject, variant=variant, parameters=kept)

    def _why_absent(self, subject: Subject) -> str:
        if failure := self._failures.get(subject.variant):
            return f"{subject.variant} failed at the {failure.stage} stage"
        if self._measurements(subject):
            return f"{subject} has no samples"
        return f"{subject} is not in this run"


def _subject_of(measurement: Measurement) -> Subject:
    return Subject.of(measurement.variant, measurement.operation, measurement.parameters, COST)


def _parts(subject: Subject) -> list[Subject]:
    return [replace(subject, operation=name) for name in subject.operation.split("+")]


def _divisor(subject: Subject) -> int:
    parties = subject.parties or 1
    shares = {PER_PARTY: parties, PER_CHECK: max(parties * (parties - 1), 1)}
    return shares.get(subject.metric, 1)


def _number(estimate: Estimate | None, divisor: float = 1) -> Number | None:
    if estimate is None:
        return None
    low, high = (None if end is None else end / divisor for end in (estimate.low, estimate.high))
    return Number(estimate.value / divisor, low, high)


def _reading_order(subject: Subject) -> tuple[tuple[tuple[str, int], ...], str]:
    primitive = subject.variant.split("/")[0]
    return subject.unsampled.parameters, re.sub(
        r"\d+", lambda digits: digits[0].zfill(12), primitive
    )
