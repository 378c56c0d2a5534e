"""Samples measurements in one fresh, pinned worker process."""

import random
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace

from kembench.build.variants import Build
from kembench.errors import KembenchError, MachineError
from kembench.measure.cases import TimedCase, make_cases, open_for_timing
from kembench.measure.counters import Counter, counter_in, settle
from kembench.measure.faults import VariantFault, blamed_on
from kembench.measure.peers import Connection, Peer, link_up
from kembench.measure.schedule import Allowance, BatchShape, choose_shape, derive_seed, schedule
from kembench.planning.cases import instance_key
from kembench.runs.model import Measurement, ProcessSamples
from kembench.worker.process import GarbledOutput
from kembench.worker.session import Opened, Worker, first_guess

KEPT_PROBE_SECONDS = 0.25
SIMILAR_COST = 1.25
COUNTED_SAMPLES = 3

Batch = tuple[float, list[int]]
"""The seconds that it took, and the costs of each sample in turn."""


class Sampler:
    """Runs processes for one target, and remembers how long each measurement takes."""

    def __init__(
        self,
        build: Build,
        counter: Counter,
        seed: int,
        peer: Peer,
        planted: Mapping[str, float] | None = None,
        max_samples: int | None = None,
    ) -> None:
        self._max_samples = max_samples
        self._planted = planted or {}
        self._build = build
        self._counter = counter
        self._seed = seed
        self._peer = peer
        self._shapes: dict[str, BatchShape] = {}

    def run_process(
        self, number: int, measurements: Sequence[Measurement], allowance: Allowance
    ) -> ProcessSamples:
        try:
            return self._sample(number, measurements, allowance)
        except VariantFault as fault:
            if isinstance(fault.__cause__, GarbledOutput):
                # Stray output overtakes the answers that the worker holds back, so it can land
                # in another variant's turn. Alone, only the culprit fails.
                for variant in dict.fromkeys(one.variant for one in measurements):
                    own = [one for one in measurements if one.variant == variant]
                    self._sample(number, own, allowance)
            raise

    def _sample(
        self, number: int, measurements: Sequence[Measurement], allowance: Allowance
    ) -> ProcessSamples:
        seed = derive_seed(self._seed, number)
        cases = make_cases(self._build, measurements, self._counter)
        # Opened in a random order, so that nothing keeps its place in memory between processes.
        random.Random(seed).shuffle(cases)
        with ExitStack() as running:
            worker, connection = self._start(running, measurements, seed)
            self._open(worker, cases, connection, seed)
            for case in cases:
                if self._counter.is_exact:
                    self._remember(case, _counting_shape(case))
                elif case.first.id not in self._shapes:
                    self._remember(case, self._probe(worker, case, seed))
            waiting = {case.first.id: case for case in cases if not case.rounds}
            for case in waiting.values():
                case.shape = self._shape_of(case.first)
            shapes = {name: case.shape for name, case in waiting.items()}
            order = [
                (turn, waiting[name])
                for turn, name in schedule(shapes, allowance, seed, self._max_samples)
            ]
            seeds = {turn: derive_seed(seed, turn) for turn in {turn for turn, _ in order}}
            for turn, case in order:
                _send_batch(worker, case, case.shape, seeds[turn])
            for turn, case in order:
                _record(case, turn, _read_batch(worker, case, case.shape))
        for case in cases:
            call_seconds = case.seconds / len(case.rounds) / case.shape.calls
            self._remember(case, replace(self._shapes[case.first.id], call_seconds=call_seconds))
        series = {one.id: case.series(one) for case in cases for one in case.measurements}
        return ProcessSamples(target=self._build.target.name, process=number, series=series)

    def _start(
        self, running: ExitStack, measurements: Sequence[Measurement], seed: int
    ) -> tuple[Worker, Connection | None]:
        connection, cpu = None, self._counter.cpu
        variants = self._build.variants
        remote = [one for one in measurements if variants[one.variant].variant.kind.is_round_trip]
        if remote:
            connection = running.enter_context(self._peer.connect(self._build, remote, seed, cpu))
        worker = running.enter_context(Worker(self._build, connection.link if connection else None))
        settle(worker, self._counter.name, cpu)
        if connection:
            link_up(worker, connection.link, connection.patience)
        return worker, connection

    def _open(
        self, worker: Worker, cases: Sequence[TimedCase], connection: Connection | None, seed: int
    ) -> None:
        variants: dict[object, Opened] = {}
        for case in cases:
            case.slowdown = max(self._planted.get(one.id, 0) for one in case.measurements)
            first, key = case.first, instance_key(case.first)
            with blamed_on(first):
                if key not in variants:
                    extra = connection.settings.get(first.id) if connection else None
                    variants[key] = open_for_timing(worker, case.built, first, extra)
                case.slot, answer = variants[key].open_case(first.operation, seed)
                if "counter" in answer.texts:
                    case.counter = counter_in(answer, self._counter.cpu)

    def _remember(self, case: TimedCase, shape: BatchShape) -> None:
        self._shapes.update((one.id, shape) for one in case.measurements)

    def _probe(self, worker: Worker, case: TimedCase, seed: int) -> BatchShape:
        """Time a first call. A slow one is too dear to throw away, and counts as round 0."""

        def trial(shape: BatchShape) -> Batch:
            _send_batch(worker, case, shape, derive_seed(seed, 0))
            return _read_batch(worker, case, shape)

        seconds, costs = trial(BatchShape(first_guess(case.built.variant, case.first.operation)))
        if seconds >= KEPT_PROBE_SECONDS:
            case.shape = BatchShape(seconds)
            _record(case, 0, (seconds, costs))
            return case.shape
        if seconds >= KEPT_PROBE_SECONDS / 100:  # It may have been cold, or interrupted.
            seconds, costs = min((seconds, costs), trial(BatchShape(seconds)))
        if seconds < KEPT_PROBE_SECONDS / 100:
            seconds, costs = min(trial(BatchShape(0, samples=4)) for _ in range(2))
            seconds /= 4
        width = case.costs_per_sample
        cheapest = min(sum(costs[at : at + width]) for at in range(0, len(costs), width))
        return choose_shape(seconds, cheapest, case.counter.grain)

    def _shape_of(self, measurement: Measurement) -> BatchShape:
        """Near equals are batched alike, so that the batching cannot tell them apart."""
        own = self._shapes[measurement.id]
        if self._counter.is_exact:
            return own
        other = self._shapes.get(measurement.baseline or "", own)
        similar = 1 / SIMILAR_COST < own.call_seconds / other.call_seconds < SIMILAR_COST
        return other if similar or measurement.baseline == measurement.as_twin().id else own


