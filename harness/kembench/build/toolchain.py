"""The compiler and flags of a target. Every piece of a target gets the same ones."""

import os
import platform
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kembench.base.digests import digest_of
from kembench.base.programs import run_program
from kembench.catalog.model import Target
from kembench.errors import InputError, MachineError

SEARCH_PATHS = ("CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH")
WITHOUT_SEARCH_PATHS = ("env", *(f"--unset={name}" for name in SEARCH_PATHS))
TOOL_SETTINGS = (
    "COMPILER_PATH",
    "GCC_EXEC_PREFIX",
    "CCC_OVERRIDE_OPTIONS",
    "LD_RUN_PATH",
    "SOURCE_DATE_EPOCH",
)
LISTING_FLAGS = ("-MD", "-MMD")
"""They would get in the way of the build's own list of the files read."""
BASE_FLAGS = (
    "-std=gnu11",
    "-O3",
    "-fomit-frame-pointer",
    "-fPIC",
    "-fvisibility=hidden",
    "-ffunction-sections",
    "-fdata-sections",
    "-Wa,--noexecstack",
)


@dataclass(frozen=True)
class Toolchain:
    target: Target
    command: tuple[str, ...]
    version: str
    flags: tuple[str, ...]
    own_flags: tuple[str, ...]
    """Further flags for kembench's C alone, such as -Werror or a sanitizer."""
    identity: str
    """Changes whenever the compiler, the assembler or the linker does."""


def find_toolchain(target: Target, cc: Sequence[str] = (), cflags: Sequence[str] = ()) -> Toolchain:
    """A cross build takes neither `cc` nor CC and CFLAGS. `cflags` come last, so they win."""
    own_flags = _words("KEMBENCH_OWN_CFLAGS")
    if target.is_native:
        command = tuple(cc) or _words("CC") or (shutil.which("cc") and ("cc",)) or ("gcc",)
        flags: tuple[str, ...] = (*_words("CFLAGS"), *target.architectures[platform.machine()])
        search_paths = [os.environ.get(name) for name in SEARCH_PATHS]
        prefix: tuple[str, ...] = ()
    else:
        command, flags, search_paths = tuple(target.cross_compiler), tuple(target.cross_flags), []
        own_flags = tuple(flag for flag in own_flags if flag.startswith("-W"))
        prefix = WITHOUT_SEARCH_PATHS
    base_flags = (flag for flag in BASE_FLAGS if flag != "-fPIC" or not target.bare_metal)
    flags = (*base_flags, *flags, *cflags)
    return _toolchain(target, prefix, command, flags, own_flags, search_paths)


def find_tool_toolchain(native: Target) -> Toolchain:
    """For kembench's own tools, which no setting that is meant for the code under test reaches."""
    usual = next(((name,) for name in ("cc", "gcc") if shutil.which(name)), None)
    command = usual or _words("CC") or ("gcc",)
    return _toolchain(native, WITHOUT_SEARCH_PATHS, command, ("-O2", "-fPIC"), (), [])


def _toolchain(
    target: Target,
    prefix: tuple[str, ...],
    command: tuple[str, ...],
    flags: tuple[str, ...],
    own_flags: tuple[str, ...],
    search_paths: Sequence[str | None],
) -> Toolchain:
    program = shutil.which(command[0])
    if program is None:
        raise MachineError(f"the C compiler {command[0]} is missing; install gcc, or set CC")
    banner = run_program([*command, "--version"], doing="asking the compiler's version", timeout=60)
    cross = command[0].removesuffix("gcc") if command[0].endswith("-gcc") else ""
    programs = (program, shutil.which(f"{cross}as"), shutil.which(f"{cross}ld"))
    statuses = [Path(one).stat() for one in programs if one]
    stamps = [(status.st_size, int(status.st_mtime)) for status in statuses]
    settings = [os.environ.get(name) for name in TOOL_SETTINGS]
    return Toolchain(
        target=target,
        command=(*prefix, str(Path(program).absolute()), *command[1:]),
        version=banner.partition("\n")[0].strip(),
        flags=tuple(flag for flag in flags if flag not in LISTING_FLAGS),
        own_flags=own_flags,
        identity=digest_of(command, banner, stamps, search_paths, settings),
    )


def _words(variable: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(os.environ.get(variable, "")))
    except ValueError as error:
        raise InputError(f"cannot read {variable} from the environment: {error}") from error
