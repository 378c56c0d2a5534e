"""The stabilized median, and an interval for it across processes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

MIN_PROCESSES_FOR_INTERVAL = 3


@dataclass(frozen=True)
class Estimate:
    """A value with its interval. Fewer than three processes give no interval."""

    value: float
    low: float | None
    high: float | None
    processes: int

    @property
    def precision(self) -> float | None:
        """Half the width of the interval, as a fraction of the value."""
        if self.low is None or self.high is None:
            return None
        return (self.high - self.low) / 2 / self.value


def stabilized_median(samples: ArrayLike) -> float:
    """The mean of the sorted samples from 3/8 to 5/8, as in SUPERCOP.

    A sample that straddles either end counts for the part of it that lies inside.
    """
    ordered = np.sort(np.asarray(samples, dtype=np.float64))
    count = len(ordered)
    middle = ordered[3 * count // 8 : -(-5 * count // 8)]
    edges = np.clip(8 * (3 * count // 8 + np.arange(len(middle) + 1)), 3 * count, 5 * count)
    # Summing offsets keeps equal samples exactly equal to their median.
    return float(middle[0] + (middle - middle[0]) @ np.diff(edges) / (2 * count))


def across_processes(values: Sequence[float], confidence: float = 0.95) -> Estimate:
    """Combine one positive value per process."""
    ordered = sorted(values)
    value = stabilized_median(ordered)
    if len(ordered) < MIN_PROCESSES_FOR_INTERVAL:
        return Estimate(value, None, None, len(ordered))
    low, high = _median_interval(ordered, confidence) or _student_interval(ordered, confidence)
    return Estimate(value, min(low, value), max(high, value), len(ordered))


def _median_interval(ordered: Sequence[float], confidence: float) -> tuple[float, float] | None:
    """The sign test's interval, interpolated after Hettmansperger and Sheather (1986).

    It assumes no distribution. None if even the full range covers too little.
    """
    count = len(ordered)
    rank, coverage = 1, 1 - 2 / 2**count
    if coverage < confidence:
        return None
    while (narrower := coverage - 2 * math.comb(count, rank) / 2**count) >= confidence:
        rank, coverage = rank + 1, narrower
    share = (coverage - confidence) / (coverage - narrower)
    inward = (count - rank) * share / (rank + (count - 2 * rank) * share)
    return (
        ordered[rank - 1] + inward * (ordered[rank] - ordered[rank - 1]),
        ordered[-rank] - inward * (ordered[-rank] - ordered[-rank - 1]),
    )


def _student_interval(values: Sequence[float], confidence: float) -> tuple[float, float]:
    """Student's interval on the logarithms, for too few processes to use ranks."""
    from scipy.special import stdtrit  # Here to keep start-up fast: most runs never need it.

    logs = np.log(np.divide(values, values[0]))
    quantile = float(stdtrit(len(logs) - 1, (1 + confidence) / 2))
    centre, half = float(logs.mean()), quantile * float(logs.std(ddof=1)) / math.sqrt(len(logs))
    return values[0] * math.exp(centre - half), values[0] * math.exp(centre + half)
