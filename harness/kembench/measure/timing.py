"""Fills the cases of one process with samples of time, taken in turns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from kembench.measure.batches import Batches, record
from kembench.measure.cases import TimedCase
from kembench.measure.neighbours import neighbourhoods
from kembench.measure.schedule import (
    Allowance,
    BatchShape,
    choose_shape,
    count_rounds,
    schedule,
    stretch_beside,
)
from kembench.worker.session import first_guess

KEPT_PROBE_SECONDS = 0.25
SIMILAR_COST = 1.25


class Timing:
    """Remembers from process to process how long each measurement takes."""

    def __init__(self) -> None:
        self._shapes: dict[str, BatchShape] = {}

    def fill(
        self, batches: Batches, cases: Sequence[TimedCase], allowance: Allowance, seed: int
    ) -> None:
        for case in cases:
            if case.first.id not in self._shapes:
                self._remember(case, _probe(batches, case))
        for case in cases:
            if not case.rounds:
                case.shape = self._shape_of(case)
        counts = _count_all_rounds(cases, allowance)
        counts |= _stretches(counts)
        turns = schedule(counts, seed, neighbourhoods(counts))
        order = [(turn, case) for turn, case in turns if not case.rounds]
        for turn, case in order:
            batches.send(case, case.shape, turn)
        for turn, case in order:
            record(case, turn, batches.read(case, case.shape))
        for case in cases:
            call_seconds = case.running_seconds / len(case.rounds) / case.shape.calls
            self._remember(case, replace(self._shapes[case.first.id], call_seconds=call_seconds))

    def _remember(self, case: TimedCase, shape: BatchShape) -> None:
        self._shapes.update((one.id, shape) for one in case.measurements)

    def _shape_of(self, case: TimedCase) -> BatchShape:
        """Near equals are batched alike, so that the batching cannot tell them apart."""
        first = case.first
        own = self._shapes[first.id]
        other = self._shapes.get(first.baseline or "", own)
        similar = 1 / SIMILAR_COST < own.call_seconds / other.call_seconds < SIMILAR_COST
        shape = other if similar or first.baseline == first.as_twin().id else own
        return BatchShape(shape.call_seconds) if _is_taken_singly(case) else shape


def _is_taken_singly(case: TimedCase) -> bool:
    """A slice warms itself up, and a group that borrows needs the very samples of its lender."""
    return case.slices > 1 or bool(case.phases and case.built.variant.slow_keygen)


def _probe(batches: Batches, case: TimedCase) -> BatchShape:
    """Time a first call. A slow one is too dear to throw away, and counts as round 0."""
    guess = first_guess(case.built.variant, case.first.operation)
    batch = batches.take(case, BatchShape(guess))
    seconds = batch.running_seconds
    if seconds >= KEPT_PROBE_SECONDS:
        if case.slices == 1 and not case.lender:
            case.shape = BatchShape(seconds)
            record(case, 0, batch)
        return BatchShape(seconds)
    if seconds >= KEPT_PROBE_SECONDS / 100:  # It may have been cold, or interrupted.
        batch = min(batch, batches.take(case, BatchShape(seconds)))
        seconds = batch.running_seconds
    if seconds < KEPT_PROBE_SECONDS / 100:
        batch = min(batches.take(case, BatchShape(0, samples=4)) for _ in range(2))
        seconds = batch.running_seconds / 4
    width, costs = case.costs_per_sample, batch.costs
    cheapest = min(sum(costs[at : at + width]) for at in range(0, len(costs), width))
    return choose_shape(seconds, cheapest, case.counter.grain)


def _count_all_rounds(cases: Sequence[TimedCase], allowance: Allowance) -> dict[TimedCase, int]:
    """A case whose probe was kept has had its one round."""
    counts = {}
    for case in cases:
        rations = (allowance(one.id) for one in case.measurements)
        ration = max(rations, key=lambda one: one.seconds)
        counts[case] = len(case.rounds) or count_rounds(case.shape, ration, case.slices)
    return {case: counts[case.lender or case] for case in cases}


def _stretches(counts: Mapping[TimedCase, int]) -> dict[TimedCase, int]:
    """Of a measurement and its baseline, the shorter gets a stretch in each round of the longer."""
    by_id = {one.id: case for case in counts for one in case.measurements}
    stretches: dict[TimedCase, int] = {}
    for case in counts:
        pair = (case, by_id.get(case.first.baseline or "", case))
        if any(one.built.variant.kind.scaling or not one.counts_lost_time for one in pair):
            continue
        short, long = sorted(pair, key=lambda one: one.shape.sample_seconds)
        if shape := stretch_beside(short.shape, long.shape):
            stretch = short.stretched(shape)
            stretches[stretch] = max(stretches.get(stretch, 0), counts[long])
    return stretches
