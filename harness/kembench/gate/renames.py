"""Finds what a folder of the working tree was called in the base.

Git cannot tell, as it sees no folder that is not yet added, and follows no link.
"""

import os
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

from kembench.gate.export import Export

MIN_LIKENESS = 0.5
BYTES_READ = 1 << 20
"""Of each file."""


def former_folder(export: Export, folder: Path, marker: str) -> Path | None:
    """The likest of the base's folders that hold `marker`, and no longer do in the working tree."""
    own = _lines(folder)

    def likeness(other: Path) -> tuple[float, float]:
        theirs = _lines(other)
        names = SequenceMatcher(None, export.name_of(other), str(folder.relative_to(export.top)))
        return 2 * len(own & theirs) / max(1, len(own) + len(theirs)), names.ratio()

    scores = {one: likeness(one) for one in sorted(_vanished(export, marker))}
    alike = [one for one, score in scores.items() if score[0] >= MIN_LIKENESS]
    return max(alike, key=scores.__getitem__, default=None)


def _vanished(export: Export, marker: str) -> Iterator[Path]:
    for name, _, _ in os.walk(export.tree):
        folder = Path(name)
        now = export.top / export.name_of(folder)
        if os.path.lexists(folder / marker) and not (now / marker).exists():
            yield folder


def _lines(folder: Path) -> set[bytes]:
    """The names in the folder, and the lines of its files."""
    lines = set()
    for path in folder.iterdir():
        lines.add(os.fsencode(path.name))
        if path.is_file():
            with path.open("rb") as file:
                lines.update(line.strip() for line in file.read(BYTES_READ).splitlines())
    return lines
