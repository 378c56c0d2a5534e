"""Gets one target of a plan ready for timing: built, checked and described."""

from collections.abc import Sequence
from dataclasses import dataclass

from kembench.build.variants import Build, build_variants
from kembench.catalog.load import Catalog
from kembench.catalog.targets import require_target
from kembench.checks.answers.under_test import Depth
from kembench.checks.answers.variants import Verification, verify
from kembench.measure.counters import Counter, choose_counter
from kembench.measure.facts import gather_facts
from kembench.measure.provenance import describe_environment
from kembench.measure.remembering import find_remembering
from kembench.runs.model import Environment, Fact, Measurement, Plan, Remembering


@dataclass(frozen=True)
class ReadyTarget:
    build: Build
    measurements: list[Measurement]
    verification: Verification
    counter: Counter
    environment: Environment
    facts: list[Fact]
    remembering: list[Remembering]


def make_ready(
    catalog: Catalog,
    plan: Plan,
    target: str,
    earlier: Sequence[ReadyTarget] = (),
    depth: Depth = Depth.BEFORE_TIMING,
) -> ReadyTarget:
    """`earlier` holds the targets of the same run that are ready already."""
    measurements = [one for one in plan.measurements if one.target == target]
    wanted: dict[str, list[dict[str, int]]] = {}
    for one in measurements:
        parameters = catalog.variants[one.variant].as_checked(one.parameters)
        if parameters not in wanted.setdefault(one.variant, []):
            wanted[one.variant].append(parameters)
    variants = [catalog.variants[name] for name in wanted]
    build = build_variants(
        catalog, require_target(catalog.target(target)), variants, plan.sampling.counter
    )
    counter = choose_counter(build, plan.sampling.counter, (one.counter for one in earlier))
    verification = verify(build, wanted, depth)
    environment = describe_environment(build, counter, verification.libraries)
    failed = {failure.variant for failure in verification.failures}
    passed = [one for one in measurements if one.variant not in failed]
    facts, faults = gather_facts(build, passed, plan.sampling.seed)
    verification.failures += faults
    passed = [one for one in passed if all(one.variant != fault.variant for fault in faults)]
    remembering, faults = find_remembering(build, counter, passed, plan.sampling.seed)
    verification.failures += faults
    return ReadyTarget(build, measurements, verification, counter, environment, facts, remembering)
