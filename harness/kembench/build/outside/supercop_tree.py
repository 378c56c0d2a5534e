"""The headers and libraries of a user's own SUPERCOP tree."""

import platform
from dataclasses import dataclass
from pathlib import Path

from kembench.errors import InputError
from kembench.runs.supercop_names import ABIS

LIBRARIES = ("supercop", "keccak", "s2nbignum", "gmp")


@dataclass(frozen=True)
class SupercopTree:
    folders: tuple[Path, ...] = ()
    sources: tuple[Path, ...] = ()
    archives: tuple[Path, ...] = ()


def read_supercop_tree(tree: Path | None) -> SupercopTree:
    """What `do-part` has built under bench/, and the integer headers, which need no build."""
    if tree is None:
        return SupercopTree()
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
    folders += [path for name in ("cryptoint", "inttypes") if (path := tree / name).is_dir()]
    archives = [
        path for name in LIBRARIES for path in sorted(tree.glob(f"bench/*/lib/{abi}/lib{name}.a"))
    ]
    blockers = [
        path for path in sorted(tree.glob("cryptoint/*_optblocker.c")) if "N" not in path.name
    ]
    return SupercopTree(tuple(folders), tuple(blockers), tuple(archives))
