"""Slowdowns that the worker adds on purpose, to calibrate the gate."""

import random
from dataclasses import dataclass
from enum import Enum, auto

INPUTS = 16
"""A process takes turns on at most this many, which is the hard case for the gate."""
SLOWDOWN_UNIT = 2**16


class Hits(Enum):
    """Which calls are slowed."""

    ALL = auto()
    SOME_INPUTS = auto()
    EVERY_NTH = auto()


@dataclass(frozen=True)
class Plant:
    slowdown: float
    """The fraction by which the mean cost rises."""
    hits: Hits = Hits.ALL
    one_in: int = 1
    """One call in so many bears all of it."""

    def request(self, seed: int, calls_before: int) -> str:
        """The fields of a batch in the process with this seed."""
        fields = f"slowdown={round(self.slowdown * self.one_in * SLOWDOWN_UNIT)}"
        if self.hits is Hits.EVERY_NTH:
            return f"{fields} slow_every={self.one_in} calls={calls_before}"
        if self.hits is Hits.SOME_INPUTS:
            chooser = random.Random(f"slow inputs {seed}")
            slow = [place for place in range(INPUTS) if chooser.randrange(self.one_in) == 0]
            return f"{fields} slow_inputs={sum(1 << place for place in slow)}"
        return fields
