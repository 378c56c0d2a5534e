"""One measurement through the runs: its lines, where they break, and their steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kembench.analysis.selector import TIMED
from kembench.report.history.steps import find_steps
from kembench.report.history.summaries import Key
from kembench.report.history.timeline import Conditions, Figure, Reading, Snapshot

Difference = tuple[str, str, str]
"""What changed, from what, and to what."""


class Step(NamedTuple):
    since: int
    """The last run at the old level."""
    change: float


@dataclass
class Line:
    """The figures that share an axis. Everything is keyed by the run's place in the timeline."""

    axis: str
    figures: dict[int, Figure] = field(default_factory=dict)
    breaks: dict[int, tuple[Difference, ...]] = field(default_factory=dict)
    steps: dict[int, Step] = field(default_factory=dict)


@dataclass(frozen=True)
class Track:
    """A new unit or baseline gets a line of its own, so that no axis mixes them."""

    key: Key
    ratios: list[Line]
    estimates: list[Line]

    @property
    def lines(self) -> list[Line]:
        return self.ratios + self.estimates

    @property
    def exact(self) -> bool:
        return self.key[-1] not in TIMED

    @property
    def title(self) -> str:
        variant, target, operation, parameters, metric = self.key
        return f"{' '.join(filter(None, (variant, operation, parameters)))}: {metric} ({target})"


def tracks_of(timeline: Sequence[Snapshot]) -> Iterator[Track]:
    """By target, and then in the order of the newest run that has them."""
    keys = dict.fromkeys(key for snapshot in reversed(timeline) for key in snapshot.readings)
    for key in sorted(keys, key=lambda one: one[1]):
        readings = {at: one.readings[key] for at, one in enumerate(timeline) if key in one.readings}
        exact = key[-1] not in TIMED
        ratios, estimates = (_lines(readings, exact, of_ratio) for of_ratio in (True, False))
        yield Track(key, ratios, estimates)


def _lines(readings: dict[int, Reading], exact: bool, of_ratio: bool) -> list[Line]:
    lines: dict[str, Line] = {}
    stretches: list[tuple[Line, list[int]]] = []
    last = None
    for at, reading in readings.items():
        if (figure := reading.ratio if of_ratio else reading.estimate) is None:
            continue
        unit = reading.conditions.unit
        axis = f"ratio of {unit} to {reading.baseline}" if of_ratio else unit
        line = lines.get(axis) or lines.setdefault(axis, Line(axis))
        line.figures[at] = figure
        if last and (differences := _differences(last, reading, of_ratio)):
            line.breaks[at] = differences
        if last is None or at in line.breaks:
            stretches.append((line, []))
        stretches[-1][1].append(at)
        last = reading
    for line, places in stretches:
        figures = [line.figures[at] for at in places]
        if exact:
            figures = [Figure(one.value, one.value, one.value) for one in figures]
        counted = exact or readings[places[0]].conditions.unit.startswith("emulated instructions")
        for index, change in find_steps(figures, counted=counted).items():
            since, at = places[index - 1], places[index]
            if counted or not _same_binaries(readings[since], readings[at], of_ratio):
                line.steps[at] = Step(since, change)
    return list(lines.values())


def _differences(old: Reading, new: Reading, of_ratio: bool) -> tuple[Difference, ...]:
    found: list[Difference] = []
    if old.conditions != new.conditions:
        pairs = zip(Conditions._fields, old.conditions, new.conditions, strict=True)
        found += [pair for pair in pairs if pair[1] != pair[2]]
    if of_ratio and old.baseline != new.baseline:
        found.append(("baseline", old.baseline or "", new.baseline or ""))
    return tuple(found)


def _same_binaries(old: Reading, new: Reading, of_ratio: bool) -> bool:
    """Then it was the machine that moved."""
    return old.binaries == new.binaries is not None and (
        not of_ratio or old.baseline_binaries == new.baseline_binaries is not None
    )
