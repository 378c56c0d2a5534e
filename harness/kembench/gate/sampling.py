"""Measures the head against the base until each ratio is clear of the threshold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from kembench.base.progress import progress_bar
from kembench.base.quantities import counted
from kembench.base.units import with_origin
from kembench.build.variants import with_worker_of
from kembench.gate.verdicts import FAMILY_ERROR, THRESHOLD_FACTORS, Change, GateVerdict, judge_all
from kembench.measure.counting import Counting
from kembench.measure.faults import VariantFault
from kembench.measure.peers import Loopback
from kembench.measure.plants import Plant
from kembench.measure.process import Sampler
from kembench.measure.readiness import ReadyTarget
from kembench.measure.schedule import Allowance, Ration
from kembench.runs.model import Failure
from kembench.runs.plan import Measurement
from kembench.stats.estimators import Estimate, stabilized_median, tail_mean
from kembench.stats.pool import SamplePool, Statistic

LOOKS = (14, 20, 30, 45, 70, 110)
"""After how many processes the ratios are judged. Each look takes its part of the error."""
INTERVALS_PER_MEASUREMENT = 1 + len(THRESHOLD_FACTORS)
WANTED_SAMPLES = 24
"""Of each side in a process, so that a slowdown of one call in twenty shows in most processes."""
SECONDS_FOR_WANTED_SAMPLES = 1.0
"""Of a process, and shared by all measurements."""
COUNTED_PROCESSES = 6
COUNTS = Ration(seconds=2, max_samples=33)


@dataclass(frozen=True)
class GateSettings:
    threshold: float = 0.01
    seed: int = 1
    allowance: float = 0.003
    """Seconds for each side of a measurement in each process at first. It grows with each look."""
    slow_budget: float = 60.0
    """After this many seconds a measurement is judged on what there is."""
    planted: Mapping[str, Plant] = field(default_factory=dict)
    """For calibration: by measurement id, how the head is slowed."""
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
        changes: dict[str, Change] = {}
        unclear, done = list(measurements), 0
        for look, processes in enumerate(LOOKS):
            title = f"comparing {counted(len(unclear), 'measurement')} on {build.target.name}"
            with progress_bar(title, processes - done, quiet=settings.quiet) as step:
                while done < processes and (wanted := self._affordable(unclear, pool)):
                    rations = _rations(wanted, pool, settings.allowance * 1.5**look)
                    done += self._add_process(
                        sampler, pool, done, _with_twins(wanted), rations.__getitem__
                    )
                    step()
            changes |= {one.id: self._timed_change(one, pool) for one in self._standing(unclear)}
            unclear = [
                one
                for one in self._standing(unclear)
                if changes[one.id].outcome is GateVerdict.UNDECIDED
            ]
            if not self._affordable(unclear, pool):
                break
        return [changes[one.id] for one in self._standing(measurements)]

    def _timed_change(self, one: Measurement, pool: SamplePool) -> Change:
        """The sides retry alike on the same seeds, so even then the median quotient is precise."""
        intervals = self.compared * len(LOOKS) * INTERVALS_PER_MEASUREMENT
        estimate = partial(pool.ratio, [one.id], [one.as_twin().id], 1 - FAMILY_ERROR / intervals)
        ratio, tally = estimate(), pool.tallies[one.id]
        rare = {statistic: estimate(statistic) for statistic in THRESHOLD_FACTORS}
        verdict = judge_all(ratio, rare, self.settings.threshold)
        return Change(one, verdict, ratio, tally.unit, rare, tally.samples)

    def _count(self, measurements: Sequence[Measurement]) -> list[Change]:
        """Counts repeat exactly, so each side has its own processes and no interval is needed."""
        pools, method = [], Counting()
        base = with_worker_of(self.head.build, self.base.build)
        for side, build in ((self.base, base), (self.head, self.head.build)):
            sampler = Sampler(build, side.counter, self.settings.seed, Loopback(), method=method)
            pools.append(pool := SamplePool())
            done = 0
            while done < COUNTED_PROCESSES and (wanted := self._standing(measurements)):
                done += self._add_process(
                    sampler, pool, done, wanted, lambda _: COUNTS, side is self.base
                )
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
        allowance: Allowance,
        is_base: bool = False,
    ) -> bool:
        try:
            pool.add(sampler.run_process(number, wanted, allowance))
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


def _rations(
    measurements: Sequence[Measurement], pool: SamplePool, seconds: float
) -> dict[str, Ration]:
    """By id, and the same for both sides. A long call gets more time, to have enough samples."""
    most = SECONDS_FOR_WANTED_SAMPLES / 2 / len(measurements)
    rations = {}
    for one in measurements:
        tally = pool.tallies.get(one.id)
        needed = WANTED_SAMPLES * tally.seconds / tally.samples if tally else 0
        rations[one.id] = rations[one.as_twin().id] = Ration(max(seconds, min(needed, most)))
    return rations


def counted_change(
    one: Measurement, base: SamplePool, head: SamplePool, threshold: float
) -> Change:
    """For exact counts, on the inputs that both sides had."""
    before, after = base.costs_beside(head, one.id)

    def exactly(value: float) -> Estimate:
        return Estimate(value, value, value, head.tallies[one.id].processes)

    rare = {
        Statistic.MEAN: exactly(float(after.sum() / before.sum())),
        Statistic.TAIL: exactly(tail_mean(after) / tail_mean(before)),
    }
    uneven = base.is_uneven(one.id) or head.is_uneven(one.id)
    ratio = rare[Statistic.MEAN] if uneven else exactly(stabilized_median(after / before))
    verdict = judge_all(ratio, rare, threshold)
    return Change(one, verdict, ratio, with_origin(head.tallies[one.id].unit), rare, len(after))


def _with_twins(measurements: Sequence[Measurement]) -> list[Measurement]:
    heads = [
        Measurement(**one.model_dump() | {"baseline": one.as_twin().id}) for one in measurements
    ]
    return [*heads, *(one.as_twin() for one in measurements)]
