"""Which batches one process runs, and in which order."""

import hashlib
import math
import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

MAX_ROUNDS = 256
MAX_BATCH = 8
MAX_REPEATS = 1000
BATCH_SECONDS = 400e-6
WARMED_BELOW_SECONDS = 5e-3
GRAINS_PER_SAMPLE = 100
LONG_SECONDS = BATCH_SECONDS / 2
"""A sample of this length has a batch to itself, and cannot dodge the machine's noise."""
STRETCHED_BEYOND = 4
"""Samples that differ in length by more than this factor are not paired as they are."""
MAX_STRETCH_SECONDS = 0.025
"""A longer stretch would meet no other noise, only more of the same."""


@dataclass(frozen=True)
class Ration:
    """What one process gives to a measurement."""

    seconds: float
    max_samples: int | None = None


Allowance = Callable[[str], Ration]
"""By the id of the measurement."""


@dataclass(frozen=True)
class BatchShape:
    """How a measurement's batches are made up."""

    call_seconds: float
    warm_ups: int = 0
    samples: int = 1
    repeats: int = 1

    @property
    def calls(self) -> int:
        return self.warm_ups + self.samples * self.repeats

    @property
    def batch_seconds(self) -> float:
        return self.call_seconds * self.calls

    @property
    def sample_seconds(self) -> float:
        return self.call_seconds * self.repeats

    @property
    def is_long(self) -> bool:
        return self.samples == 1 and self.sample_seconds >= LONG_SECONDS


def choose_shape(call_seconds: float, call_cost: int, grain: int) -> BatchShape:
    """Short calls are repeated until reading the counter is at most 1% of a sample."""
    repeats = min(MAX_REPEATS, math.ceil(GRAINS_PER_SAMPLE * grain / max(call_cost, 1)))
    samples = max(1, min(MAX_BATCH, int(BATCH_SECONDS / (call_seconds * repeats))))
    warm_ups = 2 if samples == MAX_BATCH else int(call_seconds < WARMED_BELOW_SECONDS)
    return BatchShape(call_seconds, warm_ups, samples, repeats)


def stretch_beside(short: BatchShape, long: BatchShape) -> BatchShape | None:
    """Repeats of the short call that last about as long as the other's sample, if that is needed.

    Their number is a power of two, so that long calls of similar length can share a stretch.
    """
    length = min(long.sample_seconds, MAX_STRETCH_SECONDS)
    if not long.is_long or length <= STRETCHED_BEYOND * short.sample_seconds:
        return None
    repeats = 2 ** round(math.log2(length / short.call_seconds))
    return BatchShape(short.call_seconds, min(short.warm_ups, 1), repeats=repeats)


def derive_seed(*parts: int | str) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8])


def count_rounds(shape: BatchShape, ration: Ration, slices: int = 1) -> int:
    """As many as fit in the ration, and at least one. A group takes all slices equally often."""
    count = min(MAX_ROUNDS, int(ration.seconds / shape.batch_seconds))
    if ration.max_samples:
        count = min(count, ration.max_samples // shape.samples)
    return max(1, count // slices) * slices


Name = TypeVar("Name")


def schedule(
    counts: Mapping[Name, int], seed: int, groups: Mapping[Name, Sequence[Hashable]]
) -> Iterator[tuple[int, Name]]:
    """Round numbers with names; each name comes as often as its count says.

    One with a lower count sits out some rounds. Its rounds are spread over the whole process, and
    every one with more rounds has them too, so any two can be paired.

    `groups` gives the groups that each name is in, from the widest to the narrowest. The order in
    a round is random, but the members of a group take their turns one after another.
    """
    bits = MAX_ROUNDS.bit_length() - 1
    shuffler = random.Random(seed)
    for number in range(MAX_ROUNDS):
        rank = int(f"{number:0{bits}b}"[::-1], 2)
        present = [name for name, count in counts.items() if rank < count]
        yield from ((number, name) for name in _shuffled_by_group(present, groups, shuffler))


def _shuffled_by_group(
    names: Sequence[Name], groups: Mapping[Name, Sequence[Hashable]], shuffler: random.Random
) -> list[Name]:
    lots: dict[Hashable, float] = defaultdict(shuffler.random)
    places = {name: [*(lots[one] for one in groups[name]), shuffler.random()] for name in names}
    return sorted(names, key=places.__getitem__)
