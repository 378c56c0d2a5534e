"""Turns a user's folder into a piece, and reads its sizes from its api.h."""

import re
from pathlib import Path

from kembench.base.digests import digest_of
from kembench.base.programs import run_program
from kembench.base.progress import notice
from kembench.build.outside.folder import Layout, check_name, read_layout
from kembench.build.outside.supercop_tree import read_supercop_tree
from kembench.build.toolchain import find_toolchain
from kembench.catalog.additions import Implementation
from kembench.catalog.load import targets_of
from kembench.catalog.model import OutsideCode, Piece
from kembench.catalog.reading import CatalogEntries
from kembench.errors import InputError, MachineError

MAX_BYTES = {"pk": 1 << 23, "sk": 1 << 23, "ct": 1 << 20, "ss": 1 << 16}
"""For a PKE, `ss` stands for its plaintext."""

KEM_MACROS = (
    "CRYPTO_PUBLICKEYBYTES",
    "CRYPTO_SECRETKEYBYTES",
    "CRYPTO_CIPHERTEXTBYTES",
    "CRYPTO_BYTES",
)
PKE_MACROS = ("PKE_PUBLICKEYBYTES", "PKE_SECRETKEYBYTES", "PKE_CIPHERTEXTBYTES", "PKE_MESSAGEBYTES")
SUPERCOP_NAMES = (
    "-DCRYPTO_NAMESPACE(name)=crypto_kem_##name",
    "-D_CRYPTO_NAMESPACE(name)=_crypto_kem_##name",
    "-DCRYPTO_SHARED_NAMESPACE(name)=kb_shared_##name",
    "-D_CRYPTO_SHARED_NAMESPACE(name)=_kb_shared_##name",
    "-DCRYPTO_ALIGN(n)=__attribute__((aligned(n)))",
)
"""As in SUPERCOP, CRYPTO_NAMESPACE(dec) is another name for crypto_kem_dec."""


def describe_outside(
    entries: CatalogEntries, name: str, implementation: Implementation, supercop: Path | None
) -> OutsideCode:
    check_name(name)
    layout, tree = read_layout(implementation.folder), read_supercop_tree(supercop)
    if layout.is_pke and implementation.rsp:
        notice(f"{name} is a PKE, so its rsp is not used: such files hold the answers of KEMs")
    own_flags = [f"-DKB_NAMESPACE={layout.namespace}"] if layout.namespace else []
    if layout.uses_openssl:
        own_flags.append("-DKB_USES_OPENSSL")
    adapter = (
        "primitives/pqclean_kem.c"
        if layout.namespace
        else "outside/pke.c"
        if layout.is_pke
        else "outside/kem.c"
    )
    piece = Piece(
        # The user's name never reaches a file name, a command or the worker.
        name=f"outside-{digest_of(name)[:8]}",
        sources=(adapter, "outside/support.c"),
        backend="outside+openssl" if layout.uses_openssl else "outside",
        flags=() if layout.defines_namespace else SUPERCOP_NAMES,
        own_flags=tuple(own_flags),
        libraries=("m", "crypto") if layout.uses_openssl or tree.archives else ("m",),
        upstream="pqclean",
        shims=("outside/include",),
        upstream_sources=layout.common,
        outside_sources=(*layout.sources, *tree.sources),
        outside_folder=implementation.folder,
        further_folders=tree.folders,
        archives=tree.archives,
    )
    sizes = _read_sizes(entries, piece, layout)
    return OutsideCode(name, implementation, piece, layout.is_pke, sizes)


def _read_sizes(entries: CatalogEntries, piece: Piece, layout: Layout) -> dict[str, int]:
    """Has the compiler work them out, as the lengths of arrays; nothing is run."""
    prefix = f"{layout.namespace}_" if layout.namespace else ""
    macros = dict(zip(MAX_BYTES, PKE_MACROS if layout.is_pke else KEM_MACROS, strict=True))
    arrays = "".join(
        f"char kb_size_{key}[{prefix}{macro}] = {{0}};\n" for key, macro in macros.items()
    )
    folders = (
        piece.outside_folder,
        entries.root / "impls" / piece.shims[0],
        *piece.further_folders,
    )
    toolchain = find_toolchain(targets_of(entries)["ref"])
    command = [
        *toolchain.command,
        *toolchain.flags,
        *piece.flags,
        *(f"-I{one}" for one in folders),
        # These two would hide or pad the arrays.
        "-fno-lto",
        "-fno-sanitize=all",
        "-w",
        "-S",
        "-xc",
        "-o-",
        "-",
    ]
    try:
        assembly = run_program(
            command,
            doing="reading api.h",
            cwd=piece.outside_folder,
            given=f"#include <api.h>\n{arrays}",
        )
    except MachineError:
        return dict.fromkeys(macros, 0)
    sizes = {
        key: int(size) for key, size in re.findall(r"\.size\s+kb_size_(\w+),\s*(\d+)", assembly)
    }
    for key, limit in MAX_BYTES.items():
        if not 0 < sizes.get(key, 0) <= limit:
            raise InputError(
                f"{piece.outside_folder}/api.h: {macros[key]} must be from 1 to {limit:,}"
            )
    return sizes
