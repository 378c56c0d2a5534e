"""Draws a curve as inline SVG, with a few elements however many runs there are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markupsafe import Markup, escape

from kembench.analysis.history.timeline import HistoryPoint, Snapshot
from kembench.analysis.history.tracks import Curve
from kembench.analysis.numbers import Number

WIDTH, HEIGHT = 600, 150
LEFT, RIGHT, TOP, BOTTOM = 96, 585, 22, 126
LEAST_SPAN = 0.04
"""Of the vertical axis, as a fraction of its top, so that a quiet curve looks flat."""
MAX_DOTTED_RUNS = 60
MAX_LABELS = 12
COMMIT_TICKS = 5


@dataclass(frozen=True)
class _Scale:
    runs: int
    low: float
    high: float

    @classmethod
    def of(cls, curve: Curve, runs: int) -> "_Scale":
        ends = [end for figure in curve.figures.values() for end in figure if end is not None]
        low, high = min(ends), max(ends)
        pad = max((LEAST_SPAN * high or 1) - (high - low), 0) / 2
        return cls(runs, max(low - pad, min(low, 0)), high + pad)

    def x(self, at: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (at + 0.5) / self.runs, 1)

    def y(self, value: float) -> int:
        return round(BOTTOM - (BOTTOM - TOP) * (value - self.low) / (self.high - self.low))


def figure_text(figure: HistoryPoint, exact: bool) -> str:
    return str(Number(*figure, exact=exact))


def plot(curve: Curve, timeline: Sequence[Snapshot], exact: bool) -> Markup:
    scale = _Scale.of(curve, len(timeline))
    parts = [*_axes(scale, timeline), *_paths(curve, scale), *_marks(curve, scale, timeline)]
    if len(timeline) <= MAX_DOTTED_RUNS:
        parts += [
            f'<circle cx="{scale.x(at)}" cy="{scale.y(figure.value)}" r="2.5"><title>'
            f"{escape(timeline[at].name)}: {figure_text(figure, exact)}</title></circle>"
            for at, figure in curve.figures.items()
        ]
    opening = f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{escape(curve.axis)}">'
    return Markup(f"{opening}{''.join(parts)}</svg>")


def _axes(scale: _Scale, timeline: Sequence[Snapshot]) -> Iterator[str]:
    span = scale.high - scale.low
    decimals = next((places for places in range(6) if span * 10**places >= 20), 6)
    for value in (scale.low, scale.low + span / 2, scale.high):
        y = scale.y(value)
        yield f'<path class="grid" d="M{LEFT} {y}H{RIGHT}"/>'
        yield f'<text x="{LEFT - 5}" y="{y + 3}" text-anchor="end">{value:,.{decimals}f}</text>'
    last = len(timeline) - 1
    for at in sorted({round(last * tick / (COMMIT_TICKS - 1)) for tick in range(COMMIT_TICKS)}):
        x, name = scale.x(at), timeline[at].name
        name = name if len(name) <= 16 else f"{name[:7]}…{name[-8:]}"
        anchor = "end" if x > WIDTH - 50 else "middle"
        yield f'<path class="grid" d="M{x} {BOTTOM}v6"/>'
        yield f'<text x="{x}" y="{BOTTOM + 17}" text-anchor="{anchor}">{escape(name)}</text>'


def _paths(curve: Curve, scale: _Scale) -> Iterator[str]:
    """A run without a figure interrupts the curve, as a break does."""
    bars, points = [], []
    for at, (value, low, high) in curve.figures.items():
        x = scale.x(at)
        joined = at - 1 in curve.figures and at not in curve.breaks
        points.append(f"L{x} {scale.y(value)}" if joined else f"M{x} {scale.y(value)}h0")
        if low is not None and high is not None:
            bars.append(f"M{x} {scale.y(low)}V{scale.y(high)}")
    width = min((RIGHT - LEFT) / scale.runs, 4)
    yield f'<path class="interval" stroke-width="{width:.2f}" d="{"".join(bars)}"/>'
    yield f'<path class="curve" d="{"".join(points)}"/>'


def _marks(curve: Curve, scale: _Scale, timeline: Sequence[Snapshot]) -> Iterator[str]:
    """The newest are labelled here; the page's tables list them all."""
    breaks = {at - 0.5: ", ".join(one[0] for one in why) for at, why in curve.breaks.items()}
    steps: dict[float, str] = {
        at: f"{step.change:+.1%} at {timeline[at].name}" for at, step in curve.steps.items()
    }
    for kind, labels, y in (("break", breaks, TOP - 3), ("step", steps, TOP - 13)):
        if labels:
            rules = "".join(f"M{scale.x(at)} {y + 2}V{BOTTOM}" for at in labels)
            yield f'<path class="{kind}" d="{rules}"/>'
        free = float(WIDTH)
        for at, label in reversed(list(labels.items())[-MAX_LABELS:]):
            if (x := scale.x(at)) <= free:
                yield (
                    f'<text class="{kind}" x="{x}" y="{y}" text-anchor="end">{escape(label)}</text>'
                )
                free = x - 6 * (len(label) + 1)
