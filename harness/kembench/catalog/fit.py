"""Tells whether a user's checkout of an upstream has what one of our pieces takes from it."""

from collections.abc import Mapping
from pathlib import Path

from kembench.catalog.model import Piece, Upstream
from kembench.errors import InputError


def check_checkout(upstream: Upstream, folder: Path) -> None:
    landmarks = upstream.landmarks or upstream.includes
    if landmarks and not any((folder / name).is_dir() for name in landmarks):
        raise InputError(
            f"{folder} is no checkout of {upstream.name}: it has no {' or '.join(landmarks)}"
        )


def missing_path(piece: Piece, upstream: Upstream, folder: Path) -> str | None:
    """The first file or folder that the piece needs and the checkout lacks."""
    if piece.pinned:
        return None
    if piece.cmake:
        return None if (folder / "CMakeLists.txt").is_file() else "CMakeLists.txt"
    for name in (*piece.upstream_folders, *upstream.includes):
        if not (folder / name).is_dir():
            return name
    return next((name for name in piece.upstream_sources if not any(folder.glob(name))), None)


def other_sizes(ours: Mapping[str, int], theirs: Mapping[str, int]) -> str | None:
    for name, size in theirs.items():
        if ours.get(name, size) != size:
            return f"{name} of {size} bytes, not {ours[name]}"
    return None


def misfit_reason(upstream: Upstream, difference: str) -> str:
    """It is stored with a run, so it holds no path of the user's."""
    release = upstream.release or f"the pinned {upstream.name}"
    advice = f"; {upstream.advice}" if upstream.advice else ""
    return f"our pieces need the layout of {release}, and your checkout has {difference}{advice}"
