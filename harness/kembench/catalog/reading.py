"""Reads the files of a catalog as one, and remembers where each entry stands."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from kembench.base.documents import read_toml
from kembench.catalog.schema import REQUIRED_IN_RULE, CatalogFile, Rule
from kembench.errors import InputError

MAX_OWN_FILES = 100
OWN_SECTIONS = (
    "rules",
    "pieces",
    "tables",
    "parameters",
    "components",
    "targets",
    "known_leaks",
    "rough_costs",
)
"""The others need Python that knows of them, or a pinned source."""

Value = TypeVar("Value")
ReadFile = Callable[[Path], CatalogFile]


class CatalogMistake(Exception):
    """What is wrong at a key of some entry. `CatalogEntries.at` adds the file and the entry."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}")


def look_up(key: str, name: str, known: Mapping[str, Value]) -> Value:
    if name not in known:
        raise CatalogMistake(key, f"there is no {name!r}; expected one of {', '.join(known)}")
    return known[name]


@dataclass(frozen=True)
class CatalogEntries:
    """Everything under `root`/catalog, for the C under `root`/impls."""

    root: Path
    merged: CatalogFile
    places: Mapping[tuple[str, str | int], str]
    """By section and name, or by section and index, the file and the key of each entry."""
    own: Path | None = None
    """The user's folder of further files, if any."""
    own_places: frozenset[tuple[str, str | int]] = frozenset()

    def own_folder(self, section: str, name: str | int) -> Path | None:
        """None unless the user's files define the entry."""
        return self.own if (section, name) in self.own_places else None

    @contextmanager
    def at(self, section: str, name: str | int) -> Iterator[None]:
        try:
            yield
        except CatalogMistake as mistake:
            raise InputError(f"{self.places[section, name]}.{mistake}") from None


def _read_file(path: Path) -> CatalogFile:
    return read_toml(path, CatalogFile)


def read_entries(root: Path, read_file: ReadFile = _read_file) -> CatalogEntries:
    nothing = CatalogEntries(root, CatalogFile(), {})
    return _with_files(nothing, _files_in(root / "catalog"), read_file)


def with_own_entries(entries: CatalogEntries, folder: Path) -> CatalogEntries:
    """With the catalog files that lie directly in the user's folder."""
    files = _files_in(folder)
    if not 0 < len(files) <= MAX_OWN_FILES:
        raise InputError(
            f"{folder} must hold from 1 to {MAX_OWN_FILES} catalog files, named *.toml"
        )
    whole = _with_files(entries, files, _read_file)
    own_places = frozenset(whole.places.keys() - entries.places.keys())
    for section, name in own_places:
        if section not in OWN_SECTIONS:
            sections = ", ".join(OWN_SECTIONS)
            raise InputError(f"{whole.places[section, name]}: your catalog can only add {sections}")
    return replace(whole, own=folder, own_places=own_places)


def _files_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.toml"))


def _with_files(earlier: CatalogEntries, files: list[Path], read_file: ReadFile) -> CatalogEntries:
    merged: dict[str, Any] = earlier.merged.given() | {"rules": list(earlier.merged.rules)}
    places = dict(earlier.places)

    def claim(section: str, name: str | int, place: str) -> None:
        if (section, name) in places:
            raise InputError(f"{place}: it is defined twice; see {places[section, name]}")
        places[section, name] = place

    for path in files:
        sections = read_file(path).given()
        for place, rule in _whole_rules(path, sections.pop("rules", [])):
            claim("rules", len(merged["rules"]), place)
            merged["rules"].append(rule)
        if "yardsticks" in sections:
            claim("yardsticks", "rule", f"{path}: yardsticks.rule")
            merged["yardsticks"] = sections.pop("yardsticks")
        for section, entries in sections.items():
            for name in entries:
                claim(section, name, f"{path}: {section}.{name}")
            merged[section] = merged.get(section, {}) | entries
    return CatalogEntries(earlier.root, CatalogFile.model_construct(**merged), places)


def _whole_rules(path: Path, rules: list[Rule]) -> Iterator[tuple[str, Rule]]:
    earlier: dict[str, Rule] = {}
    for number, own in enumerate(rules, 1):
        place = f"{path}: rules[{number}]"
        if own.like is not None and own.like not in earlier:
            raise InputError(f"{place}.like: no earlier rule of this file is named {own.like!r}")
        whole = own if own.like is None else earlier[own.like].changed_by(own)
        for key in REQUIRED_IN_RULE:
            if key not in whole.model_fields_set:
                raise InputError(f"{place}.{key}: this key is required")
        earlier[whole.name] = whole
        yield place, whole