def _counting_shape(case: TimedCase) -> BatchShape:
    """One batch, fixed in advance: counts repeat only if no clock decides what is sampled."""
    variant = case.built.variant
    if variant.kind.phases or variant.is_slow(case.first.operation):
        return BatchShape(first_guess(variant, case.first.operation) or 1e-3)
    return BatchShape(1e-3, warm_ups=1, samples=COUNTED_SAMPLES)


def _send_batch(worker: Worker, case: TimedCase, shape: BatchShape, seed: int) -> None:
    """This and the two below run for every batch, so their time counts against the sampling's."""
    sizes = f"warm={shape.warm_ups} samples={shape.samples} repeats={shape.repeats}"
    planted = f" slowdown={round(case.slowdown * 2**16)}" if case.slowdown else ""
    worker.send_line(f"batch case={case.slot} seed={seed} {sizes}{planted}")


def _read_batch(worker: Worker, case: TimedCase, shape: BatchShape) -> Batch:
    try:
        costs = worker.answer(expected_seconds=shape.batch_seconds).costs
        expected = 1 + shape.samples * case.costs_per_sample
        if len(costs) != expected or min(costs) < 0 or max(costs) >= 2**61:
            raise GarbledOutput("the worker printed nonsense in place of its samples")
    except KembenchError:
        with blamed_on(case.first):
            raise
    return max(costs[0], 1) / 1e9, costs[1:]


def _record(case: TimedCase, turn: int, batch: Batch) -> None:
    seconds, costs = batch
    if min(costs) <= 0:
        raise MachineError(f"the counter {case.counter.name} is stuck: a call cost nothing")
    case.rounds.append(turn)
    case.costs += costs
    case.seconds += seconds
