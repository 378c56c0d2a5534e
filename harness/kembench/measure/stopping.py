"""Decides which measurements take part in the next process, and when to stop."""

from collections.abc import Collection, Sequence

from kembench.planning.budgets import MIN_PROCESSES, SLOW_SECONDS
from kembench.runs.model import Measurement, Sampling
from kembench.stats.estimators import MIN_PROCESSES_FOR_INTERVAL
from kembench.stats.pool import SamplePool

PROCESSES_PER_BUDGET = 20
MAX_ALLOWANCE_SECONDS = 0.05


class StoppingRule:
    def __init__(self, sampling: Sampling, pool: SamplePool, slow: Collection[str] = ()) -> None:
        """`slow` holds the ids that get the slow budget however long their calls take."""
        self._sampling = sampling
        self._pool = pool
        self._slow = slow
        self.max_processes = max(
            PROCESSES_PER_BUDGET, round(sampling.budget / MAX_ALLOWANCE_SECONDS)
        )

    def allowance(self, name: str) -> float:
        return self._budget(name) / self.max_processes

    def _budget(self, name: str) -> float:
        tally = self._pool.tallies.get(name)
        slow = name in self._slow or (tally and tally.seconds / tally.samples >= SLOW_SECONDS)
        return self._sampling.slow_budget if slow else self._sampling.budget

    def next_process(self, measurements: Sequence[Measurement]) -> list[Measurement]:
        """Empty when all are done. While one goes on, so do all that can afford to."""
        baselines = {measurement.baseline for measurement in measurements}
        owed = {one.id for one in measurements if self._is_owed_a_process(one)}
        affordable = [one for one in measurements if one.id in owed or self._can_afford(one)]
        # A baseline's own cost drifts with the machine; only the ratios to it are pursued.
        pursued = (one for one in affordable if one.baseline or one.id not in baselines)
        if not owed and all(map(self._is_precise, pursued)):
            return []
        taking_part = {name for one in affordable for name in (one.id, one.baseline)}
        return [one for one in measurements if one.id in taking_part]

    def _is_owed_a_process(self, measurement: Measurement) -> bool:
        tally = self._pool.tallies.get(measurement.id)
        if tally is None:
            return True
        if tally.processes >= MIN_PROCESSES:
            return False
        return tally.seconds / tally.samples < SLOW_SECONDS or self._can_afford(measurement)

    def _can_afford(self, measurement: Measurement) -> bool:
        tally = self._pool.tallies[measurement.id]
        after_next = tally.seconds * (1 + 1 / tally.processes)
        return tally.processes < self.max_processes and after_next <= self._budget(measurement.id)

    def _is_precise(self, measurement: Measurement) -> bool:
        below = [measurement.baseline] if measurement.baseline else []
        estimate = self._pool.ratio([measurement.id], below) or self._pool.cost([measurement.id])
        precision = estimate.precision if estimate else None
        return precision is not None and precision <= self._sampling.precision


class CountingRule:
    """For counts of instructions, which vary with the input alone: a fixed number of processes."""

    max_processes = MIN_PROCESSES_FOR_INTERVAL

    def __init__(self, pool: SamplePool) -> None:
        self._pool = pool

    def allowance(self, _name: str) -> float:
        return 0

    def next_process(self, measurements: Sequence[Measurement]) -> list[Measurement]:
        tallies = (self._pool.tallies.get(measurement.id) for measurement in measurements)
        done = all(tally and tally.processes >= self.max_processes for tally in tallies)
        return [] if done else list(measurements)
