"""Sorts the marks of a sweep into named lines, and the lines into panels that stay readable."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from kembench.analysis.baseline_names import baseline_name
from kembench.analysis.charts import NO_CHANGE, Chart, Mark, Panel
from kembench.analysis.display_names import capitalised, value_name
from kembench.analysis.ets_model.modelled import COMPONENTS_OPERATION
from kembench.analysis.numbers import Number
from kembench.analysis.quantity import Quantity
from kembench.analysis.series_names import SeriesName, SeriesNames

MAX_LINES = 7
"""Six, and one to compare them with."""
MULTIPLES = {"thousand": 1000, "million": 10**6}
OURS = "ours"
"""The name of a panel's one line, beside the paper's figures for it."""


@dataclass(frozen=True)
class Line:
    """`name` tells it from the others of its panel, but for what `dashed` says."""

    name: str
    dashed: str
    """The setting for which it is dashed, if it is."""
    marks: dict[int, Mark]
    """By the value of the swept parameter, in rising order."""

    @property
    def label(self) -> str:
        return ", ".join(filter(None, (self.name, self.dashed)))


@dataclass(frozen=True)
class LinePanel(Panel):
    lines: tuple[Line, ...]
    neutral: float | None
    """The value that means no change, if the lines are comparisons."""
    baseline: str
    """What they are compared with."""
    source: int
    """The panel of the chart that it is a part of."""


def step_of(mark: Mark, chart: Chart) -> int:
    return dict(mark.point.quantity.parameters)[chart.view.sweep or ""]


def without_lone_steps(charts: Sequence[Chart], own_target: str) -> list[Chart]:
    """Beside a paper's whole sweep on its own target, one step on another is no figure."""

    def has_lines(chart: Chart) -> bool:
        return not chart.view.sweep or len({step_of(mark, chart) for mark in chart.marks}) > 1

    whole = [one.view for one in charts if one.target == own_target and has_lines(one)]
    return [chart for chart in charts if has_lines(chart) or chart.view not in whole]


class _Part(NamedTuple):
    """The marks of one group in one panel of the chart. Those of no group have no title."""

    title: str | None
    source: int
    marks: list[Mark]
    neutral: float | None


def line_panels(chart: Chart) -> list[LinePanel]:
    """One for each group and each panel of the chart, or several where the lines are too many."""
    # The model on our components would repeat our measurement. The CSV and the tables have it.
    sources = [
        _in_plain_unit(panel) if chart.neutral is None else panel
        for panel in chart.panels
        if panel.marks[0].point.quantity.operation != COMPONENTS_OPERATION
    ]
    parts = [few for part in _grouped(chart, sources) for few in _few_at_a_time(part, chart)]
    panels = []
    for title, at, marks, neutral in parts:
        source = sources[at]
        heading = title or source.heading
        if title and len({panel.heading for panel in sources}) > 1:
            heading += f", {_in_a_sentence(source.heading)}"
        # A title says what its lines share, so their names leave that out.
        peers = [mark for part in parts if part.title == title for mark in part.marks]
        lines = _lines(marks, chart.marks if title is None else peers, chart)
        is_named = title in lines[0].name.split(", ")
        if len(lines) == 1 and is_named and any(one.published for one in marks):
            lines = (replace(lines[0], name=OURS),)
        points = [mark.point for mark in marks]
        baseline = "" if neutral is None else baseline_name(points) or "baseline"
        shown = source.run, capitalised(heading), source.unit, tuple(marks)
        panels.append(LinePanel(*shown, lines, neutral, baseline, at))
    return panels


def _in_plain_unit(panel: Panel) -> Panel:
    """A paper's `thousand cycles` become cycles, since the axis chooses its own multiplier."""
    word, _, unit = panel.unit.partition(" ")
    if word not in MULTIPLES:
        return panel
    marks = (
        replace(mark, number=Number(mark.number.value * MULTIPLES[word], exact=True))
        if mark.number
        else mark
        for mark in panel.marks
    )
    return replace(panel, unit=unit, marks=tuple(marks))


