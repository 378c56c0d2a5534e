"""The words on a figure's axis of values, which its CSV shares, and those for its caveats."""

from collections.abc import Iterator

from kembench.analysis.charts import Chart
from kembench.analysis.views import FigureView
from kembench.stats.caveats import CaveatKind, merged

MAX_VARIANTS_NAMED = 3
PARTICULAR = (
    CaveatKind.NO_KNOWN_ANSWERS,
    CaveatKind.WAIVED,
    CaveatKind.SETTINGS,
    CaveatKind.OTHER_KECCAK,
    CaveatKind.OTHER_BUILD,
)
"""A reader cannot tell from a variant's name whether one of these concerns it."""


def axis_label(view: FigureView, unit: str) -> str:
    if view.show == "value" or not unit:
        return unit
    return f"change in {unit} (%)" if view.compare == "change" else f"ratio of {unit}"


def explain_hollow(chart: Chart) -> Iterator[str]:
    """One line for each caveat. It names its variants, unless all hollow points have it."""
    hollow = [mark.point for mark in chart.marks if mark.number and mark.point.caveats]
    variants = {point.quantity.variant for point in hollow}
    for caveat in merged(one for point in hollow for one in point.caveats):
        own = list(dict.fromkeys(one.quantity.variant for one in hollow if caveat in one.caveats))
        if caveat.kind not in PARTICULAR or len(own) == len(variants):
            yield f"hollow: {caveat}"
            continue
        names = ", ".join(own[:MAX_VARIANTS_NAMED])
        if len(own) > MAX_VARIANTS_NAMED:
            names += f" and {len(own) - MAX_VARIANTS_NAMED} more"
        yield f"hollow, for {names}: {caveat}"
