"""The unit of sampling: one timed case, which may yield several measurements."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from kembench.build.variants import Build, BuiltVariant
from kembench.checks.answers.keys import key_file
from kembench.measure.counters import Counter
from kembench.measure.schedule import BatchShape
from kembench.planning.cases import case_key
from kembench.runs.model import Measurement, Series
from kembench.worker.session import Opened, Worker


@dataclass
class TimedCase:
    """Most cases give one cost per sample. A group exchange gives one for each of its phases."""

    built: BuiltVariant
    measurements: list[Measurement]
    counter: Counter
    slowdown: float = 0
    """Planted, to calibrate the gate."""
    slot: int = -1
    shape: BatchShape = field(default_factory=lambda: BatchShape(0))
    rounds: list[int] = field(default_factory=list)
    costs: list[int] = field(default_factory=list)
    """`costs_per_sample` for each sample in turn."""
    seconds: float = 0

    @property
    def first(self) -> Measurement:
        return self.measurements[0]

    @cached_property
    def phases(self) -> list[str]:
        return self.built.variant.phases_of(self.first.operation)

    @cached_property
    def costs_per_sample(self) -> int:
        return len(self.phases) or 1

    def series(self, measurement: Measurement) -> Series:
        by_phase = {name: self.costs[at :: len(self.phases)] for at, name in enumerate(self.phases)}
        whole = list(map(sum, zip(*by_phase.values(), strict=True))) if by_phase else self.costs
        values = by_phase.get(measurement.operation, whole)
        return Series(
            counter=self.counter.name,
            unit=self.counter.unit,
            grain=self.counter.grain,
            repeats=self.shape.repeats,
            batch=self.shape.samples,
            rounds=self.rounds,
            values=values,
            seconds=round(self.seconds, 6),
        )


def make_cases(
    build: Build, measurements: Sequence[Measurement], counter: Counter
) -> list[TimedCase]:
    cases: dict[object, TimedCase] = {}
    for one in measurements:
        built = build.copy_of(one.variant, one.twin)
        case = cases.setdefault(case_key(built.variant, one), TimedCase(built, [], counter))
        case.measurements.append(one)
    return list(cases.values())


def open_for_timing(
    worker: Worker,
    built: BuiltVariant,
    measurement: Measurement,
    extra: Mapping[str, int | bytes] | None = None,
) -> Opened:
    settings: dict[str, int | str | bytes] = {**measurement.parameters, **(extra or {})}
    if built.variant.slow_keygen:
        settings["key"] = key_file(built).name
    return worker.open(built, settings, int(measurement.twin))
