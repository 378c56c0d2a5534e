"""All samples of a run, indexed so that any two measurements of a target can be paired."""

import math
from array import array
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from kembench.base.units import is_exact
from kembench.runs.samples import ProcessSamples
from kembench.stats.estimators import (
    Estimate,
    across_processes,
    ratio_of_means,
    stabilized_median,
    tail_mean,
)
from kembench.stats.packed_samples import PackedSamples, Process, Samples, SlotTable, common_slots

GRAINS_PER_RESOLUTION = 8
FAR_FROM_MEDIAN = 1.1
UNEVEN_SPREAD = 0.05
"""Exact counts whose standard deviation is more than this share of their mean are uneven."""

Fraction = tuple[float, float]
"""What one process found, as a numerator and a denominator."""
_ONE = np.ones(1)


class Statistic(Enum):
    MEDIAN = "median"
    MEAN = "mean"
    TAIL = "tail"
    """The mean of the slowest tenth."""


@dataclass(slots=True)
class _Pairing:
    """What the processes found for one sum or ratio, kept so that none is paired twice."""

    tops: "array[float]" = field(default_factory=lambda: array("d"))
    bottoms: "array[float]" = field(default_factory=lambda: array("d"))
    last: Process = ("", 0)
    """The newest process that was looked at."""


@dataclass
class Tally:
    """How much was sampled of one measurement."""

    counter: str
    unit: str
    processes: int = 0
    samples: int = 0
    slices: int = 1
    seconds: float = 0.0
    lost_seconds: float = 0.0
    sum_of_means: float = 0.0
    sum_of_mean_squares: float = 0.0
    resolution: float = 0.0
    """The least relative half-width that the counter's steps can support."""

    @property
    def mean(self) -> float:
        """Each process weighs the same, as it does in the estimate."""
        return self.sum_of_means / self.processes

    @property
    def spread(self) -> float:
        """The standard deviation of the samples, as a share of their mean."""
        return math.sqrt(max(0, self.sum_of_mean_squares / self.processes / self.mean**2 - 1))

    @property
    def call_seconds(self) -> float:
        """Of one sample or, for a group, of all its slices."""
        return self.seconds / self.samples * self.slices


