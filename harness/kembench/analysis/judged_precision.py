"""How many of the ratios that the claims judge are as precise as the run's plan asked."""

from collections import defaultdict
from collections.abc import Iterable

from kembench.analysis.numbers import Number
from kembench.analysis.verdicts import Verdict


def judged_ratios(verdicts: Iterable[Verdict]) -> dict[float, list[Number]]:
    """Ratios of costs, by the precision wanted. One that several claims judge counts once."""
    found: dict[float, dict[object, Number]] = defaultdict(dict)
    cases = (case for verdict in verdicts if verdict.judged for case in verdict.cases)
    for point in (case.reading.point for case in cases if case.reading):
        if point.ratio and point.wanted_precision:
            subject = (point.run, point.target, point.quantity, point.baseline)
            found[point.wanted_precision][subject] = point.ratio
    return {wanted: list(found[wanted].values()) for wanted in sorted(found)}


def precision_note(verdicts: Iterable[Verdict]) -> str:
    """Empty if no claim judged a ratio of costs."""
    counts = {
        wanted: (sum(_is_within(one, wanted) for one in ratios), len(ratios))
        for wanted, ratios in judged_ratios(verdicts).items()
    }
    if not counts:
        return ""
    reached, judged = map(sum, zip(*counts.values(), strict=True))
    shares = ", ".join(
        f"{within:,} of {asked:,} are within {100 * wanted:g}%"
        for wanted, (within, asked) in counts.items()
    )
    return (
        f"Of the ratios of costs that the claims judge, {100 * reached // judged}% are as precise "
        f"as the plan asked: {shares}."
    )


def _is_within(ratio: Number, wanted: float) -> bool:
    if ratio.bounds is None:
        return False
    low, high = ratio.bounds
    return (high - low) / 2 <= wanted * ratio.value
