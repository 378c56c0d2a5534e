"""The libraries that SUPERCOP's folders take for granted, other than its Keccak."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from kembench.build.outside.folder import code_of
from kembench.catalog.model import SourceGroup

S2N_HEADER = "s2n-bignum.h"
S2N_FOLDERS = {"amd64": "x86", "aarch64": "arm"}


@dataclass(frozen=True)
class SystemLibrary:
    headers: str
    """How their names start."""
    names: tuple[str, ...]
    """For the linker: its own, and then those that it needs."""
    package: str
    """Debian's."""


SYSTEM_LIBRARIES = (
    SystemLibrary("NTL/", ("ntl", "gmp"), "libntl-dev"),
    SystemLibrary("gmpxx.h", ("gmpxx", "gmp"), "libgmp-dev"),
    SystemLibrary("gmp.h", ("gmp",), "libgmp-dev"),
    SystemLibrary("cryptopp/", ("cryptopp",), "libcrypto++-dev"),
    SystemLibrary("openssl/", ("crypto",), "libssl-dev"),
)


def system_libraries(included: Iterable[str]) -> list[SystemLibrary]:
    names = list(included)
    return [one for one in SYSTEM_LIBRARIES if any(name.startswith(one.headers) for name in names)]


def s2n_bignum(tree: Path, abi: str, callers: Iterable[str]) -> SourceGroup:
    """The files with the functions that the callers' code names. Each file stands alone."""
    root = tree / "s2n-bignum"
    words = {word for text in callers for word in re.findall(r"\w+", text)}
    sources = [
        path
        for path in sorted(root.glob(f"{S2N_FOLDERS.get(abi, abi)}/*/*.S"))
        if any(word.startswith(path.stem) for word in words)
        and words.intersection(re.findall(r"S2N_BN_SYMBOL\((\w+)\):", code_of(path)))
    ]
    return SourceGroup(tuple(sources), (), (root / "include",))


def integer_code(tree: Path) -> SourceGroup:
    """The variables through which cryptoint keeps the compiler from adding branches."""
    sources = [
        path for path in sorted(tree.glob("cryptoint/*_optblocker.c")) if "N" not in path.name
    ]
    return SourceGroup(tuple(sources), (), ())