def _in_a_sentence(heading: str) -> str:
    return heading if heading[:2].isupper() else heading[:1].lower() + heading[1:]


def _grouped(chart: Chart, sources: Sequence[Panel]) -> Iterator[_Part]:
    """A relative group whose baseline is missing shows values. Its baseline alone is no panel."""
    drawn: set[int] = set()
    for group in chart.view.groups:
        for source, panel in enumerate(sources):
            places = [(group.place_of(mark.point.quantity.variant), mark) for mark in panel.marks]
            found = [(place, mark) for place, mark in places if place is not None]
            marks = [mark for _, mark in sorted(found, key=lambda pair: pair[0])]
            relative = [mark.relative for mark in marks if mark.relative and group.relative]
            is_baseline = group.relative and not relative and chart.neutral is None
            if any(mark.number for mark in relative):
                yield _Part(group.title, source, relative, NO_CHANGE[chart.view.compare])
                # What has no baseline, and is none, cannot be drawn here.
                baselines = {
                    mark.point.baseline.variant for mark in relative if mark.point.baseline
                }
                marks = [
                    one for one in marks if one.relative or one.point.quantity.variant in baselines
                ]
            elif any(mark.number for mark in marks) and not is_baseline:
                yield _Part(group.title, source, marks, chart.neutral)
            else:
                continue
            drawn |= set(map(id, marks))
    for source, panel in enumerate(sources):
        if others := [mark for mark in panel.marks if id(mark) not in drawn]:
            yield _Part(None, source, others, chart.neutral)


def _few_at_a_time(part: _Part, chart: Chart) -> Iterator[_Part]:
    """Split by the part of their names that needs the fewest panels, or else evenly."""
    lines = _by_line(part.marks, chart)
    if len(lines) <= MAX_LINES:
        yield part
        return
    names = SeriesNames((mark.point for mark in part.marks), [chart.view.sweep or ""])
    splits = []
    for field in range(len(SeriesName._fields)):
        split: dict[str, list[list[Mark]]] = {}
        for line in lines:
            split.setdefault(names.parts(line[0].point)[field], []).append(line)
        is_small = max(map(len, split.values())) <= MAX_LINES and 2 * len(split) <= len(lines)
        if is_small and "" not in split:
            splits.append(list(split.items()))
    size = math.ceil(len(lines) / math.ceil(len(lines) / MAX_LINES))
    even = [("", lines[at : at + size]) for at in range(0, len(lines), size)]
    for shared, own in min(splits, key=len, default=even):
        title = ", ".join(filter(None, (part.title, shared))) or part.title
        yield part._replace(title=title, marks=[mark for line in own for mark in line])


def _by_line(marks: Sequence[Mark], chart: Chart) -> list[list[Mark]]:
    lines: dict[Quantity, list[Mark]] = {}
    for mark in marks:
        quantity = mark.point.quantity.unsampled
        others = tuple(pair for pair in quantity.parameters if pair[0] != chart.view.sweep)
        lines.setdefault(replace(quantity, parameters=others), []).append(mark)
    return list(lines.values())


def _lines(marks: Sequence[Mark], peers: Sequence[Mark], chart: Chart) -> tuple[Line, ...]:
    """Each is named by what tells it from its peers, or else from the rest of the chart."""
    dashed = chart.view.dashed or ""
    along = [chart.view.sweep or "", dashed]
    among_peers = SeriesNames((mark.point for mark in peers), along)
    in_chart = SeriesNames((mark.point for mark in chart.marks), along)
    lines = []
    for own in _by_line(marks, chart):
        point = own[0].point
        setting = dict(point.quantity.parameters).get(dashed)
        steps = sorted(own, key=lambda mark: step_of(mark, chart))
        lines.append(
            Line(
                str(among_peers.parts(point)) or in_chart.name(point),
                value_name(dashed, setting) if setting else "",
                {step_of(mark, chart): mark for mark in steps},
            )
        )
    return tuple(lines)
