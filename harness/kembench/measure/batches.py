"""Asks a worker for batches. This runs for every one, so its time counts against the sampling's."""

from dataclasses import dataclass, replace

from kembench.errors import KembenchError, MachineError
from kembench.measure.cases import TimedCase
from kembench.measure.faults import blamed_on
from kembench.measure.schedule import BatchShape, derive_seed
from kembench.worker.process import GarbledOutput
from kembench.worker.session import Worker


@dataclass(frozen=True, order=True)
class Batch:
    running_seconds: float
    lost_seconds: float
    """Set aside, because the worker lost its core."""
    costs: list[int]
    """Of each sample in turn."""


class Batches:
    """Of one process. Batches may be queued with `send`; `read` then takes them in order."""

    def __init__(self, worker: Worker, seed: int) -> None:
        self._worker = worker
        self._seed = seed
        self._seeds: dict[int, int] = {}

    def send(self, case: TimedCase, shape: BatchShape, turn: int) -> None:
        if turn not in self._seeds:
            self._seeds[turn] = derive_seed(self._seed, turn)
        seed = self._seeds[turn]
        if shape.warm_ups and not case.counter.is_exact:
            # With a fixed number, a cost that comes every nth call could always fall on a warm-up.
            shape = replace(shape, warm_ups=shape.warm_ups + seed % 2)
        words = [
            f"batch case={case.slot} seed={seed}",
            f"warm={shape.warm_ups} samples={shape.samples} repeats={shape.repeats}",
        ]
        if case.watched and case.counts_lost_time:
            words.append("watch=region" if shape.is_long or case.slices > 1 else "watch=batch")
        if case.plant:
            words.append(case.plant.request(self._seed, case.calls))
        case.calls += shape.calls
        self._worker.send_line(" ".join(words))

    def read(self, case: TimedCase, shape: BatchShape) -> Batch:
        try:
            numbers = self._worker.answer(expected_seconds=shape.batch_seconds).costs
            expected = 2 + shape.samples * case.costs_per_sample
            if len(numbers) != expected or min(numbers) < 0 or max(numbers) >= 2**61:
                raise GarbledOutput("the worker printed nonsense in place of its samples")
        except KembenchError:
            with blamed_on(case.first):
                raise
        nanoseconds, lost, *costs = numbers
        return Batch(max(nanoseconds - lost, 1) / 1e9, lost / 1e9, costs)

    def take(self, case: TimedCase, shape: BatchShape, turn: int = 0) -> Batch:
        self.send(case, shape, turn)
        return self.read(case, shape)


def record(case: TimedCase, turn: int, batch: Batch) -> None:
    if min(batch.costs) <= 0:
        raise MachineError(f"the counter {case.counter.name} is stuck: a call cost nothing")
    case.rounds.append(turn)
    case.costs += batch.costs
    case.running_seconds += batch.running_seconds
    case.lost_seconds += batch.lost_seconds
