"""Tells the lines of a user's checkout from those of the pinned release."""

import os
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

from kembench.build.upstream import locate_pinned
from kembench.checks.leaks.observations import Frame
from kembench.checks.leaks.probed import ProbedVariant


class Checkouts:
    """The binaries of one variant that come from `--source`."""

    def __init__(self, probed: ProbedVariant) -> None:
        catalog = probed.build.catalog
        self._roots = {
            binary.path.name: (
                catalog.additions.sources[piece.upstream],
                locate_pinned(catalog, piece.upstream).folder,
            )
            for piece, binary in probed.under_test
            if piece.upstream and probed.is_from_checkout(piece)
        }
        self._changed_lines = cache(_changed_lines)

    def __bool__(self) -> bool:
        return bool(self._roots)

    def cannot_place(self, frame: Frame) -> bool:
        return frame.binary in self._roots and frame.line is None

    def has_changed(self, frame: Frame) -> bool:
        if frame.binary not in self._roots:
            return False
        own, pinned = self._roots[frame.binary]
        # A cached binary may name another checkout with the same files, so only the end counts.
        parts = Path(os.path.normpath(frame.path)).parts
        for start in range(1, len(parts)):
            inside = Path(*parts[start:])
            if (own / inside).is_file():
                return frame.line in self._changed_lines(own / inside, pinned / inside)
        return False


def _changed_lines(own: Path, pinned: Path) -> set[int]:
    lines = own.read_bytes().splitlines()
    before = pinned.read_bytes().splitlines() if pinned.is_file() else []
    return {
        index + 1
        for change, _, _, start, end in SequenceMatcher(None, before, lines).get_opcodes()
        if change != "equal"
        for index in range(start, end)
    }
