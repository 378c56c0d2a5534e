"""What `build`, `kat` and `call` share: from patterns and target names to builds."""

from collections.abc import Iterator, Sequence

from kembench.base.progress import notice_skips
from kembench.build.named import build_named, parts_of
from kembench.build.variants import Build, build_variants
from kembench.catalog.load import Catalog
from kembench.catalog.model import Target, Variant
from kembench.catalog.targets import choose_targets
from kembench.cli.failures import whole_target
from kembench.errors import InputError, MachineError
from kembench.measure.trial import broken_targets
from kembench.planning.builds import Builds, why_inapplicable
from kembench.runs.model import Failure


def working_targets(catalog: Catalog, names: Sequence[str]) -> tuple[list[Target], list[Failure]]:
    """The chosen targets that work here, and a failure for each of the others."""
    targets = choose_targets(catalog, names)
    broken = broken_targets(catalog, (target.name for target in targets))
    return (
        [target for target in targets if target.name not in broken],
        [whole_target(name, reason) for name, reason in broken.items()],
    )


def builds(
    catalog: Catalog, variants: Sequence[Variant], targets: Sequence[Target]
) -> Iterator[Build]:
    """One build per target. A variant that lacks a target is left out there, with a notice."""
    _refuse_nothing(catalog, variants, targets)
    for target in targets:
        yield build_variants(catalog, target, present_on(catalog, variants, target.name))


def each_build(
    catalog: Catalog, variants: Sequence[Variant], targets: Sequence[Target], named: Builds
) -> Iterator[tuple[str | None, Build]]:
    """As `builds`, but once for each named build that applies to a target, with its name."""
    if not named:
        yield from ((None, build) for build in builds(catalog, variants, targets))
        return
    _refuse_nothing(catalog, variants, targets)
    reasons = {
        (target.name, name): why_inapplicable(catalog, target.name, name, words)
        for target in targets
        for name, words in named.items()
    }
    skipped = [(target, reason) for (target, _), reason in reasons.items() if reason]
    if len(skipped) == len(reasons):
        raise InputError("\n".join(["nothing is left to build", *(why for _, why in skipped)]))
    notice_skips(skipped)
    for target in targets:
        if own := {name: words for name, words in named.items() if not reasons[target.name, name]}:
            present = present_on(catalog, variants, target.name)
            yield from parts_of(build_named(catalog, target, present, own)).items()


def _refuse_nothing(
    catalog: Catalog, variants: Sequence[Variant], targets: Sequence[Target]
) -> None:
    if not any(target.name in variant.targets for target in targets for variant in variants):
        raise InputError(f"{variants[0].name}: {catalog.why_missing(variants[0], targets[0].name)}")


def present_on(catalog: Catalog, variants: Sequence[Variant], target: str) -> list[Variant]:
    """Those that have the target. A notice names the others."""
    lacking = (variant for variant in variants if target not in variant.targets)
    notice_skips((variant.name, catalog.why_missing(variant, target)) for variant in lacking)
    return [variant for variant in variants if target in variant.targets]


def build_one(catalog: Catalog, variant: Variant, target: str | None) -> Build:
    targets, _ = working_targets(catalog, [target] if target else [])
    build = next(builds(catalog, [variant], targets))
    if variant.name in build.failures:
        raise MachineError(build.failures[variant.name])
    return build
