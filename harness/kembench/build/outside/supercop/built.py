"""What do-part has left under bench/. It serves only for what cannot be had otherwise."""

from collections.abc import Iterable
from pathlib import Path

from kembench.base.programs import run_program
from kembench.build.outside.supercop.libraries import system_libraries
from kembench.build.toolchain import find_toolchain
from kembench.catalog.model import Target

ARCHIVES = ("supercop", "cryptopp", "keccak", "s2nbignum", "ntl", "gmpxx", "gmp")
"""In the order for the linker."""


def built_folders(tree: Path, abi: str) -> tuple[Path, ...]:
    parts = (f"include/{abi}/constbranchindex", f"include/{abi}/timingleaks", f"include/{abi}")
    return tuple(
        path for part in (*parts, "include") for path in sorted(tree.glob(f"bench/*/{part}"))
    )


def built_archives(tree: Path, abi: str) -> tuple[Path, ...]:
    return tuple(
        path for name in ARCHIVES for path in sorted(tree.glob(f"bench/*/lib/{abi}/lib{name}.a"))
    )


def offered_by(folders: Iterable[Path], headers: Iterable[str]) -> set[str]:
    searched = list(folders)
    return {name for name in headers if any((one / name).is_file() for one in searched)}


def not_installed(headers: Iterable[str], target: Target) -> set[str]:
    """Those of libraries that the target's compiler does not find."""
    return {
        header
        for header in headers
        for library in system_libraries([header])
        if not _is_installed(library.names[0], target)
    }


def _is_installed(name: str, target: Target) -> bool:
    command = [*find_toolchain(target).command, f"-print-file-name=lib{name}.so"]
    return Path(run_program(command, doing=f"looking for lib{name}").strip()).is_absolute()
