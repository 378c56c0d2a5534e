"""Which cases take their turns side by side.

A shared machine changes its speed many times a second. That cancels in a ratio only if both sides
are sampled at nearly the same moment, however much else the run measures.
"""

from collections.abc import Collection, Hashable, Mapping

from kembench.measure.cases import TimedCase


def neighbourhoods(cases: Collection[TimedCase]) -> dict[TimedCase, tuple[Hashable, Hashable]]:
    """For each case, its operation with its parameters, and within those its baseline.

    So a variant stays beside its baseline, and near the other schemes that a table ranks it with.
    """
    by_id = {one.id: case for case in cases for one in case.measurements}
    found: dict[TimedCase, tuple[Hashable, Hashable]] = {}
    for case in cases:
        base = _last_baseline(case, by_id).first
        found[case] = (base.operation, *sorted(base.parameters.items())), base.id
    return found


def _last_baseline(case: TimedCase, by_id: Mapping[str, TimedCase]) -> TimedCase:
    """A baseline may have one of its own. A case that has none stands for itself."""
    chain = [case]
    while (below := by_id.get(chain[-1].first.baseline or "")) and below not in chain:
        chain.append(below)
    return chain[-1]
