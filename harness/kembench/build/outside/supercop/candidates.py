"""The implementations of a subroutine that fit a CPU, with the one to prefer first."""

import os
import re
import stat
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from kembench.build.outside.folder import (
    CPP_SUFFIXES,
    MAX_FILES,
    SOURCE_SUFFIXES,
    code_of,
    includes_in,
)
from kembench.build.outside.supercop.architectures import Cpu, features_in, read_architectures
from kembench.build.outside.supercop.libraries import S2N_HEADER, system_libraries
from kembench.errors import InputError

MAX_DEPTH = 4
"""Of an implementation below its primitive."""
FAST_NAMES = (
    r"usekcp",
    r"\d+avx2",
    r"avx2",
    r"avx",
    r".*avx2?|.*aesenc-int|256x4x2",
    r".*avx.*|.*neon.*|aarch64",
    r"openssl",
    r"use.*",
    r"donna_c64|portable4|unrollround|optimized1600lcufull|wflip|bits64|64x4x2|e/merged",
    r"ref10|portable.*|int16|inplace|little|sphlib|oncore64bits",
)
"""The names that SUPERCOP's authors give to fast code, the fastest first."""
SLOW_NAMES = r".*(compact|tweet|small|simple).*"


@dataclass(frozen=True)
class Candidate:
    folder: Path
    name: str
    """Below its primitive, such as dolbeau/amd64-avx2."""
    sources: tuple[Path, ...]
    texts: tuple[str, ...]
    included: frozenset[str]
    """The headers that it takes from elsewhere."""
    is_constant_time: bool
    """As its author declares."""
    is_portable: bool


def candidates(primitive: Path, cpu: Cpu) -> list[Candidate]:
    found = (_candidate(primitive, folder, cpu) for folder in _implementations(primitive))
    return sorted(filter(None, found), key=lambda one: _preference(one, cpu))


def follow_includes(
    texts: Mapping[Path, str], folders: Iterable[Path]
) -> tuple[list[str], set[str]]:
    """The code of these files and of all that they include, and the names that were not found."""
    searched, known = tuple(folders), dict(texts)
    waiting, elsewhere = list(known), set()
    while waiting:
        path = waiting.pop()
        for name in includes_in(known[path]):
            places = (Path(os.path.normpath(one / name)) for one in (path.parent, *searched))
            header = next(filter(os.path.isfile, places), None)
            if header is None:
                elsewhere.add(name)
            elif header not in known:
                if len(known) > len(texts) + MAX_FILES:
                    raise InputError(f"{path} includes more than the limit of {MAX_FILES:,} files")
                known[header] = code_of(header)
                waiting.append(header)
    return list(known.values()), elsewhere


def _implementations(folder: Path, depth: int = MAX_DEPTH) -> Iterator[Path]:
    """Like do-part, it passes over a folder that has the sticky bit."""
    for inner in _listing(folder) if depth else ():
        if inner.is_dir() and not inner.stat().st_mode & stat.S_ISVTX:
            if (inner / "api.h").is_file():
                yield inner
            else:
                yield from _implementations(inner, depth - 1)


def _listing(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from error


def _candidate(primitive: Path, folder: Path, cpu: Cpu) -> Candidate | None:
    """None if it does not fit. As in SUPERCOP, neither C++ nor Rust can be a subroutine."""
    listed = read_architectures(folder)
    if listed is not None and (cpu.is_portable or cpu.abi not in listed):
        return None
    sources = [path for path in _listing(folder) if path.suffix in SOURCE_SUFFIXES]
    suffixes = {path.suffix for path in sources}
    if not sources or suffixes & set(CPP_SUFFIXES) or not all(map(Path.is_file, sources)):
        return None
    if (folder / "Cargo.toml").exists():
        return None
    texts, included = follow_includes({path: code_of(path) for path in sources}, [folder])
    features = features_in(texts) | (listed[cpu.abi] if listed else set())
    has_assembly = suffixes != {".c"} or S2N_HEADER in included
    is_portable = listed is None and not (features or has_assembly)
    if not features <= cpu.features or (cpu.is_portable and not is_portable):
        return None
    return Candidate(
        folder=folder,
        name=folder.relative_to(primitive).as_posix(),
        sources=tuple(sources),
        texts=tuple(texts),
        included=frozenset(included),
        is_constant_time=all((folder / f"goal-const{one}").exists() for one in ("branch", "index")),
        is_portable=is_portable,
    )


def _preference(one: Candidate, cpu: Cpu) -> tuple[bool, bool, int, str]:
    """A library may run assembly, so a portable target takes one only for want of plain C."""
    leaves_c = cpu.is_portable and bool(system_libraries(one.included))
    return leaves_c, not one.is_constant_time, _rank(one), one.name


def _rank(one: Candidate) -> int:
    """Under an unknown name, C comes before `ref`. Assembly comes after, as it may not link."""
    for rank, pattern in enumerate(FAST_NAMES):
        if re.fullmatch(pattern, one.name):
            return rank
    if re.fullmatch(SLOW_NAMES, one.name):
        return len(FAST_NAMES) + 2
    if re.fullmatch(r"(.*/)?ref", one.name):
        return len(FAST_NAMES) + 1
    has_assembly = any(path.suffix != ".c" for path in one.sources)
    return len(FAST_NAMES) + (3 if has_assembly else 0)
