"""SUPERCOP's libkeccak, from the copy of XKCP in its folder k/."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from kembench.build.outside.folder import code_of, includes_in
from kembench.build.outside.supercop.architectures import Cpu
from kembench.build.outside.supercop.headers import stored
from kembench.catalog.model import SourceGroup
from kembench.errors import InputError

HEADER_FOLDER = "libkeccak.a.headers"
DESCRIPTIONS = ("Makefile.build", "lib/HighLevel.build", "lib/LowLevel.build")
LIBRARY = "libXKCP.a"


@dataclass(frozen=True)
class Keccak:
    name: str
    """XKCP's, for the code that was chosen."""
    folder: Path
    """It holds HEADER_FOLDER."""
    group: SourceGroup


def has_keccak(tree: Path) -> bool:
    return all((tree / "k" / name).is_file() for name in DESCRIPTIONS)


def keccak_headers(included: Iterable[str]) -> list[str]:
    return [PurePosixPath(one).name for one in included if one.startswith(f"{HEADER_FOLDER}/")]


def keccak_code(tree: Path, cpu: Cpu, wanted: Iterable[str]) -> Keccak:
    """Only the sources behind the wanted headers, so a folder may have other parts of its own."""
    root = tree / "k"
    name = (
        "AVX2" if "avx2" in cpu.features else "generic64lc" if cpu.abi == "amd64" else "generic64"
    )
    parts = _parts(root, [LIBRARY, name])
    headers = {Path(text).name: root / text for tag, text in parts if tag in ("h", "inc")}
    sources = [root / text for tag, text in parts if tag in ("c", "s")]
    texts = {header: code_of(path) for header, path in headers.items()}
    texts["config.h"] = "".join(f"#define {text}\n" for tag, text in parts if tag == "config")
    folder = stored({f"{HEADER_FOLDER}/{header}": text for header, text in texts.items()})

    needed: set[Path] = set()
    seen, waiting = set(), list(wanted)
    while waiting:
        header = waiting.pop()
        if header in headers and header not in seen:
            seen.add(header)
            behind = [path for path in sources if _implements(path, headers[header])]
            needed.update(behind)
            for text in (texts[header], *map(code_of, behind)):
                waiting += includes_in(text)
    flags = tuple(f"-D{text}" for tag, text in parts if tag == "define")
    return Keccak(
        name, folder, SourceGroup(tuple(sorted(needed)), flags, (folder / HEADER_FOLDER,))
    )


def _implements(source: Path, header: Path) -> bool:
    """The files of a permutation are named after their instruction set, and not its header."""
    if header.name.endswith("-SnP.h"):
        return source.parent == header.parent
    return source.with_suffix(".h") == header


def _parts(root: Path, wanted: list[str]) -> list[tuple[str, str]]:
    """The tag and text of each entry in these fragments, and in those that they inherit."""
    fragments = {}
    for path in (root / name for name in DESCRIPTIONS):
        try:
            described = ElementTree.parse(path).iter("fragment")
        except (OSError, ValueError, LookupError, ElementTree.ParseError) as error:
            raise InputError(f"cannot read {path}: {error}") from error
        fragments.update({one.get("name"): one for one in described})
    if missing := [name for name in wanted if name not in fragments]:
        raise InputError(f"{root / DESCRIPTIONS[0]} does not describe {missing[0]}")
    names = list(wanted)
    for name in names:
        inherited = fragments[name].get("inherits", "").split()
        names += [one for one in inherited if one in fragments and one not in names]
    entries = (entry for name in names for entry in fragments[name])
    return list(dict.fromkeys((entry.tag, (entry.text or "").strip()) for entry in entries))
