"""One row per measurement: summary.csv, and what reports are made of."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from operator import attrgetter

from kembench.base.atomic import write_atomically
from kembench.base.metrics import COST, COST_PER_PARTY
from kembench.runs.failures import Failures
from kembench.runs.folder import RunFolder
from kembench.runs.model import Fact, Run
from kembench.runs.plan import Measurement
from kembench.runs.scaling import Scaling
from kembench.runs.stored import BUILD, parse_parameters
from kembench.stats.caveats import Caveat, CaveatKind, caveats_of, ratio_caveats
from kembench.stats.csv_text import csv_text
from kembench.stats.drift import is_plainly_wider, with_drift
from kembench.stats.estimators import Estimate
from kembench.stats.pool import SamplePool

COUNT_COLUMNS = ("processes", "samples")
FIGURE_COLUMNS = ("estimate", "low", "high", "mean", "ratio", "ratio_low", "ratio_high")
BUSY_SHARE = 0.25
DRIFT_NOTE = "the cost's interval is widened for drift"
WARNINGS = (
    CaveatKind.NO_KNOWN_ANSWERS,
    CaveatKind.REMEMBERS,
    CaveatKind.WAIVED,
    CaveatKind.SETTINGS,
    CaveatKind.OTHER_KECCAK,
    CaveatKind.OTHER_BUILD,
)


@dataclass(frozen=True)
class Row:
    """A line of summary.csv, in column order. None is written as an empty cell."""

    variant: str
    target: str
    backend: str | None
    operation: str
    parameters: str
    metric: str
    unit: str | None = None
    counter: str | None = None
    processes: int | None = None
    samples: int | None = None
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    mean: float | None = None
    baseline: str | None = None
    ratio: float | None = None
    ratio_low: float | None = None
    ratio_high: float | None = None
    security: str | None = None
    note: str | None = None

    @property
    def key(self) -> tuple[str, ...]:
        return self.variant, self.target, self.operation, self.parameters, self.metric

    @property
    def build(self) -> str | None:
        return parse_parameters(self.parameters).get(BUILD)


class Results:
    """A run with its samples. A variant that failed has no figures, whatever was sampled."""

    def __init__(self, run: Run, pool: SamplePool) -> None:
        self.run = run
        self.pool = pool
        self.measurements = {planned.id: planned for planned in run.plan.measurements}
        self.failures = Failures(run.failures)
        self._costs: dict[tuple[str, ...], Estimate | None] = {}

    @classmethod
    def read(cls, folder: RunFolder) -> "Results":
        run = folder.read_run()
        pool = SamplePool(retrying=run.retrying())
        return cls(folder.read_each(run, pool.add, packed=True), pool)

    def cost(self, summed: Sequence[Measurement]) -> Estimate | None:
        """The cost of one measurement, or of several done one after another."""
        names = tuple(one.id for one in summed)
        if names not in self._costs:
            cost = self.ratio(summed, ())
            self._costs[names] = cost and with_drift(self.pool, names, cost)
        return self._costs[names]

    def has_drifted(self, summed: Sequence[Measurement]) -> bool:
        cost, unwidened = self.cost(summed), self.ratio(summed, ())
        return cost is not None and unwidened is not None and is_plainly_wider(cost, unwidened)

    def ratio(self, above: Sequence[Measurement], below: Sequence[Measurement]) -> Estimate | None:
        """The paired ratio of two sums of measurements, all of one target."""
        if any(map(self.failures.of, (*above, *below))):
            return None
        return self.pool.ratio([one.id for one in above], [one.id for one in below])

    @cached_property
    def rows(self) -> list[Row]:
        timed = [(one, self.row(one)) for one in self.run.plan.measurements if not one.twin]
        shares = [
            self._per_party(one, row, scaling)
            for one, row in timed
            if (scaling := self.run.variants[one.variant].scaling)
        ]
        facts = [fact for fact in self.run.facts if not self.failures.of(fact)]
        return [row for _, row in timed] + shares + [self._fact_row(fact) for fact in facts]

    def _per_party(self, measurement: Measurement, row: Row, scaling: Scaling) -> Row:
        divisor = COST_PER_PARTY.divisor(scaling.parties(measurement.parameters))

        def share(cost: float | None) -> float | None:
            return None if cost is None else cost / divisor

        return replace(
            row,
            metric=COST_PER_PARTY.name,
            estimate=share(row.estimate),
            mean=share(row.mean),
            low=share(row.low),
            high=share(row.high),
        )

    def has_failed(self, row: Row) -> bool:
        return self.failures.find(row.variant, row.target, row.build) is not None

    def write_summary(self, folder: RunFolder) -> None:
        write_atomically(folder.path / "summary.csv", summary_csv(self.rows))

    def row(self, measurement: Measurement) -> Row:
        baseline = self.measurements.get(measurement.baseline or "")
        baseline_name = baseline.variant if baseline else None
        row = replace(self._blank_row(measurement, COST.name), baseline=baseline_name)
        cost = self.cost([measurement])
        if cost is None:
            failure = self.failures.of(measurement)
            return replace(row, note=f"failed: {failure.message}" if failure else "not measured")
        tally = self.pool.tallies[measurement.id]
        ratio = self.ratio([measurement], [baseline]) if baseline else None
        notes = (
            *map(str, self.caveats(measurement)),
            self.unevenness(measurement),
            self.busy_machine(measurement),
            DRIFT_NOTE if cost != self.ratio([measurement], ()) else None,
            self.other_machine(measurement),
            self._shortfall(measurement, ratio or cost),
        )
        return replace(
            row,
            unit=tally.unit,
            counter=tally.counter,
            processes=tally.processes,
            samples=tally.samples,
            estimate=cost.value,
            low=cost.low,
            high=cost.high,
            mean=tally.mean,
            ratio=ratio.value if ratio else None,
            ratio_low=ratio.low if ratio else None,
            ratio_high=ratio.high if ratio else None,
            note="; ".join(filter(None, notes)) or None,
        )

    def caveats(self, measurement: Measurement) -> list[Caveat]:
        """Its own, and those of its ratio to the baseline that the plan gives it."""
        caveats = caveats_of(self.run, measurement)
        baseline = self.measurements.get(measurement.baseline or "")
        if baseline and self.ratio([measurement], [baseline]):
            caveats += ratio_caveats(self.run, [measurement], [baseline])
        return caveats

    def warnings(self, measurement: Measurement) -> list[str]:
        """The notes without which its figure would mislead."""
        found = [str(one) for one in self.caveats(measurement) if one.kind in WARNINGS]
        return [*found, *filter(None, [self.unevenness(measurement)])]

    def unevenness(self, measurement: Measurement) -> str | None:
        """What to know of an operation that is not known to retry, but whose calls differ."""
        if measurement.operation in self.run.variants[measurement.variant].retrying:
            return None
        if self.pool.is_uneven(measurement.id):
            return "a mean, as the count differs from call to call"
        skew = self.pool.mean_over_median(measurement.id)
        if skew is None or skew.low is None or skew.high is None or skew.low <= 1 <= skew.high:
            return None
        return f"the estimate is a median, and the mean is {skew.value:.2f} times that"

    def busy_machine(self, measurement: Measurement) -> str | None:
        tally = self.pool.tallies[measurement.id]
        if tally.lost_seconds <= BUSY_SHARE * tally.seconds:
            return None
        return (
            f"the machine was busy: {tally.lost_seconds / tally.seconds:.0%} of the sampling time "
            "was set aside, as the worker lost its core"
        )

    def count_busy(self) -> int:
        """Of how many measurements a row says that the machine was busy."""
        sampled = (one for one in self.run.plan.measurements if one.id in self.pool.tallies)
        return sum(self.busy_machine(one) is not None for one in sampled if not one.twin)

    def other_machine(self, measurement: Measurement) -> str | None:
        """Where it was timed, if the shards of its target had different CPUs."""
        machines = {
            one.machine.cpu for one in self.run.environments if one.target == measurement.target
        }
        own = self.run.environment_of(measurement) if len(machines) > 1 else None
        return f"shard {own.shard}, on {own.machine.cpu}" if own and own.shard else None

    def _shortfall(self, measurement: Measurement, estimate: Estimate) -> str | None:
        wanted = self.run.plan.sampling.effort_of(measurement).precision
        if estimate.precision is None:
            return "no interval: fewer than three processes"
        if estimate.precision > wanted:
            return f"missed the precision of {100 * wanted:g}%: reached {estimate.precision:.2%}"
        return None

    def _fact_row(self, fact: Fact) -> Row:
        note = "; ".join(map(str, caveats_of(self.run, fact))) or None
        row = self._blank_row(fact, fact.metric)
        return replace(row, unit=fact.unit, estimate=fact.value, note=note)

    def _blank_row(self, measured: Measurement | Fact, metric: str) -> Row:
        environment = self.run.environment_of(measured)
        record = self.run.variants.get(measured.variant)
        return Row(
            variant=measured.variant,
            target=measured.target,
            backend=environment.backends.get(measured.variant) if environment else None,
            operation=measured.operation,
            parameters=measured.setting,
            metric=metric,
            security=record.security if record else None,
        )


def summary_csv(rows: Iterable[Row]) -> str:
    columns = [field.name for field in fields(Row)]
    return csv_text(columns, map(attrgetter(*columns), rows))
