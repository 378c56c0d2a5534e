"""Measures the head against the base until each ratio is clear of the threshold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from kembench.base.progress import progress_bar
from kembench.gate.verdicts import FAMILY_ERROR, Change, GateVerdict, judge
from kembench.measure.faults import VariantFault
from kembench.measure.peers import Loopback
from kembench.measure.process import Sampler
from kembench.measure.readiness import ReadyTarget
from kembench.runs.model import Failure, Measurement
from kembench.stats.estimators import MIN_PROCESSES_FOR_INTERVAL, Estimate
from kembench.stats.pool import SamplePool

LOOKS = (14, 20, 30, 45, 70, 110)
"""After how many processes the ratios are judged. Each look takes its part of the error."""


@dataclass(frozen=True)
class GateSettings:
    threshold: float = 0.01
    seed: int = 1
    allowance: float = 0.003
    """Seconds for each side of a measurement in each process at first. It grows with each look."""
    slow_budget: float = 60.0
    """After this many seconds a measurement is judged on what there is."""
    planted: Mapping[str, float] = field(default_factory=dict)
    """For calibration: by measurement id, the fraction by which the head is slowed."""
    quiet: bool = False
    allow_changed_outputs: bool = False
    allow_broken_base: bool = False


@dataclass
class PairedSampling:
    """The two sides on one target."""

    base: ReadyTarget
    head: ReadyTarget
    settings: GateSettings
    compared: int
    """How many measurements the whole gate compares, over all targets."""
    failures: list[tuple[Failure, bool]] = field(default_factory=list)
    """Each with whether it was the base that failed."""

    def run(self, measurements: Sequence[Measurement]) -> list[Change]:
        if self.head.counter.is_exact:
            return self._count(measurements)
        return self._time(measurements)

    def _time(self, measurements: Sequence[Measurement]) -> list[Change]:
        """Both sides in the same processes, as separately loaded copies under the same seeds."""
        settings, pool = self.settings, SamplePool()
        build = replace(self.head.build, twins=self.base.build.variants)
        sampler = Sampler(build, self.head.counter, settings.seed, Loopback(), settings.planted)
        confidence = 1 - FAMILY_ERROR / (self.compared * len(LOOKS))
        changes: dict[str, Change] = {}
        unclear, done = list(measurements), 0
        for look, processes in enumerate(LOOKS):
            title = f"comparing {len(unclear)} measurements on {build.target.name}"
            with progress_bar(title, processes - done, quiet=settings.quiet) as step:
                while done < processes and (wanted := self._affordable(unclear, pool)):
                    allowance = settings.allowance * 1.5**look
                    done += self._add_process(sampler, pool, done, _with_twins(wanted), allowance)
                    step()
            for one in self._standing(unclear):
                ratio = pool.ratio([one.id], [one.as_twin().id], confidence)
                unit = pool.tallies[one.id].unit
                changes[one.id] = Change(one, judge(ratio, settings.threshold), ratio, unit)
            unclear = [
                one
                for one in self._standing(unclear)
                if changes[one.id].outcome is GateVerdict.UNDECIDED
            ]
            if not self._affordable(unclear, pool):
                break
        return [changes[one.id] for one in self._standing(measurements)]

    def _count(self, measurements: Sequence[Measurement]) -> list[Change]:
        """Counts repeat exactly, so each side has its own processes and no interval is needed."""
        pools = []
        for side in (self.base, self.head):
            sampler = Sampler(side.build, side.counter, self.settings.seed, Loopback())
            pools.append(pool := SamplePool())
            done = 0
            while done < MIN_PROCESSES_FOR_INTERVAL and (wanted := self._standing(measurements)):
                done += self._add_process(sampler, pool, done, wanted, 0, side is self.base)
        return [
            counted_change(one, pools[0], pools[1], self.settings.threshold)
            for one in self._standing(measurements)
        ]

    def _add_process(
        self,
        sampler: Sampler,
        pool: SamplePool,
        number: int,
        wanted: Sequence[Measurement],
        allowance: float,
        is_base: bool = False,
    ) -> bool:
        try:
            pool.add(sampler.run_process(number, wanted, lambda _: allowance))
        except VariantFault as fault:
            self.failures.append((fault.failure, is_base or fault.in_twin))
            return False
        return True

    def _standing(self, measurements: Sequence[Measurement]) -> list[Measurement]:
        failed = {failure.variant for failure, _ in self.failures}
        return [one for one in measurements if one.variant not in failed]

    def _affordable(
        self, measurements: Sequence[Measurement], pool: SamplePool
    ) -> list[Measurement]:
        return [
            one
            for one in self._standing(measurements)
            if one.id not in pool.tallies
            or pool.tallies[one.id].seconds < self.settings.slow_budget
        ]


def counted_change(
    one: Measurement, base: SamplePool, head: SamplePool, threshold: float
) -> Change:
    """For exact counts on the same inputs: the ratio of their totals."""
    value = head.tallies[one.id].mean / base.tallies[one.id].mean
    ratio = Estimate(value, value, value, head.tallies[one.id].processes)
    return Change(one, judge(ratio, threshold), ratio, "emulated instructions")


def _with_twins(measurements: Sequence[Measurement]) -> list[Measurement]:
    heads = [
        Measurement(**one.model_dump() | {"baseline": one.as_twin().id}) for one in measurements
    ]
    return [*heads, *(one.as_twin() for one in measurements)]
