"""What a folder takes from a user's own SUPERCOP tree."""

import platform
from dataclasses import dataclass
from pathlib import Path

from kembench.build.outside.folder import Layout
from kembench.catalog.model import SourceGroup, Target
from kembench.errors import InputError
from kembench.runs.supercop_names import ABIS

LIBRARIES = ("supercop", "keccak", "s2nbignum", "gmp")


@dataclass(frozen=True)
class SupercopCode:
    folders: tuple[Path, ...] = ()
    """Searched for the folder's headers."""
    groups: tuple[SourceGroup, ...] = ()
    archives: tuple[Path, ...] = ()
    libraries: tuple[str, ...] = ()


def header_folders(tree: Path | None) -> tuple[Path, ...]:
    """Those that an api.h may need, which take no search."""
    if tree is None:
        return ()
    if not (tree / "do-part").is_file():
        raise InputError(f"{tree} is not a SUPERCOP tree: it has no do-part")
    abi = ABIS.get(platform.machine(), "*")
    built = [
        f"include/{abi}/constbranchindex",
        f"include/{abi}/timingleaks",
        f"include/{abi}",
        "include",
    ]
    folders = [path for part in built for path in sorted(tree.glob(f"bench/*/{part}"))]
    return (
        *folders,
        *(path for name in ("cryptoint", "inttypes") if (path := tree / name).is_dir()),
    )


def supercop_code(tree: Path | None, _layout: Layout, _target: Target) -> SupercopCode:
    """What `do-part` has built under bench/, and the integer headers, which need no build."""
    if tree is None:
        return SupercopCode()
    abi = ABIS.get(platform.machine(), "*")
    archives = [
        path for name in LIBRARIES for path in sorted(tree.glob(f"bench/*/lib/{abi}/lib{name}.a"))
    ]
    blockers = [
        path for path in sorted(tree.glob("cryptoint/*_optblocker.c")) if "N" not in path.name
    ]
    groups = (SourceGroup(tuple(blockers), (), ()),)
    return SupercopCode(
        header_folders(tree), groups, tuple(archives), ("crypto",) if archives else ()
    )
