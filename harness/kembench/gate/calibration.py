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
from kembench.gate.verdicts import GateVerdict
from kembench.planning.cases import case_key

MAX_FALSE_ALARMS = 0.01
MAX_UNDECIDED = 0.05
MIN_CAUGHT = 0.95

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


def calibrate(
    gate: Gate, settings: GateSettings, scenario: str, runs: int, slowdown: float
) -> Score:
    """`idle`, `busy`, or `planted`, which slows one measurement, another in each run."""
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
            planted = {victim: slowdown} if scenario == "planted" else {}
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
                one.ratio.value
                for one in comparison.changes
                if one.ratio and one.measurement.id in planted
            ]
            step()
    seconds = (time.monotonic() - start) / runs
    if scenario != "planted":
        return Score(scenario, runs, false_alarms, undecided, None, None, seconds)
    ratio = statistics.median(ratios) if ratios else None
    return Score(scenario, runs, false_alarms, undecided, caught, ratio, seconds)


@contextmanager
def _busy_core() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", SPIN], start_new_session=True) as spinner:
        try:
            yield
        finally:
            spinner.kill()
