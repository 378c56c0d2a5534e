"""What a figure shows, apart from how it is drawn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf

from kembench.analysis.exhibits import Exhibit
from kembench.analysis.numbers import Number
from kembench.analysis.selector import PREPARED, SAMPLED, Subject
from kembench.analysis.source import CPU_NOTE, UNIT_NOTE, Point
from kembench.analysis.views import FigureView
from kembench.stats.summary import csv_text


@dataclass(frozen=True)
class Mark:
    """A point as plotted. Without a number it is drawn as a gap."""

    point: Point
    number: Number | None
    published: Number | None
    across: int | None = None
    """Its size, if that is the horizontal axis."""


@dataclass(frozen=True)
class Panel:
    """One operation of one run in one unit, so that no axis mixes units."""

    run: str
    heading: str
    axis_label: str
    marks: tuple[Mark, ...]


@dataclass(frozen=True)
class Chart:
    """`neutral` is the value that means no change, on a chart of comparisons."""

    name: str
    title: str
    view: FigureView
    panels: tuple[Panel, ...]
    neutral: float | None
    marks: tuple[Mark, ...]
    """Those of all panels, in the order of selection, which is the order of the rows."""
    warnings: tuple[str, ...] = ()
    """They stay in the figure in every style."""


def exhibit_chart(exhibit: Exhibit[FigureView]) -> Chart | None:
    """None if there is not one number to draw."""
    view = exhibit.view
    marks = [
        mark
        for mark in _with_methods_named(list(_marks(exhibit)))
        if view.sweep is None or view.sweep in dict(mark.point.subject.parameters)
    ]
    if view.sweep:
        marks = _best_sampled(marks)
    if view.across:
        marks = _one_per_variant(marks, view.across)
    if not any(mark.number for mark in marks):
        return None
    groups: dict[tuple[str, str, str], list[Mark]] = {}
    for mark in marks:
        subject = mark.point.subject
        heading = subject.operation + f" on {mark.point.target}" * (not exhibit.target)
        groups.setdefault((mark.point.run, heading, subject.metric), []).append(mark)
    panels = []
    for (run, operation, metric), group in groups.items():
        ambiguous = sum(key[:2] == (run, operation) for key in groups) > 1
        heading = f"{operation}, {metric}" if ambiguous else operation
        units = list(dict.fromkeys(mark.point.unit for mark in group if mark.point.unit))
        for unit in units or [""]:
            shown = tuple(mark for mark in group if mark.point.unit in (unit, None))
            panels.append(Panel(run, heading, _axis_label(view, unit), shown))
    neutral = None if view.show == "value" else float(view.compare == "ratio")
    mixed = exhibit.mixes_units and (view.cost_model or any(mark.published for mark in marks))
    warnings = (UNIT_NOTE,) * mixed + (CPU_NOTE,) * any(mark.point.cpu for mark in marks)
    return Chart(exhibit.name, exhibit.title, view, tuple(panels), neutral, tuple(marks), warnings)


def chart_csv(chart: Chart) -> str:
    """The plotted numbers, not rounded to their intervals."""
    header = "variant target operation parameters run security baseline unit value low high paper"
    return csv_text(
        [
            *header.split(),
            "caveat",
            "metric",
            *[f"{chart.view.across}_bytes"] * bool(chart.view.across),
        ],
        (_csv_line(chart, panel, mark) for panel in chart.panels for mark in panel.marks),
    )


def _csv_line(chart: Chart, panel: Panel, mark: Mark) -> list[object]:
    point, number = mark.point, mark.number
    return [
        point.subject.variant,
        point.target,
        point.subject.operation,
        point.subject.setting,
        point.run,
        point.security,
        point.baseline.variant if point.baseline and chart.neutral is not None else None,
        panel.axis_label,
        *((number.value, number.low, number.high) if number else (None, None, None)),
        mark.published.value if mark.published else None,
        point.caveat_text,
        point.subject.metric,
        *[mark.across] * bool(chart.view.across),
    ]


def _with_methods_named(marks: list[Mark]) -> list[Mark]:
    """Beside prepared keys, the plain method needs a label too."""
    if not any(PREPARED in dict(mark.point.subject.parameters) for mark in marks):
        return marks
    return [
        replace(one, point=replace(one.point, subject=one.point.subject.with_method))
        for one in marks
    ]


def _best_sampled(marks: Sequence[Mark]) -> list[Mark]:
    """A line has one point for each group: the one for which the most parties were timed."""
    rivals: dict[tuple[str, str, Subject], list[Mark]] = {}
    for mark in marks:
        rivals.setdefault(
            (mark.point.run, mark.point.target, mark.point.subject.unsampled), []
        ).append(mark)

    def merit(mark: Mark) -> tuple[bool, float]:
        return mark.number is not None, dict(mark.point.subject.parameters).get(SAMPLED, inf)

    return [max(group, key=merit) for group in rivals.values()]


def _one_per_variant(marks: Sequence[Mark], size: str) -> list[Mark]:
    """Points have no label for their parameters, so each variant takes its lowest."""
    kept: dict[tuple[str, str, Subject], Mark] = {}
    for mark in sorted(marks, key=lambda one: one.point.subject.parameters):
        point = mark.point
        if mark.number and (across := dict(point.sizes).get(size)):
            key = (point.run, point.target, replace(point.subject, parameters=()))
            kept.setdefault(key, replace(mark, across=across))
    return list(kept.values())


def _marks(exhibit: Exhibit[FigureView]) -> Iterator[Mark]:
    """Only comparisons carry the paper's figure: its costs do not belong on our axis."""
    for point in [one for model in exhibit.models for one in model.labelled()] or exhibit.points:
        if exhibit.view.show == "value":
            yield Mark(point, point.value, None)
        elif point.baseline:
            yield Mark(point, exhibit.comparison(point), exhibit.published_comparison(point))


def _axis_label(view: FigureView, unit: str) -> str:
    if view.show == "value" or not unit:
        return unit
    return f"change in {unit} (%)" if view.compare == "change" else f"ratio of {unit}"
