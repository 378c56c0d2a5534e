"""The sentences under a sweep. A hollow point has one meaning, and other caveats get a sign."""

from collections.abc import Iterable, Iterator, Sequence

from kembench.analysis.charts import Chart
from kembench.analysis.display_names import capitalised, security_warning, value_name
from kembench.analysis.lines import Line, LinePanel
from kembench.analysis.numbers import Number
from kembench.analysis.papers import PaperView
from kembench.analysis.series_names import SeriesNames
from kembench.report.figures.labels import FOOTNOTE_SIGNS, explain_drift, explain_extrapolated
from kembench.stats.caveats import CaveatKind

SECURITY = "Security: "
MAX_NAMED = 3
NARROWEST_INTERVAL = 0.003
"""Of its value. A line hides a narrower one."""


def common_to_all(chart: Chart) -> Iterator[str]:
    """What the labels leave out, and each setting of which the run has one value of several."""
    view, points = chart.view, [mark.point for mark in chart.marks]
    has_own_caption = isinstance(view, PaperView) and view.note
    if not has_own_caption and (shared := SeriesNames(points, [view.sweep or ""]).shared):
        yield f"All lines: {shared}."
    for name in dict.fromkeys(name for one in view.select for name in one.parameters):
        wanted = {value for one in view.select for value in one.parameters.get(name, [])}
        found = {value for one in points for own, value in one.quantity.parameters if own == name}
        if name != view.sweep and len(found) == 1 < len(wanted):
            yield f"This run has only the case of {value_name(name, *found)}."


class SweepNotes:
    def __init__(self, panels: Sequence[LinePanel], sweep: str, last_step: int) -> None:
        self._sweep, self._last_step = sweep, last_step
        self._lines = [line for panel in panels for line in panel.lines]
        self._costs = [line for panel in panels if panel.neutral is None for line in panel.lines]
        each = [self._remarks(line) for line in self._lines]
        self._signs: dict[str, str] = {}
        for remark in dict.fromkeys(remark for own in each for remark in own):
            number = sum(map(bool, self._signs.values()))
            sign = FOOTNOTE_SIGNS[number] if number < len(FOOTNOTE_SIGNS) else f"[{number + 1}]"
            # Without a sign, a reader would take the security label for the baseline's too.
            needs_sign = remark.startswith(SECURITY) and any(one.baseline for one in panels)
            is_general = all(remark in own for own in each) and not needs_sign
            self._signs[remark] = "" if is_general else sign

    def signs(self, line: Line) -> str:
        """What follows its label."""
        return "".join(self._signs[remark] for remark in self._remarks(line))

    def sentences(self) -> Iterator[str]:
        marks = [mark for line in self._lines for mark in line.marks.values()]
        numbers = [mark.number for mark in marks if mark.number]
        if any(map(_has_visible_interval, numbers)):
            yield "Shading shows 95% intervals."
        yield from explain_drift(mark.point for line in self._costs for mark in line.marks.values())
        yield from explain_extrapolated(mark.point for mark in marks if mark.number)
        for remark, sign in self._signs.items():
            yield f"{sign}\N{NO-BREAK SPACE}{remark}." if sign else f"{remark}."
        absent = [
            line.label
            for line in self._lines
            if not any(mark.number for mark in line.marks.values())
        ]
        if absent:
            yield f"Not measured: {_some(absent)}."

    def _remarks(self, line: Line) -> list[str]:
        """Each says where it holds, unless it holds for the whole line."""
        drawn = {step: mark for step, mark in line.marks.items() if mark.number}
        steps: dict[str, list[int]] = {}
        for step, mark in line.marks.items():
            if mark.number is None:
                remarks = ["not measured"] if drawn else []
            else:
                caveats = mark.point.caveats
                remarks = [
                    str(one) for one in caveats if one.kind is not CaveatKind.SAMPLED_PARTIES
                ]
                remarks += ["too few samples for an interval"] if mark.number.bounds is None else []
            for remark in remarks:
                steps.setdefault(remark, []).append(step)
        remarks = [
            capitalised(remark if own == list(drawn) else f"{remark} {self._at(own, line)}")
            for remark, own in steps.items()
        ]
        if drawn and (last := max(line.marks)) < self._last_step:
            remarks.append(f"Measured only up to {value_name(self._sweep, last)}")
        warnings = {security_warning(mark.point.security) for mark in drawn.values()}
        return [*remarks, *(f"{SECURITY}{warning}" for warning in warnings if warning)]

    def _at(self, steps: Sequence[int], line: Line) -> str:
        first = value_name(self._sweep, steps[0])
        if len(steps) == 1:
            return f"at {first}"
        return f"from {first} on" if list(line.marks)[-len(steps) :] == steps else "at some points"


def _has_visible_interval(number: Number) -> bool:
    low, high = number.bounds or (0, 0)
    return high - low > NARROWEST_INTERVAL * (100 if number.percent else abs(number.value))


def _some(names: Iterable[str]) -> str:
    own = list(dict.fromkeys(names))
    more = f" and {len(own) - MAX_NAMED} more" if len(own) > MAX_NAMED else ""
    return "; ".join(own[:MAX_NAMED]) + more
