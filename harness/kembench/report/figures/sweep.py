"""A figure with a line for each variant, over the values of a parameter."""

import math

from matplotlib.ticker import NullLocator

from kembench.analysis.charts import Chart, Mark
from kembench.report.figures.palette import MARKERS, line_colours
from kembench.report.figures.scales import hollow, intervals, value_axis
from kembench.report.figures.sheet import Needs, Sheet, legend_key
from kembench.report.styles import Style
from kembench.runs.model import format_parameters

MAX_TICKS = 8


def draw_sweep(chart: Chart, style: Style) -> Sheet:
    sweep, scale = chart.view.sweep or "", style.scale
    settings = {pair for mark in chart.marks for pair in mark.point.quantity.unsampled.parameters}
    varied = {name for name, _ in settings if sum(name == other for other, _ in settings) > 1}
    fixed = sorted(f"{name}={value}" for name, value in settings if name not in (*varied, sweep))

    def series(mark: Mark) -> str:
        quantity = mark.point.quantity.unsampled
        others = (f"{name}={one}" for name, one in quantity.parameters if name in varied - {sweep})
        build = format_parameters({}, quantity.build).split()
        return " ".join([mark.point.labelled(quantity.variant), *build, *others])

    def step(mark: Mark) -> int:
        return dict(mark.point.quantity.parameters)[sweep]

    variants = {series(mark): mark.point.quantity.variant for mark in chart.marks}
    colours = dict(zip(variants, line_colours(list(variants.values())), strict=True))
    markers = {name: MARKERS[at % len(MARKERS)] for at, name in enumerate(variants)}
    dashed = {
        series(mark)
        for mark in chart.marks
        if dict(mark.point.quantity.parameters).get(chart.view.dashed or "")
    }
    keys = [legend_key(name, markers[name], colour, scale) for name, colour in colours.items()]
    for key, (name, colour) in zip(keys, colours.items(), strict=True):
        key.set(ls="--" if name in dashed else "-", color=colour, lw=1.1 * scale)
    steps = sorted(set(map(step, chart.marks)))
    sheet = Sheet(chart, style, Needs(margin=0, narrowest=20, width=30, height=17), keys)
    for subplot in sheet.subplots:
        axes = subplot.axes
        for key, (name, colour) in zip(keys, colours.items(), strict=True):
            marks = {step(mark): mark for mark in subplot.panel.marks if series(mark) == name}
            ours = {at: mark.number.value for at, mark in marks.items() if mark.number}
            # NaN breaks the line at a gap, which seaborn's lineplot would bridge.
            (line,) = axes.plot(steps, [ours.get(at, math.nan) for at in steps])
            line.set(ls=key.get_linestyle(), lw=1.1 * scale, color=colour)
            line.set(marker=markers[name], ms=5 * scale, mew=0.7)
            for at in (at for at in ours if marks[at].point.caveats):
                hollow(axes, at, ours[at], markers[name], colour, scale)
            printed = {at: mark.published.value for at, mark in marks.items() if mark.published}
            axes.plot(
                list(printed), list(printed.values()), "D", mfc="none", mec=colour, ms=5 * scale
            )
        intervals(axes, "y", [(step(mark), mark) for mark in subplot.panel.marks])
        value_axis(sheet, subplot, "y", chart)
        if chart.view.log_sweep:
            axes.set_xscale("log" if steps[0] > 0 else "symlog", base=2)
            axes.xaxis.set_minor_locator(NullLocator())
        ticks = steps[:: math.ceil(len(steps) / MAX_TICKS)]
        axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        axes.set_xlabel(sheet.fitted(f"{sweep}, at {', '.join(fixed)}" if fixed else sweep))
    sheet.settle()
    return sheet
