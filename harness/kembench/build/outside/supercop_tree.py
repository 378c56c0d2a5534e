"""What a folder takes from a user's own SUPERCOP tree."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kembench.build.outside.folder import Layout
from kembench.build.outside.supercop import built
from kembench.build.outside.supercop.architectures import cpu_of
from kembench.build.outside.supercop.candidates import follow_includes
from kembench.build.outside.supercop.headers import (
    SUPERCOP_FLAG,
    namespace_flags,
    own_name_header,
    read_operation,
    refusing_header,
    stored,
)
from kembench.build.outside.supercop.keccak import has_keccak, keccak_code, keccak_headers
from kembench.build.outside.supercop.libraries import (
    S2N_HEADER,
    integer_code,
    s2n_bignum,
    system_libraries,
)
from kembench.build.outside.supercop.subroutines import (
    Chooser,
    Primitive,
    Subroutine,
    primitive_of,
    primitives_in,
)
from kembench.catalog.model import SourceGroup, Target
from kembench.errors import InputError

FLAGS = (SUPERCOP_FLAG, "-fwrapv")
"""Code that is written for SUPERCOP may count on these."""
HEADER_FOLDERS = ("include", "cryptoint", "inttypes")
OWN_OPERATIONS = ("crypto_kem", "crypto_sign", "crypto_auth", "crypto_onetimeauth")


@dataclass(frozen=True)
class SupercopCode:
    folders: tuple[Path, ...] = ()
    """Searched for the folder's headers."""
    groups: tuple[SourceGroup, ...] = ()
    archives: tuple[Path, ...] = ()
    libraries: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    """For the folder's own files. Empty unless it is written for SUPERCOP."""
    choices: tuple[str, ...] = ()
    """What was taken from the tree, in words for the user."""


def header_folders(tree: Path | None) -> tuple[Path, ...]:
    """Those that an api.h may need, which take no search."""
    if tree is None:
        return ()
    if not (tree / "do-part").is_file():
        raise InputError(f"{tree} is not a SUPERCOP tree: it has no do-part")
    return tuple(path for name in HEADER_FOLDERS if (path := tree / name).is_dir())


def supercop_code(tree: Path | None, layout: Layout, target: Target) -> SupercopCode:
    """The subroutines and libraries that the folder's includes lead to."""
    if tree is None:
        return SupercopCode()
    cpu = cpu_of(target)
    texts, included = follow_includes(layout.texts, layout.folders)
    own = _own_primitive(layout.folders[0])
    chooser = Chooser(tree, cpu)
    wanted = [one for one in primitives_in(included) if one != own]
    reasons = {one: reason for one in wanted if (reason := chooser.choose(one))}
    subroutines = chooser.with_needs(wanted)
    everything = included.union(*(one.code.included for one in subroutines))

    lacking = {name: reasons[one] for name in included if (one := primitive_of(name)) in reasons}
    shared, groups = header_folders(tree), [integer_code(tree)]
    choices = [_in_words(one) for one in subroutines]
    if keccak_headers(everything) and has_keccak(tree):
        keccak = keccak_code(tree, cpu, keccak_headers(everything))
        shared += (keccak.folder,)
        groups.append(keccak.group)
        choices.append(f"libkeccak/{keccak.name}")
    else:
        reason = "the SUPERCOP tree has no Keccak in k/"
        lacking |= {name: reason for name in included if keccak_headers([name])}
    if S2N_HEADER in everything:
        callers = (*texts, *(text for one in subroutines for text in one.code.texts))
        groups.append(s2n_bignum(tree, cpu.abi, callers))
        choices.append("s2n-bignum")
    groups += [_group(tree, one, chooser, shared) for one in subroutines]

    folders = (*(one.caller_folder(tree) for one in subroutines), *shared)
    if own and own in primitives_in(included):
        header = own_name_header(read_operation(tree, own.operation), own.identifier)
        folders += (stored({f"{own.identifier}.h": header}),)
    is_for_supercop = layout.folders[0].is_relative_to(tree) or any(
        re.fullmatch(r"crypto_(?!declassify)\w+\.h", name) for name in included
    )
    code = SupercopCode(
        folders=folders,
        groups=tuple(groups),
        libraries=tuple(name for one in system_libraries(everything) for name in one.names),
        flags=FLAGS if is_for_supercop else (),
        choices=tuple(choices),
    )
    return _completed(code, tree, target, everything, lacking)


def _completed(
    code: SupercopCode,
    tree: Path,
    target: Target,
    included: Collection[str],
    lacking: dict[str, str],
) -> SupercopCode:
    """A header that is still lacking comes from what do-part has built, or else says why not."""
    abi = cpu_of(target).abi
    folders = built.built_folders(tree, abi)
    offered = built.offered_by(folders, included)
    unknown = {
        name
        for name in offered - built.offered_by(code.folders, offered)
        if not system_libraries([name])
    }
    if taken := unknown | built.not_installed(offered, target):
        archives = built.built_archives(tree, abi)
        names = {path.stem.removeprefix("lib") for path in archives}
        code = replace(
            code,
            folders=(*code.folders, *folders),
            archives=archives,
            libraries=(*(name for name in code.libraries if name not in names), "crypto"),
            choices=(*code.choices, *(f"{name} as do-part built it" for name in sorted(taken))),
        )
    refusals = {
        name: refusing_header(name, reason)
        for name, reason in lacking.items()
        if name not in taken and ".." not in name
    }
    return replace(code, folders=(*code.folders, stored(refusals))) if refusals else code


def _own_primitive(folder: Path) -> Primitive | None:
    """As in crypto_kem/NAME/FOLDER."""
    for inner in folder.parents:
        if inner.parent.name in OWN_OPERATIONS:
            return Primitive(inner.parent.name, inner.name)
    return None


def _group(tree: Path, one: Subroutine, chooser: Chooser, shared: Sequence[Path]) -> SourceGroup:
    """It sees only the headers that it needs, so every caller gets the same objects."""
    callers = [needed.caller_folder(tree) for needed in chooser.with_needs([one.primitive])]
    folders = (one.code.folder, one.implementer_folder(tree), *callers, *shared)
    return SourceGroup(one.code.sources, (*FLAGS, *namespace_flags(one.namespace)), folders)


def _in_words(one: Subroutine) -> str:
    name = f"{one.primitive}/{one.code.name}".removeprefix("crypto_")
    return name if one.code.is_constant_time else f"{name} (not declared constant-time)"
