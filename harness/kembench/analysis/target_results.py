"""One target of one run: the widest scope in which figures are compared."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from kembench.analysis.labelled_runs import LabelledRun
from kembench.analysis.numbers import Number
from kembench.analysis.point import Point
from kembench.analysis.quantity import Quantity
from kembench.analysis.selector import Selector
from kembench.base.metrics import BYTES, COST, COST_PER_CHECK, COST_PER_PARTY, SIZE
from kembench.base.names import VariantName
from kembench.base.patterns import Pattern
from kembench.runs.model import Fact, Failure
from kembench.runs.plan import Measurement
from kembench.runs.scaling import Scaling
from kembench.stats.caveats import Caveat, caveats_of, ratio_caveats
from kembench.stats.estimators import Estimate
from kembench.stats.origins import unit_label


class TargetResults:
    """Answers selectors from the costs, facts, findings and sizes of one target."""

    def __init__(self, run: LabelledRun, target: str) -> None:
        self.run = run.label
        self.target = target
        self.record = record = run.results.run
        self._results = run.results
        environment = record.environment(target)
        self.emulated = environment is not None and environment.emulated
        self.emulated_unit = environment.unit if environment and self.emulated else None
        self._builds = list(record.plan.builds)
        self._timed = {
            self._quantity_of(one, COST.name): one
            for one in record.plan.measurements
            if one.target == target and not one.twin
        }
        self._counted = {
            self._quantity_of(one, one.metric): one
            for one in (*record.facts, *record.findings)
            if one.target == target
        }
        self.variants = list(dict.fromkeys(one.variant for one in (*self._timed, *self._counted)))
        self._counted |= {self._quantity_of(one, one.metric): one for one in self._sizes()}
        self.quantities = [*self._timed, *self._shares_of_groups(), *self._counted]
        self._by_variant: dict[str, list[Quantity]] = defaultdict(list)
        self._by_figure: dict[tuple[str, str, str], list[Quantity]] = defaultdict(list)
        for one in self.quantities:
            self._by_variant[one.variant].append(one)
            self._by_figure[one.variant, one.operation, one.metric].append(one)
        self._places = {quantity: at for at, quantity in enumerate(self.quantities)}
        self._matching: dict[Pattern, list[str]] = {}
        self._summed: dict[Quantity, Sequence[Measurement]] = {}
        self._points: dict[tuple[Quantity, Quantity | None], Point] = {}

    def select(self, selector: Selector) -> list[Point]:
        """In the order of operation, parameters, primitive, pattern and plan."""
        named = [self._variants_matching(Pattern.parse(text)) for text in selector.variants]
        points: list[Point] = []
        for operation in selector.operations:
            chosen = dict.fromkeys(
                replace(quantity, operation=operation)
                for variants in named
                for quantity in self._of_operation(variants, operation, selector.metric)
                if selector.admits(quantity)
            )
            points += [
                self.point(quantity, self._baseline(quantity, selector))
                for quantity in sorted(chosen, key=_reading_order)
            ]
        return [replace(one, label=selector.label) for one in points] if selector.label else points

    def point(self, quantity: Quantity, baseline: Quantity | None = None) -> Point:
        """The figure, and its ratio to that of `baseline`."""
        if (point := self._points.get((quantity, baseline))) is None:
            point = self._points[quantity, baseline] = self._new_point(quantity, baseline)
        return point

    def _new_point(self, quantity: Quantity, baseline: Quantity | None) -> Point:
        value, unit = self.value(quantity)
        ratio = self._ratio(quantity, baseline) if baseline else None
        gap = None
        if value is None:
            gap = self._why_absent(quantity)
        elif baseline and ratio is None:
            gap = self._why_no_ratio(quantity, baseline)
        record = self.record.variants.get(quantity.variant)
        point = Point(
            run=self.run,
            target=self.target,
            quantity=quantity,
            security=record.security if record else None,
            unit=unit,
            value=value,
            baseline=baseline,
            ratio=ratio,
            gap=gap,
            sizes=tuple(record.sizes.items()) if record else (),
            label=record.label if record else None,
        )
        if value is None:
            return point
        below = self._sources(baseline) if baseline and ratio else ()
        point = replace(point, caveats=self._caveats(self._sources(quantity), below))
        if not quantity.is_timed:
            return point
        summed = self._measurements(quantity)
        both = [*summed, *(self._measurements(baseline) if baseline else ())]
        tallies = [self._results.pool.tallies[one.id] for one in summed]
        return replace(
            point,
            mean=Number(sum(tally.mean for tally in tallies) / quantity.divisor),
            samples=min(tally.samples for tally in tallies),
            cpu=None if self.emulated else self._results.other_machine(summed[0]),
            emulated_unit=self.emulated_unit,
            drifted=self._results.has_drifted(summed),
            wanted_precision=max(
                self.record.plan.sampling.effort_of(one).precision for one in both
            ),
        )

    def as_planned(self, quantity: Quantity) -> Point:
        """The figure with the baseline that the run itself gave it, as in summary.csv."""
        point = self.point(quantity)
        timed = self._measurements(quantity)
        if (below := self._planned_baseline(quantity)) is None:
            return point
        ratio = _number(self._results.ratio(timed, [below]))
        return replace(
            point,
            baseline=self._quantity_of(below, COST.name),
            ratio=ratio,
            caveats=self._caveats(timed, [below]) if ratio else point.caveats,
        )

    def planned_costs(self) -> list[Point]:
        return [self.as_planned(quantity) for quantity in self._timed]

    def value(self, quantity: Quantity) -> tuple[Number | None, str | None]:
        """The figure and its unit, or None twice."""
        if self._failure(quantity):
            return None, None
        if quantity.is_timed:
            summed = self._measurements(quantity)
            if not summed or (cost := self._results.cost(summed)) is None:
                return None, None
            counted = self._results.pool.tallies[summed[0].id].unit
            unit = unit_label(quantity.metric, counted, emulated=self.emulated)
            return _number(cost, quantity.divisor), unit
        terms = quantity.terms
        facts = [self._counted[term] for term in terms if term in self._counted]
        if len(facts) < len(terms) or len({fact.unit for fact in facts}) > 1:
            return None, None
        if all(fact.low is None and fact.high is None for fact in facts):
            return Number(sum(fact.value for fact in facts), exact=True), facts[0].unit
        if len(facts) > 1:  # Intervals do not add up to the interval of a sum.
            return None, None
        return Number(facts[0].value, facts[0].low, facts[0].high), facts[0].unit

    def paired(self, above: Sequence[Quantity], below: Sequence[Quantity] = ()) -> Number | None:
        """A sum of costs, or the ratio of two. None unless every term was measured."""
        if not {*above, *below} <= self._timed.keys():
            return None
        top, bottom = ([self._timed[one] for one in side] for side in (above, below))
        return _number(self._results.ratio(top, bottom))

    def _ratio(self, quantity: Quantity, baseline: Quantity) -> Number | None:
        if quantity.is_timed:
            above, below = self._measurements(quantity), self._measurements(baseline)
            ratio = self._results.ratio(above, below) if above and below else None
            return _number(ratio, quantity.divisor / baseline.divisor)
        (top, top_unit), (bottom, bottom_unit) = self.value(quantity), self.value(baseline)
        if top is None or bottom is None or not bottom.value or top_unit != bottom_unit:
            return None
        return Number(top.value / bottom.value, exact=True) if top.exact and bottom.exact else None

    def _measurements(self, quantity: Quantity) -> Sequence[Measurement]:
        """Empty unless every term of a sum was planned."""
        if quantity not in self._summed:
            terms = replace(quantity, metric=COST.name).terms if quantity.is_timed else []
            planned = set(terms) <= self._timed.keys()
            self._summed[quantity] = [self._timed[term] for term in terms] if planned else []
        return self._summed[quantity]

    def _of_operation(self, variants: Sequence[str], operation: str, metric: str) -> list[Quantity]:
        """In the order of the plan. For a sum, those of its first term."""
        first = operation.split("+")[0]
        found = (one for name in variants for one in self._by_figure.get((name, first, metric), ()))
        return sorted(found, key=self._places.__getitem__)

    def _sources(self, quantity: Quantity) -> Sequence[Measurement | Fact]:
        """Of a quantity that has a value."""
        if quantity.is_timed:
            return self._measurements(quantity)
        return [self._counted[term] for term in quantity.terms]

    def _caveats(
        self, above: Sequence[Measurement | Fact], below: Sequence[Measurement | Fact]
    ) -> tuple[Caveat, ...]:
        caveats = [caveat for one in above for caveat in caveats_of(self.record, one)]
        caveats += ratio_caveats(self.record, above, below) if below else []
        return tuple(dict.fromkeys(caveats))

    def _failure(self, quantity: Quantity) -> Failure | None:
        return self._results.failures.find(quantity.variant, self.target, quantity.build)

    def _variants_matching(self, pattern: Pattern) -> list[str]:
        if pattern not in self._matching:
            self._matching[pattern] = list(filter(pattern.matches, self.variants))
        return self._matching[pattern]

    def _baseline(self, quantity: Quantity, selector: Selector) -> Quantity | None:
        """None if nothing is compared, or if the quantity is itself the baseline."""
        variant = quantity.variant
        if selector.against is not None:
            pattern = Pattern.parse(selector.against).completed_from(variant)
            found = self._variants_matching(pattern)
            variant = found[0] if len(found) == 1 else str(pattern)
        own = replace(quantity, operation=selector.share_of or quantity.operation)
        if selector.against_build is not None and selector.metric != SIZE.name:
            own = replace(own, build=selector.against_build)
        if variant == quantity.variant:
            return own if selector.share_of or own.build != quantity.build else None
        if variant not in self._by_variant:
            return replace(own, variant=variant)
        names = self._parameter_names(variant)
        shared = {name: value for name, value in quantity.parameters if name in names}
        alike = Quantity.of(
            variant, own.operation, shared, own.metric, self._scaling(variant), own.build
        )
        return self._however_sampled(self._with_own_parameters(alike, quantity, selector))

    def _however_sampled(self, baseline: Quantity) -> Quantity:
        """If the run lacks it, the same group with another number of timed parties: the most."""
        same = [
            one
            for one in self._like(baseline)
            if one.unsampled.parameters == baseline.unsampled.parameters
        ]
        if not same or any(one.parameters == baseline.parameters for one in same):
            return baseline
        best = max(same, key=lambda one: one.timed_parties)
        return replace(baseline, parameters=best.parameters)

    def _with_own_parameters(
        self, baseline: Quantity, quantity: Quantity, selector: Selector
    ) -> Quantity:
        """Adds the parameters that only the baseline's variant has.

        Of the values that the selector admits, they take those with which the run paired the two
        variants, or else the only ones that it measured.
        """
        fixed = self._parameter_names(quantity.variant)
        if baseline.scaling:
            fixed |= {baseline.scaling.sample, baseline.scaling.method}
        fitting = [
            one.parameters
            for one in self._like(baseline)
            if tuple(pair for pair in one.parameters if pair[0] in fixed) == baseline.parameters
            and selector.admits_numbers(one)
        ]
        for build in (quantity.build, *self._builds):
            planned = self._planned_baseline(replace(quantity.terms[0], build=build))
            if planned and planned.variant == baseline.variant:
                paired = self._quantity_of(planned, COST.name).parameters
                if paired in fitting:
                    return replace(baseline, parameters=paired)
        return replace(baseline, parameters=fitting[0]) if len(fitting) == 1 else baseline

    def _like(self, quantity: Quantity) -> list[Quantity]:
        """Those of the run that differ from it in their numeric parameters at most."""
        own = self._of_operation([quantity.variant], quantity.operation, quantity.metric)
        return [one for one in own if one.build == quantity.build]

    def _planned_baseline(self, quantity: Quantity) -> Measurement | None:
        timed = self._timed.get(replace(quantity, metric=COST.name)) if quantity.is_timed else None
        return self._results.measurements[timed.baseline] if timed and timed.baseline else None

    def _parameter_names(self, variant: str) -> set[str]:
        return {name for one in self._by_variant[variant] for name, _ in one.parameters}

    def _why_no_ratio(self, quantity: Quantity, baseline: Quantity) -> str:
        if self.value(baseline)[0] is not None:
            same_variant = baseline.variant == quantity.variant
            return (
                f"cannot be paired with {baseline.operation if same_variant else baseline.variant}"
            )
        if baseline.variant not in self._by_variant:
            found = self._variants_matching(Pattern.parse(baseline.variant))
            if len(found) > 1:
                return f"{baseline.variant} matches {len(found)} variants; name one"
        return self._why_absent(baseline)

    def _why_absent(self, quantity: Quantity) -> str:
        if failure := self._failure(quantity):
            return f"{failure.subject} failed at the {failure.stage} stage"
        if self._measurements(quantity):
            return f"{quantity} has no samples"
        return f"{quantity} is not in this run"

    def _scaling(self, variant: str) -> Scaling | None:
        record = self.record.variants.get(variant)
        return record.scaling if record else None

    def _quantity_of(self, one: Measurement | Fact, metric: str) -> Quantity:
        scaling = self._scaling(one.variant)
        return Quantity.of(one.variant, one.operation, one.parameters, metric, scaling, one.build)

    def _sizes(self) -> Iterator[Fact]:
        for variant in self.variants:
            record = self.record.variants.get(variant)
            for name, size in record.sizes.items() if record else ():
                yield Fact(
                    variant=variant,
                    target=self.target,
                    operation=name,
                    metric=SIZE.name,
                    unit=BYTES,
                    value=size,
                )

    def _shares_of_groups(self) -> Iterator[Quantity]:
        for one in self._timed:
            if one.scaling:
                yield replace(one, metric=COST_PER_PARTY.name)
                if one.operation in one.scaling.pairwise:
                    yield replace(one, metric=COST_PER_CHECK.name)


def by_target(targets: Sequence[TargetResults]) -> dict[str, list[TargetResults]]:
    groups = defaultdict(list)
    for results in targets:
        groups[results.target].append(results)
    return groups


def _number(estimate: Estimate | None, divisor: float = 1) -> Number | None:
    if estimate is None:
        return None
    low, high = (None if end is None else end / divisor for end in (estimate.low, estimate.high))
    return Number(estimate.value / divisor, low, high)


def _reading_order(quantity: Quantity) -> tuple[tuple[tuple[str, int], ...], str]:
    return quantity.unsampled.parameters, _padded_primitive(quantity.variant)


@cache
def _padded_primitive(variant: str) -> str:
    """So that 768 sorts before 1024."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), VariantName.parse(variant).primitive)
