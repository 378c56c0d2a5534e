"""What every kind of figure draws alike: the axis of values, intervals and caveats."""

from collections.abc import Sequence
from typing import Any, Literal

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullLocator

from kembench.analysis.charts import Chart, Mark
from kembench.analysis.numbers import Number
from kembench.report.figures.labels import axis_label
from kembench.report.figures.palette import INK
from kembench.report.figures.sheet import Sheet, Subplot

LOG_SCALE_SPREAD = 50
"""The ratio of the largest value to the smallest from which an axis is logarithmic."""
TICK_STEPS = (1, 2, 2.5, 5, 10)

Direction = Literal["x", "y"]


def value_axis(sheet: Sheet, subplot: Subplot, along: Direction, chart: Chart) -> None:
    """Comparisons show the line of no change."""
    axes, label = subplot.axes, axis_label(chart.view, subplot.panel.unit)
    axis: Axis = axes.xaxis if along == "x" else axes.yaxis
    numbers = [mark.number for mark in subplot.panel.marks if mark.number]
    if numbers and chart.neutral is not None:
        (axes.axvline if along == "x" else axes.axhline)(chart.neutral, color=INK, linewidth=0.8)
        axis.set_major_locator(MaxNLocator(5, steps=TICK_STEPS))
    elif numbers and scale_for(axes, along, numbers, chart.view.log_values):
        label += " (log scale)"
    if along == "y" and len(label) > 26:
        label = label.replace(" (", "\n(") if " (" in label else label.replace(" of ", " of\n", 1)
    # seaborn hides the label of an axis that has no ticks yet.
    axis.set_label_text(sheet.fitted(label) if along == "x" else label, visible=True)


def scale_for(axes: Axes, along: Direction, numbers: Sequence[Number], wants_log: bool) -> bool:
    """Values start at zero, or the axis is logarithmic. Returns which."""
    axis: Axis = axes.xaxis if along == "x" else axes.yaxis
    least, most = min(one.value for one in numbers), max(one.high or one.value for one in numbers)
    spread = LOG_SCALE_SPREAD * least < most
    logarithmic = least > 0 and (spread or (wants_log and most > 3 * least))
    if logarithmic:
        axes.set(**{f"{along}scale": "log"})
        wide = most > 300 * least  # A narrow one holds too few powers of ten.
        axis.set_major_locator(LogLocator(numticks=6) if wide else LogLocator(subs=(1, 2, 5)))
        axis.set_minor_locator(NullLocator())
    else:
        axes.set(**{f"{along}lim": (0, 1.08 * most or 1)})
        axis.set_major_locator(MaxNLocator(4, steps=TICK_STEPS))
    axis.set_major_formatter(EngFormatter(sep=""))
    return logarithmic


def hollow(axes: Axes, x: float, y: float, marker: str, colour: str, scale: float) -> None:
    """Covers the marker of a figure that has a caveat."""
    axes.plot(x, y, marker=marker, ms=5 * scale, mfc="white", mec=colour, mew=1, zorder=3.5)


def intervals(axes: Axes, along: Direction, marks: Sequence[tuple[float, Mark]]) -> None:
    """Drawn over the markers, since a good interval is narrower than its marker."""
    spans = [
        (place, number.value, number.value - number.low, number.high - number.value)
        for place, mark in marks
        if (number := mark.number) and number.low is not None and number.high is not None
    ]
    if not spans:
        return
    places, values, *errors = zip(*spans, strict=True)
    look: dict[str, Any] = {"fmt": "none", "ecolor": INK, "lw": 0.6, "capsize": 3, "zorder": 4}
    if along == "x":
        axes.errorbar(values, places, xerr=errors, capthick=0.5, **look)
    else:
        axes.errorbar(places, values, yerr=errors, capthick=0.5, **look)
