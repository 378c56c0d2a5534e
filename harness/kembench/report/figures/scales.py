"""What every kind of figure draws alike: the axis of values, intervals and caveats."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from kembench.analysis.charts import Chart, Mark
from kembench.analysis.numbers import Number
from kembench.report.figures.labels import axis_label
from kembench.report.figures.palette import INK
from kembench.report.figures.sheet import Sheet, Subplot
from kembench.report.figures.typeface import SUPERSCRIPTS

LOG_SCALE_SPREAD = 50
"""The ratio of the largest value to the smallest from which an axis is logarithmic."""
POWERS_OF_TEN_SPREAD = 300
"""From this ratio on, the ticks are powers of ten. A narrower axis holds too few of them."""
MULTIPLIERS = ((10**12, "trillions"), (10**9, "billions"), (10**6, "millions"), (1000, "thousands"))
PLAIN_BELOW = 10_000
TICK_STEPS = (1, 2, 2.5, 5, 10)

Direction = Literal["x", "y"]


def value_axis(sheet: Sheet, subplot: Subplot, along: Direction, chart: Chart) -> None:
    """Comparisons show the line of no change."""
    compares_times = subplot.panel.unit == "ns" and chart.view.show == "comparison"
    unit = "time" if compares_times else subplot.panel.unit
    axes, label = subplot.axes, axis_label(chart.view, unit)
    axis: Axis = axes.xaxis if along == "x" else axes.yaxis
    numbers = [mark.number for mark in subplot.panel.marks if mark.number]
    if numbers and chart.neutral is not None:
        (axes.axvline if along == "x" else axes.axhline)(chart.neutral, color=INK, linewidth=0.8)
        axis.set_major_locator(MaxNLocator(5, steps=TICK_STEPS))
    elif numbers:
        label = scale_for(axes, along, numbers, chart.view.log_values).label(label)
    if along == "y" and len(label) > 26:
        label = label.replace(" (", "\n(") if " (" in label else label.replace(" of ", " of\n", 1)
    if along == "x" and "\n" in sheet.fitted(label) and not label.endswith("(%)"):
        label = label.replace(" (", "\n(", 1)
    axis.set_label_text(sheet.fitted(*label.splitlines()) if along == "x" else label)


@dataclass(frozen=True)
class Scale:
    logarithmic: bool
    multiplier: str = ""
    """Such as `millions`. It holds for every tick of the axis."""

    def label(self, unit: str) -> str:
        remarks = ", ".join(
            filter(None, (self.multiplier, "log scale" if self.logarithmic else ""))
        )
        return f"{unit} ({remarks})" if remarks else unit


def scale_for(
    axes: Axes, along: Direction, numbers: Sequence[Number], wants_log: bool, *, plain: bool = False
) -> Scale:
    """Values start at zero, or the axis is logarithmic. A `plain` one has no multiplier."""
    axis: Axis = axes.xaxis if along == "x" else axes.yaxis
    least, most = _ends(numbers)
    logarithmic = is_logarithmic(numbers, wants_log)
    if logarithmic:
        axes.set(**{f"{along}scale": "log"})
        axis.set_minor_locator(NullLocator())
        if most > POWERS_OF_TEN_SPREAD * least:
            axis.set_major_locator(LogLocator(numticks=8))
            axis.set_major_formatter(lambda value, _: _power_of_ten(value))
            return Scale(logarithmic)
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    else:
        axes.set(**{f"{along}lim": (0, 1.08 * most or 1)})
        axis.set_major_locator(MaxNLocator(4, steps=TICK_STEPS))
    factor, word = next(
        (one for one in MULTIPLIERS if (3 * least if logarithmic else most / 1.5) >= one[0]),
        (1, ""),
    )
    if plain or most < PLAIN_BELOW:
        factor, word = 1, ""
    axis.set_major_formatter(lambda value, _: f"{value / factor:,.10g}")
    return Scale(logarithmic, word)


def is_logarithmic(numbers: Sequence[Number], wants_log: bool) -> bool:
    least, most = _ends(numbers)
    return least > 0 and most > (3 if wants_log else LOG_SCALE_SPREAD) * least


def _ends(numbers: Sequence[Number]) -> tuple[float, float]:
    return min(one.value for one in numbers), max(one.high or one.value for one in numbers)


def _power_of_ten(value: float) -> str:
    exponent = str(round(math.log10(value)))
    return "10" + exponent.translate(str.maketrans("0123456789-", SUPERSCRIPTS))


def intervals(
    axes: Axes,
    along: Direction,
    marks: Sequence[tuple[float, Mark]],
    colours: str | Sequence[str] = INK,
) -> None:
    """Thin whiskers under the markers, in one colour or in one for each mark."""
    each = [colours] * len(marks) if isinstance(colours, str) else colours
    spans = [
        (place, number.low, number.high, colour)
        for (place, mark), colour in zip(marks, each, strict=True)
        if (number := mark.number) and number.low is not None and number.high is not None
    ]
    if spans:
        places, lows, highs, shown = zip(*spans, strict=True)
        whiskers = axes.hlines if along == "x" else axes.vlines
        whiskers(places, lows, highs, colors=shown, linewidth=0.8, zorder=2.5)
