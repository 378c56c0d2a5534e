"""Tells from a variant's binaries whose Keccak it runs, and from the catalog how it was built."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from kembench.base.anonymous_paths import without_paths
from kembench.base.programs import run_program
from kembench.build.variants import Binary, Build, BuiltVariant
from kembench.catalog.model import Piece
from kembench.errors import MachineError
from kembench.runs.model import VariantCode

OURS = "kembench"
OUR_PREFIX = "kb_"
CORE_CALL = re.compile(r"kb_keccak_(x4_)?(absorb|squeeze)")
PERMUTATION = re.compile(r"keccak.?[fp]|f1600|keccak.*permut", re.I)
"""A sponge's name proves nothing, as our headers offer `shake256` and its like on our core."""
LIBRARY_CALL = re.compile(r"keccak|shake_?(128|256)|sha3_|fips202|kmac", re.I)
ROUND_CONSTANTS = tuple(
    value.to_bytes(8, "little")
    for value in (0x800000000000808A, 0x8000000080008081, 0x800000008000000A)
)
"""Three of FIPS 202's. They show a permutation whatever it is called, and in stripped code."""
SYMBOL = re.compile(r"^ *\d+: \S+ +\S+ (?:FUNC|IFUNC|NOTYPE) .* (UND|\d+) (\S+)", re.M)


def describe_code(build: Build, built: BuiltVariant) -> VariantCode:
    variant = built.variant
    pieces = build.catalog.pieces_of(variant, build.target.name)
    owners: set[str] = set()
    # The core offers Keccak to all, and the driver draws its inputs from it.
    for piece, binary in list(zip(pieces, built.binaries, strict=True))[1:-1]:
        owners.update(_keccak_owners(piece, binary))
    macs_from_openssl = any(piece.backend == "openssl" for piece in pieces)
    if macs_from_openssl and variant.settings.get("mac", "").startswith("kmac"):
        owners.add("OpenSSL")  # It is asked for by a string, so no symbol shows it.
    settings = dict.fromkeys(piece.settings for piece in pieces if piece.settings)
    choosers = [f"{piece.upstream}'s own CMake" for piece in pieces if piece.cmake]
    if variant.built_for not in (None, build.target.name):
        choosers.append(f"the target {variant.built_for}")
    return VariantCode(
        keccak=sorted(owners),
        settings=without_paths("; ".join(settings)),
        flags_of=" and ".join(choosers),
    )


def _keccak_owners(piece: Piece, binary: Binary) -> Iterator[str]:
    defined, imported = _functions(binary.path)
    if any(map(CORE_CALL.match, defined)):
        yield OURS
    named = any(PERMUTATION.search(one) for one in defined if not one.startswith(OUR_PREFIX))
    linked = any(map(LIBRARY_CALL.search, imported))
    if piece.outside:
        shared = [one for one in piece.outside.link_files if ".so" in one.suffixes]
        if named or linked or any(map(_holds_round_constants, (binary.path, *shared))):
            yield piece.outside.name
    elif named or linked:
        yield piece.upstream or piece.name


@cache
def _functions(path: Path) -> tuple[list[str], list[str]]:
    """Those that it defines, and those that it imports. None of either if they cannot be read."""
    try:
        listing = run_program(
            ["readelf", "--wide", "--syms", path],
            doing="reading symbols",
            environment=os.environ | {"LC_ALL": "C"},
        )
    except MachineError:
        return [], []
    found = SYMBOL.findall(listing)
    defined = [name for section, name in found if section != "UND"]
    return defined, [name for section, name in found if section == "UND"]


@cache
def _holds_round_constants(path: Path) -> bool:
    with suppress(OSError):
        content = path.read_bytes()
        return all(constant in content for constant in ROUND_CONSTANTS)
    return False
