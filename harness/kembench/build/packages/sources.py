"""Copies C files with all that they include, so that they compile with no include path."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

_INCLUDE = re.compile(r'^([ \t]*#[ \t]*include[ \t]*)([<"])([^>"\n]+)[>"]', re.MULTILINE)
_NAMED_HEADER = re.compile(r'#[ \t]*define[ \t]+\w+[\s\\]+"([^"\n]+\.h)"')


class SourceTree:
    """The files of one piece, under PIECE/ROOT/, each at its place below its root."""

    def __init__(self, name: str, roots: Mapping[str, Path]) -> None:
        self.files: dict[str, bytes] = {}
        self._name = name
        self._roots = roots
        self._sources: list[Path] = []

    def add(self, source: Path, folders: Sequence[Path]) -> str:
        """Its path in the tree. Every branch of a conditional is followed."""
        place = self._place(source)
        if place in self.files:
            return place
        self.files[place] = b""
        self._sources.append(source)

        def relinked(include: re.Match[str]) -> str:
            beside = [source.parent] if include[2] == '"' else []
            if not (found := self._find(include[3], [*beside, *folders])):
                return include[0]
            relative = os.path.relpath(self.add(found, folders), Path(place).parent)
            return f'{include[1]}"{relative}"'

        text = source.read_text("latin-1")
        self.add_named_in(text, folders)
        self.files[place] = _INCLUDE.sub(relinked, text).encode("latin-1")
        return place

    def add_named_in(self, text: str, folders: Sequence[Path]) -> None:
        """Headers that a macro names, for `#include MACRO`."""
        for name in _NAMED_HEADER.findall(text):
            if found := self._find(name, folders):
                self.add(found, folders)

    def licences(self) -> dict[str, bytes]:
        """Those in any folder from a copied file up to its root."""
        folders = {up for one in self._sources for up in one.parents if self._root_of(up)}
        found = (path for one in folders for path in one.glob("LICEN[CS]E*") if path.is_file())
        return {self._place(path): path.read_bytes() for path in sorted(found)}

    def _find(self, name: str, folders: Sequence[Path]) -> Path | None:
        paths = (Path(os.path.normpath(folder / name)) for folder in folders)
        return next((path for path in paths if path.is_file() and self._root_of(path)), None)

    def _root_of(self, path: Path) -> str | None:
        return next((name for name, root in self._roots.items() if path.is_relative_to(root)), None)

    def _place(self, source: Path) -> str:
        """SUPERCOP takes any folder with an api.h for an implementation, so those are renamed."""
        root = self._root_of(source) or ""
        relative = source.relative_to(self._roots[root])
        if relative.name == "api.h":
            relative = relative.with_name("inner_api.h")
        return f"{self._name}/{root}/{relative}"
