"""Builds the same variants with several compilers and flags, for one worker to load together."""

import shutil
from collections.abc import Sequence
from dataclasses import replace

from kembench.build.variants import Build, build_variants, worker_for
from kembench.catalog.load import Catalog
from kembench.catalog.model import Target, Variant
from kembench.errors import MachineError
from kembench.planning.builds import Builds, compiler_and_flags

COPIES_PER_BUILD = 2
"""A variant and its twin."""


def build_named(
    catalog: Catalog,
    target: Target,
    variants: Sequence[Variant],
    builds: Builds,
    counter: str = "auto",
) -> Build:
    """The worker comes from the usual compiler, so that a broken build fails only its variants."""
    host = build_variants(catalog, target, [], counter)
    named = {
        name: _build(host, variants, words, counter, number)
        for number, (name, words) in enumerate(builds.items())
    }
    binaries = (
        binary
        for build in named.values()
        for built in build.variants.values()
        for binary in built.binaries
    )
    return replace(host, worker=worker_for(host, binaries), named=named)


def parts_of(build: Build) -> dict[str | None, Build]:
    """Each named build, or else the build itself under no name."""
    return dict(build.named.items()) if build.named else {None: build}


def _build(
    host: Build, variants: Sequence[Variant], words: Sequence[str], counter: str, number: int
) -> Build:
    """A piece is bound to one core, so each build loads its own copy, even of the same file."""
    cc, cflags = compiler_and_flags(words)
    copy = COPIES_PER_BUILD * number
    try:
        if not shutil.which(cc[0]):
            raise MachineError(f"the C compiler {cc[0]} is missing")
        return build_variants(
            host.catalog, host.target, variants, counter, cc=cc, cflags=cflags, copy=copy
        )
    except MachineError as error:
        failures = {one.name: str(error) for one in host.catalog.with_needs(variants)}
        return replace(host, failures=failures)
