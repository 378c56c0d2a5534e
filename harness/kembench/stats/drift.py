"""Keeps costs comparable if the machine changed its speed while they were sampled.

All measurements of a target start together, and some go on for longer. If the machine then slows
down, those would look dearer than the same code that was finished earlier. A ratio is safe from
this, as its sides are paired.
"""

from collections.abc import Sequence
from dataclasses import replace

from kembench.stats.estimators import Estimate, stabilized_median
from kembench.stats.pool import SamplePool, Statistic

OPENING_PROCESSES = 10
"""Nearly every measurement takes part in these."""
PLAIN_WIDENING = 0.025
"""Of the cost, added to the half-width. Chance alone often adds less than this."""


def with_drift(pool: SamplePool, summed: Sequence[str], cost: Estimate) -> Estimate:
    """The cost, with an interval that also holds what the opening processes found."""
    if cost.low is None or cost.high is None or cost.processes <= OPENING_PROCESSES:
        return cost
    if pool.statistic_of(summed) is not Statistic.MEDIAN:
        return cost  # Its calls differ by far more than the machine drifts.
    opening = stabilized_median(pool.per_process(summed, ())[:OPENING_PROCESSES])
    return replace(cost, low=min(cost.low, opening), high=max(cost.high, opening))


def is_plainly_wider(widened: Estimate, cost: Estimate) -> bool:
    return (widened.precision or 0) - (cost.precision or 0) > PLAIN_WIDENING
