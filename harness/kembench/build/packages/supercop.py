"""Writes variants as folders that SUPERCOP compiles: crypto_kem/NAME/IMPLEMENTATION/."""

import json
from collections.abc import Mapping
from pathlib import Path

from kembench.base.atomic import write_atomically
from kembench.build.packages.sources import SourceTree
from kembench.build.recipes import RecipeBook
from kembench.build.steps import Unit
from kembench.build.toolchain import find_toolchain
from kembench.catalog.load import Catalog
from kembench.catalog.model import Piece, Target, Variant
from kembench.errors import InputError
from kembench.runs.supercop_names import ABIS, implementation_name, primitive_name

Files = dict[str, bytes]

API = {"pk": "PUBLICKEYBYTES", "sk": "SECRETKEYBYTES", "ct": "CIPHERTEXTBYTES", "ss": "BYTES"}
NAMESPACE_MACROS = ("CRYPTO_NAMESPACE", "_CRYPTO_NAMESPACE")
"""SUPERCOP defines them on the command line, and Classic McEliece again in a header."""


def can_be_packaged(variant: Variant) -> bool:
    """Only a plain KEM has SUPERCOP's interface; the yardsticks are there already."""
    return variant.is_kem and not variant.on_request


def package(
    catalog: Catalog, variant: Variant, target: Target, parameters: Mapping[str, int]
) -> Files:
    """The files by path. Only the recipes' sources and defines matter, so any compiler will do."""
    book = RecipeBook(catalog, find_toolchain(catalog.target("ref")))
    core, *stacked, _driver = catalog.pieces_of(variant, target.name)
    entries = [f"kb_piece_{number}" for number in range(len(stacked))]
    files: Files = {}
    for piece, entry in zip([core, *stacked], ["kb_piece", *entries], strict=True):
        units = [one for one in book.recipe(piece).units if one.source.parent.name != "support"]
        files |= _piece_files(book, piece, units, {"kb_piece": entry})

    settings = {**variant.settings, **{name: str(one) for name, one in parameters.items()}}
    glue = Piece("glue", ("outside/supercop.c", "support/fields.c", "support/memory.c"))
    pairs = (f"{{{json.dumps(name)}, {json.dumps(one)}}}" for name, one in settings.items())
    defines = {
        "KB_PIECES(X)": " ".join(f"X({entry})" for entry in entries),
        "KB_SETTINGS": f"{len(settings)}, {{{', '.join(pairs) or '{0}'}}}",
    }
    files |= _piece_files(book, glue, list(book.recipe(glue).units[: len(glue.sources)]), defines)
    api = (f"#define CRYPTO_{macro} {variant.sizes[key]}\n" for key, macro in API.items())
    files["api.h"] = "".join(api).encode()
    if target.name != "ref":
        files["architectures"] = "".join(f"{ABIS[one]}\n" for one in target.architectures).encode()

    changed = {
        name: one for name, one in parameters.items() if one != variant.default_parameters()[name]
    }
    primitive = f"crypto_kem/{primitive_name(variant.name)}"
    folder = f"{primitive}/{implementation_name(f'kembench{target.name}', changed)}"
    return {f"{folder}/{name}": content for name, content in files.items()}


def _piece_files(
    book: RecipeBook, piece: Piece, units: list[Unit], defines: Mapping[str, str]
) -> Files:
    """SUPERCOP compiles only the top folder, with no flags of ours, so each unit gets a wrapper."""
    roots = {"kembench": book.impls} | {name: one.folder for name, one in book.sources.items()}
    tree, files = SourceTree(piece.name, roots), {}
    for number, unit in enumerate(units):
        flags = [flag for flag in unit.flags if flag not in book.toolchain.own_flags]
        folders = [*unit.folders, *unit.system_folders]
        given = (flag[2:].partition("=") for flag in flags if flag.startswith("-D"))
        own = {**defines, **{name: value if equals else "1" for name, equals, value in given}}
        lines = [f"#undef {name}" for name in NAMESPACE_MACROS]
        lines += [f"#define {name} {value}" for name, value in own.items()]
        tree.add_named_in("\n".join(lines), folders)
        lines.append(f'#include "{tree.add(unit.source, folders)}"')
        suffix = ".c" if unit.source.suffix == ".c" else ".S"
        name = f"{piece.name}-{number}-{unit.source.stem}{suffix}"
        files[name] = "\n".join([*lines, ""]).encode()
    return files | tree.files | tree.licences()


def write_files(out: Path, files: Files) -> list[Path]:
    """The implementations' folders. None may exist with other content, as it may be a user's."""
    folders = [out / one for one in dict.fromkeys(Path(*Path(name).parts[:3]) for name in files)]
    for path in (path for folder in folders for path in folder.rglob("*") if path.is_file()):
        if files.get(str(path.relative_to(out))) != path.read_bytes():
            raise InputError(
                f"{path} exists and differs; remove its folder, or choose another --out"
            )
    for name, content in files.items():
        write_atomically(out / name, content)
    return folders
