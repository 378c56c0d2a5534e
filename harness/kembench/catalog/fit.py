"""Tells which variants a user's checkout of an upstream cannot build, and why."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path

from kembench.catalog.liboqs_release import OfferedKem
from kembench.catalog.model import Piece, Upstream, Variant
from kembench.catalog.pieces import CORE, Pieces
from kembench.errors import InputError


class Misfits:
    def __init__(
        self, upstreams: Mapping[str, Upstream], checkouts: Mapping[str, Path], pieces: Pieces
    ) -> None:
        for name, folder in checkouts.items():
            if name not in upstreams:
                raise InputError(f"no upstream {name!r}; they are {', '.join(upstreams)}")
            _check_checkout(upstreams[name], folder)
        self._upstreams = upstreams
        self._checkouts = checkouts
        self._pieces = pieces
        self._by_variant: dict[tuple[str, str], str] = {}
        self._by_piece: dict[tuple[object, ...], str | None] = {}
        self._by_primitive: dict[str, str] = {}

    def reason(self, variant: str, target: str) -> str | None:
        return self._by_variant.get((variant, target))

    def note_other_schemes(self, variants: Iterable[Variant], offered: list[OfferedKem]) -> None:
        """Finds the primitives whose name stands for another scheme in the user's liboqs."""
        sizes = {kem.algorithm: kem.sizes for kem in offered}
        for variant in variants:
            algorithm = variant.answers.liboqs
            if difference := _other_sizes(variant.sizes, sizes.get(algorithm, {})):
                self._by_primitive[variant.primitive] = _misfit_reason(
                    self._upstreams["liboqs"], f"another {algorithm}, with {difference}"
                )

    def fitted(self, variant: Variant) -> Variant:
        """Without the targets on which the checkouts lack what it needs."""
        if not self._checkouts:
            return variant
        for target in variant.targets:
            reasons = [self._of_piece(key, variant, target) for key in (CORE, *variant.pieces)]
            reasons.append(self._by_primitive.get(variant.primitive))
            if reason := next(filter(None, reasons), None):
                self._by_variant[variant.name, target] = reason
        return self._without_misfits(variant)

    def supported(self, variant: Variant) -> Variant:
        """Without the targets on which a variant that its known answers rest on does not fit."""
        if not self._checkouts:
            return variant
        for needed, target in product((*variant.needs, *variant.vouched_by), variant.targets):
            if reason := self.reason(needed, target):
                self._by_variant.setdefault(
                    (variant.name, target), f"its known answers rest on {needed}: {reason}"
                )
        return self._without_misfits(variant)

    def _without_misfits(self, variant: Variant) -> Variant:
        kept = (target for target in variant.targets if not self.reason(variant.name, target))
        return replace(variant, targets=tuple(kept))

    def _of_piece(self, key: str, variant: Variant, target: str) -> str | None:
        target = variant.built_for or target
        question = (key, target, *variant.variables.items())
        if self._pieces.is_outside(key):
            return None
        if question not in self._by_piece:
            piece = self._pieces.piece(key, target, variant.variables)
            self._by_piece[question] = self._why_unbuildable(piece)
        return self._by_piece[question]

    def _why_unbuildable(self, piece: Piece) -> str | None:
        if piece.upstream is None or piece.upstream not in self._checkouts or piece.pinned:
            return None
        upstream = self._upstreams[piece.upstream]
        path = _missing_path(piece, upstream, self._checkouts[upstream.name])
        if path and piece.cmake:
            return f"your checkout of {upstream.name} has no {path} to build it with"
        return _misfit_reason(upstream, f"no {path}") if path else None


def _check_checkout(upstream: Upstream, folder: Path) -> None:
    landmarks = upstream.landmarks or upstream.includes
    if landmarks and not any((folder / name).is_dir() for name in landmarks):
        raise InputError(
            f"{folder} is no checkout of {upstream.name}: it has no {' or '.join(landmarks)}"
        )


def _missing_path(piece: Piece, upstream: Upstream, folder: Path) -> str | None:
    """The first file or folder that the piece needs and the checkout lacks."""
    if piece.cmake:
        return None if (folder / "CMakeLists.txt").is_file() else "CMakeLists.txt"
    for name in (*piece.upstream_folders, *upstream.includes):
        if not (folder / name).is_dir():
            return name
    return next((name for name in piece.upstream_sources if not any(folder.glob(name))), None)


def _other_sizes(ours: Mapping[str, int], theirs: Mapping[str, int]) -> str | None:
    for name, size in theirs.items():
        if ours.get(name, size) != size:
            return f"{name} of {size} bytes, not {ours[name]}"
    return None


def _misfit_reason(upstream: Upstream, difference: str) -> str:
    """It is stored with a run, so it holds no path of the user's."""
    release = upstream.release or f"the pinned {upstream.name}"
    advice = f"; {upstream.advice}" if upstream.advice else ""
    return f"our pieces need the layout of {release}, and your checkout has {difference}{advice}"