class SamplePool:
    """Estimates for measurements, named by id, and for sums and ratios of them."""

    def __init__(
        self, processes: Iterable[ProcessSamples] = (), retrying: Collection[str] = ()
    ) -> None:
        """`retrying` holds the ids of operations that try again until they succeed."""
        self.tallies: dict[str, Tally] = {}
        self._retrying = retrying
        self._slots = SlotTable()
        self._samples: dict[str, PackedSamples] = {}
        self._newest: dict[str, Process] = {}
        self._pairings: dict[object, _Pairing] = {}
        self._estimates: dict[object, Estimate | None] = {}
        for process in processes:
            self.add(process)

    def add(self, process: ProcessSamples) -> None:
        key = (process.target, process.process)
        self._estimates.clear()
        if key < self._newest.get(process.target, key):
            self._pairings.clear()
        self._newest[process.target] = max(key, self._newest.get(process.target, key))
        for name, series in process.series.items():
            if name not in self.tallies:
                self.tallies[name] = Tally(series.counter, series.unit)
                self._samples[name] = PackedSamples(self._slots)
            self._samples[name].add(key, series)
            tally, samples = self.tallies[name], self._samples[name].series(key)
            tally.processes += 1
            tally.samples += len(series.values)
            tally.slices = series.slices
            tally.seconds += series.seconds
            tally.lost_seconds += series.lost_seconds
            tally.sum_of_means += _mean(samples.costs)
            tally.sum_of_mean_squares += float(samples.costs @ samples.costs) / len(samples.costs)
            tally.resolution = series.grain / GRAINS_PER_RESOLUTION / samples.length

    def samples_by_process(self, name: str) -> dict[int, list[float]]:
        """The cost of one call in each sample."""
        packed = self._samples[name]
        return {one[1]: packed.series(one).costs.tolist() for one in packed.processes}

    def is_uneven(self, name: str) -> bool:
        """Then no call is typical, and the cost is the mean. A clock's noise proves nothing."""
        tally = self.tallies.get(name)
        counted = tally is not None and is_exact(tally.unit)
        return name in self._retrying or bool(tally and counted and tally.spread > UNEVEN_SPREAD)

    def statistic_of(self, names: Iterable[str]) -> Statistic:
        """The one that estimates a cost, a sum or a ratio of these."""
        return Statistic.MEAN if any(map(self.is_uneven, names)) else Statistic.MEDIAN

    def cost(self, summed: Sequence[str]) -> Estimate | None:
        """The cost of one measurement, or of several done one after another."""
        return self.ratio(summed, ())

    def ratio(
        self,
        above: Sequence[str],
        below: Sequence[str],
        confidence: float = 0.95,
        statistic: Statistic | None = None,
    ) -> Estimate | None:
        """The sum of `above` over the sum of `below`, paired sample by sample.

        None unless they share a unit and a process: nothing is divided across targets.
        """
        statistic = statistic or self.statistic_of([*above, *below])
        key = tuple(above), tuple(below), confidence, statistic
        if key not in self._estimates:
            self._estimates[key] = self._estimate(*key)
        return self._estimates[key]

    def _estimate(
        self, above: Sequence[str], below: Sequence[str], confidence: float, statistic: Statistic
    ) -> Estimate | None:
        fractions = self._by_process(above, below, statistic)
        if not fractions:
            return None
        if statistic is Statistic.MEDIAN:
            estimate = across_processes([top for top, _ in fractions], confidence)
        else:
            estimate = ratio_of_means(fractions, confidence)
        if estimate.low is None or estimate.high is None:
            return estimate
        # On a counter that moves in steps, every process can find the very same median.
        least = estimate.value * max(self.tallies[name].resolution for name in (*above, *below))
        low, high = estimate.value - least, estimate.value + least
        return replace(estimate, low=min(estimate.low, low), high=max(estimate.high, high))

    def per_process(
        self, above: Sequence[str], below: Sequence[str], statistic: Statistic | None = None
    ) -> list[float]:
        """The value of each process that measured all of them."""
        statistic = statistic or self.statistic_of([*above, *below])
        return [top / bottom for top, bottom in self._by_process(above, below, statistic)]

    def mean_over_median(self, name: str) -> Estimate | None:
        """Divided within each process, so that neither drift nor one slow median plays a part.

        None if the two are close, which spares most commands the slow import of SciPy.
        """
        means, medians = (
            self.per_process([name], (), one) for one in (Statistic.MEAN, Statistic.MEDIAN)
        )
        quotients = np.divide(means, medians)
        if 1 / FAR_FROM_MEDIAN < quotients.mean() < FAR_FROM_MEDIAN:
            return None
        return ratio_of_means([(quotient, 1) for quotient in quotients])

    def costs_beside(self, other: "SamplePool", name: str) -> list[NDArray[np.float64]]:
        """Its costs here and in another pool, of the samples that both have taken."""
        sides = [pool._samples[name] for pool in (self, other) if name in pool._samples]
        shared = sides[0].processes & sides[1].processes if len(sides) == 2 else set()
        found: tuple[list[NDArray[np.float64]], ...] = ([np.empty(0)], [np.empty(0)])
        for process in sorted(shared):
            ours, theirs = (side.series(process) for side in sides)
            slots = common_slots(ours.slots, theirs.slots)
            for costs, samples in zip(found, (ours, theirs), strict=True):
                costs.append(samples.at(slots))
        return [np.concatenate(costs) for costs in found]

    def _by_process(
        self, above: Sequence[str], below: Sequence[str], statistic: Statistic
    ) -> list[Fraction]:
        names = [*above, *below]
        if not all(name in self.tallies for name in names):
            return []
        if len({self.tallies[name].unit for name in names}) != 1:
            return []
        pairing = self._pairings.setdefault((tuple(above), tuple(below), statistic), _Pairing())
        shared = set.intersection(*(set(self._samples[name].processes) for name in names))
        for process in sorted(one for one in shared if one > pairing.last):
            pairing.last = process
            if fraction := self._pair(above, below, process, statistic):
                pairing.tops.append(fraction[0])
                pairing.bottoms.append(fraction[1])
        return list(zip(pairing.tops, pairing.bottoms, strict=True))

    def _pair(
        self, above: Sequence[str], below: Sequence[str], process: Process, statistic: Statistic
    ) -> Fraction | None:
        tops, bottoms = (
            [self._samples[name].series(process) for name in side] for side in (above, below)
        )
        tops, bottoms = (
            self._as_long_as(above, tops, bottoms, process),
            self._as_long_as(below, bottoms, tops, process),
        )
        slots = reduce(common_slots, [samples.slots for samples in tops + bottoms])
        if not len(slots):
            return None
        top = reduce(np.add, [samples.at(slots) for samples in tops])
        bottom = reduce(np.add, [samples.at(slots) for samples in bottoms]) if below else _ONE
        if statistic is Statistic.MEDIAN:
            return stabilized_median(top / bottom), 1
        if statistic is Statistic.TAIL:
            return tail_mean(top), tail_mean(bottom)
        return _mean(top), _mean(bottom)

    def _as_long_as(
        self, names: Sequence[str], own: list[Samples], others: list[Samples], process: Process
    ) -> list[Samples]:
        """Of each, the series or the stretch nearest in length to the longest of the others."""
        chosen = []
        for name, series in zip(names, own, strict=True):
            if stretches := self._samples[name].stretches(process):
                length = max((one.length for one in others), default=1)
                series = _nearest([series, *stretches], length)
            chosen.append(series)
        return chosen


def _nearest(candidates: Sequence[Samples], length: float) -> Samples:
    return min(candidates, key=lambda samples: abs(math.log(samples.length / length)))


def _mean(costs: NDArray[np.float64]) -> float:
    """NumPy's `mean` takes several times as long on a short array."""
    return float(costs.sum()) / len(costs)
