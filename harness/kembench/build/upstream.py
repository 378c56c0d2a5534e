"""Finds the pinned upstream sources, and fetches them with Cargo the first time."""

import json
import os
import tomllib
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from kembench.base.atomic import write_atomically
from kembench.base.digests import FolderDigests, file_digest
from kembench.base.locations import cache_root, data_root, user_path
from kembench.base.programs import run_program
from kembench.base.progress import notice
from kembench.catalog.load import Catalog
from kembench.errors import MachineError
from kembench.runs.model import OWN_CHECKOUT

_INDEX = TypeAdapter(dict[str, tuple[str, str]])
"""The folder and version of each crate."""


@dataclass(frozen=True)
class UpstreamSource:
    folder: Path
    version: str


def locate(catalog: Catalog, name: str) -> UpstreamSource:
    """The user's own checkout if there is one, and else the pinned source."""
    if own := catalog.additions.sources.get(name):
        code = own / "src" if (own / "src").is_dir() else own
        return UpstreamSource(own, f"{OWN_CHECKOUT} with digest {FolderDigests().of(code)[:16]}")
    return locate_pinned(catalog, name)


def locate_pinned(catalog: Catalog, name: str) -> UpstreamSource:
    """Needs neither Cargo nor the network once it has succeeded."""
    upstream = catalog.upstreams[name]
    return locate_crate(upstream.crate, upstream.folder, catalog.root)


def locate_crate(crate: str, inside: str, root: Path | None = None) -> UpstreamSource:
    """A folder inside a crate that `root` pins. That is this release, unless it is given."""
    pins = (root or data_root()) / "impls" / "upstream"
    if unpacked := os.environ.get("KEMBENCH_UPSTREAM"):
        return _locate_unpacked(Path(unpacked), pins / "Cargo.lock", crate, inside)
    index = cache_root() / "upstream" / f"{file_digest(pins / 'Cargo.lock')[:16]}.json"
    try:
        folder, version = _INDEX.validate_json(index.read_bytes())[crate]
    except (OSError, ValueError, KeyError):
        folder = None
    if folder is None or not os.path.isdir(Path(folder, inside)):  # noqa: PTH112
        crates = _ask_cargo(pins / "Cargo.toml")
        write_atomically(index, json.dumps(crates))
        folder, version = crates[crate]
    return UpstreamSource(Path(folder, inside), f"{crate} {version}")


def _locate_unpacked(crates: Path, lock: Path, crate: str, inside: str) -> UpstreamSource:
    """In a folder that holds each crate as NAME-VERSION, the way Cargo unpacks it."""
    versions = {one["name"]: one["version"] for one in tomllib.loads(lock.read_text())["package"]}
    folder = user_path(crates).resolve() / f"{crate}-{versions[crate]}" / inside
    if not folder.is_dir():
        raise MachineError(f"there is no {folder}; correct or unset KEMBENCH_UPSTREAM")
    return UpstreamSource(folder, f"{crate} {versions[crate]}")


def _ask_cargo(manifest: Path) -> dict[str, tuple[str, str]]:
    pinned = ["--locked", "--manifest-path", str(manifest)]
    metadata = ["cargo", "metadata", "--format-version=1", "--offline", *pinned]
    doing = "fetching the pinned upstream sources"
    try:
        answer = run_program(metadata, doing=doing)
    except MachineError:
        notice(f"{doing} ...")
        run_program(["cargo", "fetch", *pinned], doing=doing)
        answer = run_program(metadata, doing=doing)
    return {
        package["name"]: (str(Path(package["manifest_path"]).parent), package["version"])
        for package in json.loads(answer)["packages"]
    }
