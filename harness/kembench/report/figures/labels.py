"""The words on a figure's axis of values, which its CSV shares, and those for its caveats."""

from collections.abc import Iterable, Iterator, Sequence

from kembench.analysis.baseline_names import explain_baseline
from kembench.analysis.charts import Chart
from kembench.analysis.display_names import (
    name_parts,
    operation_name,
    security_warning,
    variant_name,
)
from kembench.analysis.point import Point
from kembench.analysis.views import FigureView
from kembench.stats.caveats import Caveat, CaveatKind, merged

FOOTNOTE_SIGNS = "*†‡§¶"
MAX_VARIANTS_NAMED = 3
NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
DRIFT = "The machine's speed drifted, so absolute costs whose intervals overlap cannot be ranked."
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


def whole_name(point: Point) -> str:
    """For a variant that stands alone, with no heading or caption to complete its name."""
    variant = point.quantity.variant
    name = variant_name(variant)
    return point.label or (str(name_parts(variant)) if name == variant else name)


def explanations(chart: Chart) -> Iterator[str]:
    """The sentences at the foot of a figure."""
    if chart.neutral is not None:
        yield explain_baseline([mark.point for mark in chart.marks])
    warnings = {security_warning(mark.point.security) for mark in chart.marks}
    if len(warnings) == 1 and (warning := warnings.pop()):
        yield f"Security of all: {warning}."
    numbers = [mark.number for mark in chart.marks if mark.number]
    if any(number.low != number.high for number in numbers):
        yield "Whiskers are 95% intervals."
    if chart.neutral is None:
        yield from explain_drift(mark.point for mark in chart.marks)
    if lacking := sum(number.bounds is None for number in numbers):
        verb = "has" if lacking == 1 else "have"
        yield f"{lacking} of the {len(numbers)} values {verb} no interval."
    if absent := len(chart.marks) - len(numbers):
        yield f"Not measured: {absent} of the {len(chart.marks)} selected values."
    yield from explain_hollow(chart)
    yield from chart.warnings


def explain_drift(costs: Iterable[Point]) -> Iterator[str]:
    if any(point.drifted for point in costs):
        yield DRIFT


def timed_parties(point: Point) -> set[int]:
    """From how many parties it or its baseline is extrapolated. Empty if all were timed."""
    return {one.timed_parties for one in point.caveats if one.kind is CaveatKind.SAMPLED_PARTIES}


def explain_extrapolated(points: Iterable[Point]) -> Iterator[str]:
    if timed := sorted({number for point in points for number in timed_parties(point)}):
        words = [NUMBER_WORDS[n - 1] if n <= len(NUMBER_WORDS) else f"{n:,}" for n in timed]
        parties = "party" if timed == [1] else "parties"
        yield f"Hollow points are extrapolated from {' or '.join(words)} {parties}."


def explain_hollow(chart: Chart) -> Iterator[str]:
    """A sentence for each caveat. It names its variants, unless all hollow points have it."""
    hollow = [mark.point for mark in chart.marks if mark.number and mark.point.caveats]
    variants = set(map(whole_name, hollow))
    caveats = merged(one for point in hollow for one in point.caveats)
    if all(map(timed_parties, hollow)):
        yield from explain_extrapolated(hollow)
        if any(one.kind is CaveatKind.RETRIES for one in caveats):
            yield "Where an operation retries, its cost is a mean."
        said = (CaveatKind.SAMPLED_PARTIES, CaveatKind.RETRIES)
        caveats = [one for one in caveats if one.kind not in said]
    for caveat in caveats:
        own = list(dict.fromkeys(whole_name(one) for one in hollow if caveat in one.caveats))
        if caveat.kind not in PARTICULAR or len(own) == len(variants):
            yield f"Hollow{_where(caveat, hollow)}: {caveat}."
            continue
        names = ", ".join(own[:MAX_VARIANTS_NAMED])
        if len(own) > MAX_VARIANTS_NAMED:
            names += f" and {len(own) - MAX_VARIANTS_NAMED} more"
        yield f"Hollow, for {names}: {caveat}."


def _where(caveat: Caveat, hollow: Sequence[Point]) -> str:
    """The operations that have this kind of caveat, if others are hollow for another reason."""
    own = dict.fromkeys(
        point.quantity.operation
        for point in hollow
        if any(one.kind is caveat.kind for one in point.caveats)
    )
    if len(own) == len({point.quantity.operation for point in hollow}):
        return ""
    return f" ({'; '.join(map(operation_name, own))})"
