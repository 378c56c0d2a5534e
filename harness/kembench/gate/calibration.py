"""Runs the gate many times on unchanged code, to show how far it can be trusted on this machine."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace

from kembench.base.progress import progress_bar
from kembench.gate.regress import Gate
from kembench.gate.sampling import GateSettings
from kembench.gate.verdicts import Change, GateVerdict
from kembench.measure.plants import Hits, Plant
from kembench.planning.cases import case_key
from kembench.stats.estimators import Estimate
from kembench.stats.pool import Statistic

MAX_FALSE_ALARMS = 0.01
MAX_UNDECIDED = 0.05
MIN_CAUGHT = 0.95
RARE_ONE_IN = 20

SPIN = "import os; parent = os.getppid()\nwhile os.getppid() == parent: sum(range(10**5))"
"""Keeps a core busy, and ends when kembench does."""


@dataclass(frozen=True)
class Score:
    scenario: str
    runs: int
    false_alarms: int
    undecided: int
    caught: int | None
    planted_ratio: float | None
    seconds: float
    """Of one gate run."""

    @property
    def is_good(self) -> bool:
        return (
            self.false_alarms <= MAX_FALSE_ALARMS * self.runs
            and self.undecided <= MAX_UNDECIDED * self.runs
            and (self.caught is None or self.caught >= MIN_CAUGHT * self.runs)
        )


def plants(slowdown: float, rare_slowdown: float) -> dict[str, Plant]:
    """By scenario. `idle` and `busy` have none."""
    return {
        "planted": Plant(slowdown),
        "rare-input": Plant(rare_slowdown, Hits.SOME_INPUTS, RARE_ONE_IN),
        "rare-count": Plant(rare_slowdown, Hits.EVERY_NTH, RARE_ONE_IN),
    }


def calibrate(
    gate: Gate, settings: GateSettings, scenario: str, runs: int, plant: Plant | None
) -> Score:
    """A plant slows one measurement, another in each run."""
    measurements = [one for pairing in gate.pairings for one in pairing.shared]
    cases = {
        one.id: (one.target, case_key(pairing.head.build.variants[one.variant].variant, one))
        for pairing in gate.pairings
        for one in pairing.shared
    }
    false_alarms = undecided = caught = 0
    ratios, start = [], time.monotonic()
    with (
        _busy_core() if scenario == "busy" else nullcontext(),
        progress_bar(scenario, runs) as step,
    ):
        for run in range(runs):
            victim = measurements[run % len(measurements)].id
            planted = {victim: plant} if plant else {}
            comparison = gate.run(
                replace(settings, seed=settings.seed + run, planted=planted, quiet=True)
            )
            alarms = {
                one.measurement.id
                for one in comparison.changes
                if one.outcome is GateVerdict.REGRESSED
            }
            # A group's phases are timed in one case, so all of them are slowed.
            slowed = {name for name, case in cases.items() if planted and case == cases[victim]}
            false_alarms += bool(alarms - slowed or comparison.failures)
            undecided += bool(comparison.count(GateVerdict.UNDECIDED))
            caught += victim in alarms
            ratios += [
                ratio.value
                for one in comparison.changes
                if plant and one.measurement.id == victim and (ratio := _showing(one, plant))
            ]
            step()
    seconds = (time.monotonic() - start) / runs
    if plant is None:
        return Score(scenario, runs, false_alarms, undecided, None, None, seconds)
    typical = statistics.median(ratios) if ratios else None
    return Score(scenario, runs, false_alarms, undecided, caught, typical, seconds)


def _showing(change: Change, plant: Plant) -> Estimate | None:
    """The ratio that should equal the plant."""
    return change.ratio if plant.hits is Hits.ALL else change.rare.get(Statistic.MEAN)


@contextmanager
def _busy_core() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", SPIN], start_new_session=True) as spinner:
        try:
            yield
        finally:
            spinner.kill()
