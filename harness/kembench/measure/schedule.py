"""Which batches one process runs, and in which order."""

import hashlib
import math
import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

MAX_ROUNDS = 256
MAX_BATCH = 8
MAX_REPEATS = 1000
BATCH_SECONDS = 400e-6
WARMED_BELOW_SECONDS = 5e-3
GRAINS_PER_SAMPLE = 100

Allowance = Callable[[str], float]
"""The seconds of sampling that one process gives to the measurement with this id."""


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


def choose_shape(call_seconds: float, call_cost: int, grain: int) -> BatchShape:
    """Short calls are repeated until reading the counter is at most 1% of a sample."""
    repeats = min(MAX_REPEATS, math.ceil(GRAINS_PER_SAMPLE * grain / max(call_cost, 1)))
    samples = max(1, min(MAX_BATCH, int(BATCH_SECONDS / (call_seconds * repeats))))
    warm_ups = 2 if samples == MAX_BATCH else int(call_seconds < WARMED_BELOW_SECONDS)
    return BatchShape(call_seconds, warm_ups, samples, repeats)


def derive_seed(*parts: int | str) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8])


def schedule(
    shapes: Mapping[str, BatchShape],
    allowance: Allowance,
    seed: int,
    max_samples: int | None = None,
) -> Iterator[tuple[int, str]]:
    """Round numbers with measurement ids; each measurement gets its allowance, or one batch.

    A slower measurement sits out some rounds. Its rounds are spread over the whole process, and
    every measurement with more rounds has them too, so any two can be paired.
    """
    counts = {
        name: max(1, int(allowance(name) / shape.batch_seconds)) for name, shape in shapes.items()
    }
    if max_samples:
        counts = {
            name: min(one, max(1, max_samples // shapes[name].samples))
            for name, one in counts.items()
        }
    bits = MAX_ROUNDS.bit_length() - 1
    shuffler = random.Random(seed)
    for number in range(MAX_ROUNDS):
        rank = int(f"{number:0{bits}b}"[::-1], 2)
        present = [name for name, count in counts.items() if rank < count]
        shuffler.shuffle(present)
        yield from ((number, name) for name in present)
