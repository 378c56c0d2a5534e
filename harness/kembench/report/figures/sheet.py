"""Fits a chart's panels, title, legend and notes into a style's page. Needs are given in ems."""

import itertools
import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D

from kembench.analysis.charts import Chart, Panel
from kembench.report.figures.labels import FOOTNOTE_SIGNS, axis_label, explanations
from kembench.report.figures.palette import INK
from kembench.report.styles import Style

UNBREAKABLE_SPACE = re.compile(
    rf"(?<= [{FOOTNOTE_SIGNS}]) |(?<=\blog) (?=scale)|(?<=portable) (?=C\b)"
)
NO_BREAK = "\N{NO-BREAK SPACE}"
EMS_PER_CHARACTER = 0.6
EMS_PER_LINE = 1.3
FREE_WIDTHS = (50, 110)
"""The least and the most that a figure takes where the style leaves it open."""
TITLE_SIZE = 1.15
SHRINKING = 0.96
"""By this factor the type gets smaller, step by step, until a figure fits its page."""


@dataclass(frozen=True)
class Needs:
    margin: float
    """Left of each line of panels."""
    narrowest: float
    width: float
    height: float
    spans_page: bool = False
    """One column of two is too narrow for it."""


@dataclass(frozen=True)
class Subplot:
    axes: Axes
    panel: Panel
    begins_line: bool


class _Layout:
    """At one width. Each run begins a line of panels, and a line that is too long is folded."""

    def __init__(
        self,
        chart: Chart,
        needs: Needs,
        width: float | None,
        title: str,
        keys: Sequence[Line2D],
        notes: Sequence[str],
    ) -> None:
        runs = sorted({panel.run for panel in chart.panels})
        by_run = [[panel for panel in chart.panels if panel.run == run] for run in runs]
        most = max(map(len, by_run))
        natural = min(max(needs.margin + most * needs.width, FREE_WIDTHS[0]), FREE_WIDTHS[1])
        self.width = width = width or natural
        fitting = max(1, int((width - needs.margin) / needs.narrowest))
        self.across = across = math.ceil(most / math.ceil(most / fitting))
        self.lines = [own[at : at + across] for own in by_run for at in range(0, len(own), across)]
        self.panel_width = (width - needs.margin) / across
        self.title = wrapped([title], width / TITLE_SIZE)
        self.foot = wrapped([" ".join(notes)], width)
        self.legend_columns, legend_height = _legend_shape(keys, width)
        self.foot_height = EMS_PER_LINE * len(self.foot) + (0.6 if self.foot else 0)
        self.below = self.foot_height + legend_height
        self.above = 1.5 * len(self.title) + (0.5 if self.title else 0)
        labels = [axis_label(chart.view, panel.unit) for panel in chart.panels]
        breaks = max(len(wrapped([label], self.panel_width - 1.5)) - 1 for label in labels)
        line_height = needs.height + 6 + EMS_PER_LINE * breaks
        self.height = self.above + len(self.lines) * line_height + self.below


class Sheet:
    """A figure that is too tall for a column spans the page, and then takes smaller type.

    `notes` are sentences for the foot. Without them, the foot explains the chart's marks.
    """

    def __init__(
        self,
        chart: Chart,
        style: Style,
        needs: Needs,
        keys: Sequence[Line2D],
        notes: Sequence[str] | None = None,
    ) -> None:
        title = chart.title if style.titled else ""
        notes = list(explanations(chart)) if notes is None else notes
        widths: list[float | None] = [*style.widths] or [None]
        tries = itertools.chain(
            ((inches, style.font_size) for inches in widths[-1 if needs.spans_page else 0 :]),
            ((widths[-1], style.font_size * SHRINKING**step) for step in itertools.count(1)),
        )
        for inches, em in tries:
            layout = _Layout(chart, needs, inches and 72 * inches / em, title, keys, notes)
            if inches is None or layout.height * em / 72 <= style.max_height:
                break
        self.em, self.scale = em, style.scale * em / style.font_size
        self.spans_page = inches != widths[0]
        self.panel_width = layout.panel_width
        matplotlib.rcParams["font.size"] = em
        self.figure = _framed(layout, em, keys)
        grid = self.figure.add_gridspec(len(layout.lines), layout.across)
        self.subplots = [
            Subplot(self.figure.add_subplot(grid[down, at]), panel, at == 0)
            for down, line in enumerate(layout.lines)
            for at, panel in enumerate(line)
        ]
        for subplot in self.subplots:
            # No ticks until the real ones are set: each is slow to build.
            subplot.axes.set(xticks=[], yticks=[])
            subplot.axes.set_title(self.fitted(subplot.panel.run, subplot.panel.heading))

    def fitted(self, *texts: str) -> str:
        """Wrapped to the width of a panel."""
        return "\n".join(wrapped(texts, self.panel_width - 1.5))

    def settle(self) -> None:
        """Lays it out once, not once for each format, and drops ticks whose labels would touch."""
        if engine := self.figure.get_layout_engine():
            engine.execute(self.figure)
            if sum(_thin_ticks(subplot.axes, self.em) for subplot in self.subplots):
                engine.execute(self.figure)
        self.figure.set_layout_engine(None)


