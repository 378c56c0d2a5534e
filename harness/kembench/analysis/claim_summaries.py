"""What a report says first: each paper's headline, and how many claims of each kind held."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

from kembench.analysis.claims.outcomes import Outcome
from kembench.analysis.claims.rules import TOLERANCE
from kembench.analysis.claims.schema import Kind
from kembench.analysis.judging import reasons
from kembench.analysis.judging.cases import Case
from kembench.analysis.judging.figure_words import span_words
from kembench.analysis.verdicts import Verdict
from kembench.stats.caveats import merged

TOLERANCE_NOTE = (
    f"A magnitude matches if our interval comes within {TOLERANCE:.0%} of the published ratio, "
    "and within a third of the published effect. Sizes, orders and bounds have no tolerance."
)


@dataclass(frozen=True)
class Headline:
    """What a paper claimed and what we found. The verdict's `context` says why they differ."""

    verdict: Verdict
    claimed: str
    found: str

    @property
    def extent(self) -> str:
        """Goes beside an outcome that the cases which were not measured could still change."""
        cases = self.verdict.cases
        measured = len(reasons.readings_in(cases))
        if measured in (0, len(cases)) or self.verdict.outcome is Outcome.CONTRADICTED:
            return ""
        return f"only {measured} of {len(cases)} cases measured"


def headlines(verdicts: Iterable[Verdict]) -> list[Headline]:
    return [
        Headline(one, reasons.paragraph([one.text, f"Published: {one.published}"]), _found(one))
        for one in verdicts
        if one.judged and one.headline
    ]


def counts_by_kind(verdicts: Iterable[Verdict]) -> dict[Kind, Counter[Outcome]]:
    """There is no total, since a size that is right says nothing about a speed."""
    counts: dict[Kind, Counter[Outcome]] = {kind: Counter() for kind in get_args(Kind)}
    for one in verdicts:
        if one.judged and not one.part_of:
            counts[one.kind][one.outcome] += 1
    return {kind: count for kind, count in counts.items() if count}


def _found(verdict: Verdict) -> str:
    cases = verdict.cases
    readings = reasons.readings_in(cases)
    if not readings:
        return reasons.paragraph([f"Not measured: {cases[0].gap}"])
    if reasons.equal_sizes(cases) == len(cases) > 1:
        return f"All {len(cases)} of our sizes are the paper's."
    case = reasons.deciding_case(cases, verdict.outcome)
    caveats = merged(one for reading in readings for one in reading.point.caveats)
    if span := _span(cases):
        sentences = [f"We measure {span}", reasons.tally(cases)]
    elif len(cases) > 1 and verdict.outcome in (Outcome.MATCHES, Outcome.INCONCLUSIVE):
        sentences = [reasons.tally(cases)]
    else:
        sentences = [reasons.tally(cases), reasons.example(cases, case), reasons.remark(case)]
    return reasons.paragraph([*sentences, *(f"There is a caveat ({one})" for one in caveats)])


def _span(cases: Sequence[Case]) -> str | None:
    """None where the cases are not like for like, so that one has to speak for them."""
    groups = reasons.by_scale(reasons.readings_in(cases))
    if len(groups) > 1 or any(case.claim.kind in ("order", "size") for case in cases):
        return None
    [((scale, unit), readings)] = groups.items()
    return span_words([one.figure for one in readings], scale, unit)
