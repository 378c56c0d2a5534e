"""Figures that are counted once: bytes sent, masks drawn, stack and code."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from kembench.base.metrics import BYTES, CODE, STACK, metric_named
from kembench.build.variants import Build
from kembench.measure.cases import open_for_timing
from kembench.measure.faults import VariantFault, blamed_on
from kembench.measure.footprint import StackGauge, code_bytes
from kembench.runs.model import Fact, Failure, Measurement
from kembench.worker.session import Worker

WHOLE_VARIANT = "all"


def gather_facts(
    build: Build, measurements: Sequence[Measurement], seed: int
) -> tuple[list[Fact], list[Failure]]:
    """Each variant has a worker of its own, so that its crash costs no other its facts."""
    facts: list[Fact] = []
    failures = []
    ordered = sorted((one for one in measurements if not one.twin), key=lambda one: one.variant)
    for name, own in groupby(ordered, lambda one: one.variant):
        try:
            with Worker(build) as worker:
                gauge = StackGauge(build, worker, seed)
                for measurement in own:
                    with blamed_on(measurement):
                        facts += _facts_of(build, worker, gauge, measurement)
        except VariantFault as fault:
            failures.append(fault.failure)
        size = code_bytes(build.variants[name])
        subject = {"variant": name, "target": build.target.name, "operation": WHOLE_VARIANT}
        facts.append(
            Fact.model_validate(subject | {"metric": CODE.name, "unit": CODE.unit, "value": size})
        )
    return facts, failures


def _facts_of(build: Build, worker: Worker, gauge: StackGauge, one: Measurement) -> Iterator[Fact]:
    opened = open_for_timing(worker, build.variants[one.variant], one)
    stated = {**opened.facts, f"{one.operation}.{STACK.name}": gauge.peak(one)}
    if one.operation == "decaps" and "part-masks" in opened.variant.components:
        stated |= opened.open_case(one.operation, seed=0)[1].facts
    for name, value in stated.items():
        operation, _, metric = name.partition(".")
        if operation == one.operation:
            subject = one.model_dump(exclude={"twin", "baseline"})
            yield Fact(
                **subject, metric=metric, unit=metric_named(metric).unit or BYTES, value=value
            )