def _framed(layout: _Layout, em: float, keys: Sequence[Line2D]) -> Figure:
    """With all but its panels, for which the layout engine gets the room that is left."""
    width, height = layout.width, layout.height
    room = (0, layout.below / height, 1, 1 - (layout.below + layout.above) / height)
    figure = Figure((width * em / 72, height * em / 72), layout=ConstrainedLayoutEngine(rect=room))
    FigureCanvasAgg(figure)  # Without one, each text that is measured gets a whole new raster.
    if layout.title:
        title = "\n".join(layout.title)
        figure.text(0.5, 1 - 0.4 / height, title, size=TITLE_SIZE * em, ha="center", va="top")
    if keys:
        legend = figure.legend(
            handles=keys,
            loc="lower center",
            bbox_to_anchor=(0.5, layout.foot_height / height),
            ncols=layout.legend_columns,
            frameon=False,
            borderaxespad=0,
            columnspacing=1.2,
            handlelength=1.5,
            handletextpad=0.4,
            labelspacing=0.3,
        )
        legend.set_in_layout(False)
    if layout.foot:
        figure.text(0.4 / width, 0.4 / height, "\n".join(layout.foot), va="bottom", color="#444444")
    return figure


def legend_key(label: str, marker: str, colour: str, scale: float) -> Line2D:
    edge = INK if colour == "none" else colour
    text = textwrap.fill(label, 44)
    return Line2D(
        [], [], ls="", marker=marker, ms=5 * scale, mfc=colour, mec=edge, mew=0.7, label=text
    )


def wrapped(texts: Sequence[str], ems: float) -> list[str]:
    letters = max(int(ems / EMS_PER_CHARACTER), 8)
    glued = (UNBREAKABLE_SPACE.sub(NO_BREAK, one) for one in texts)
    return [
        line.replace(NO_BREAK, " ")
        for one in glued
        for line in textwrap.wrap(one, letters, break_long_words=False, break_on_hyphens=False)
    ]


def _legend_shape(keys: Sequence[Line2D], width: float) -> tuple[int, float]:
    """Its columns and its height."""
    labels = [str(key.get_label()).splitlines() or [""] for key in keys]
    if not labels:
        return 1, 0
    widths = [EMS_PER_CHARACTER * max(map(len, lines)) + 3.3 for lines in labels]
    fitting = len(keys) if sum(widths) <= width else max(1, int(width / max(widths)))
    rows = math.ceil(len(keys) / fitting)
    tallest = sorted(map(len, labels))[-rows:]
    return math.ceil(len(keys) / rows), 0.8 + 1.35 * sum(tallest)


def _thin_ticks(axes: Axes, em: float) -> bool:
    low, high = axes.get_xlim()
    labels = [one for one in axes.get_xticklabels() if low <= one.get_position()[0] <= high]
    boxes = [one.get_window_extent() for one in labels]
    gap = 0.5 * em * axes.figure.dpi / 72
    for stride in range(1, len(labels) + 1):
        if all(left.x1 + gap <= right.x0 for left, right in itertools.pairwise(boxes[::stride])):
            if stride > 1:
                kept = labels[::stride]
                axes.set_xticks(
                    [one.get_position()[0] for one in kept], [one.get_text() for one in kept]
                )
            return stride > 1
    return False
