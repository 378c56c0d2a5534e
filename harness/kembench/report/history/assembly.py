"""Makes history.csv and its page."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kembench.errors import InputError
from kembench.report.destination import refuse_foreign, replace_report
from kembench.report.history.plot import figure_text, plot
from kembench.report.history.timeline import Snapshot, read_timeline
from kembench.report.history.tracks import Difference, Line, Track, tracks_of
from kembench.report.html.page import templates
from kembench.runs.folder import RunFolder
from kembench.stats.summary import csv_text

COLUMNS = (
    "variant,target,operation,parameters,metric,run,created,commit,modified,unit,counter,"
    "estimate,low,high,baseline,ratio,ratio_low,ratio_high,step,ratio_step,break,note"
)


@dataclass(frozen=True)
class HistoryOutcome:
    """The page to open, and what it shows in one line."""

    index: Path
    summary: str


def write_history(folders: Sequence[RunFolder], out: Path) -> HistoryOutcome:
    if RunFolder(out).record.exists():
        raise InputError(f"{out} is a run folder and takes no history; choose another --out")
    refuse_foreign(out, folders)
    timeline = read_timeline(folders)
    tracks = list(tracks_of(timeline))
    steps = [
        (at, number, track, line, step)
        for number, track in enumerate(tracks)
        for line in track.lines
        for at, step in line.steps.items()
    ]
    page = templates().get_template("history.html.j2")
    files = {
        "history.csv": csv_text(
            COLUMNS.split(","), (line for one in tracks for line in _csv_lines(one, timeline))
        ),
        "index.html": page.render(
            timeline=timeline,
            tracks=tracks,
            steps=sorted(steps, key=lambda one: -one[0]),
            breaks=_breaks(tracks),
            plot=plot,
            figure_text=figure_text,
        ),
    }
    replace_report(out, files)
    summary = f"runs: {len(timeline)}; measurements: {len(tracks)}; steps: {len(steps)}"
    if rebuilt := sum(one.rebuilt for one in timeline):
        summary += f"; runs whose summary.csv is missing or damaged: {rebuilt}"
    return HistoryOutcome(out / "index.html", summary)


def _breaks(tracks: Sequence[Track]) -> list[tuple[int, Difference, list[str]]]:
    """Each change once, with the targets whose lines it breaks. The newest first."""
    targets: dict[tuple[int, Difference], set[str]] = defaultdict(set)
    for track in tracks:
        for line in track.lines:
            for at, differences in line.breaks.items():
                for difference in differences:
                    targets[at, difference].add(track.key[1])
    return [(*one, sorted(targets[one])) for one in sorted(targets, reverse=True)]


def _csv_lines(track: Track, timeline: Sequence[Snapshot]) -> Iterator[list[object]]:
    steps, ratio_steps = _changes(track.estimates), _changes(track.ratios)
    breaks: dict[int, dict[str, None]] = defaultdict(dict)
    for line in track.lines:
        for at, differences in line.breaks.items():
            breaks[at] |= dict.fromkeys(name for name, _, _ in differences)
    for at, run in enumerate(timeline):
        if reading := run.readings.get(track.key):
            yield [
                *track.key,
                run.label,
                run.created.isoformat(),
                run.commit,
                "yes" if run.modified else "no",
                reading.conditions.unit,
                reading.conditions.counter,
                *(reading.estimate or [None] * 3),
                reading.baseline,
                *(reading.ratio or [None] * 3),
                steps.get(at),
                ratio_steps.get(at),
                ";".join(breaks.get(at, ())),
                reading.note,
            ]


def _changes(lines: Sequence[Line]) -> dict[int, float]:
    return {at: step.change for line in lines for at, step in line.steps.items()}
