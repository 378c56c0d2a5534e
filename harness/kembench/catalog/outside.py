"""A user's folder, as the build stage has found it to be."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from kembench.catalog.additions import Implementation
from kembench.catalog.model import Piece


class Interface(StrEnum):
    KEM = "kem"
    PKE = "pke"
    SIGNATURE = "signature"
    MAC = "mac"


@dataclass(frozen=True)
class Restriction:
    targets: tuple[str, ...]
    reason: str
    """Why the others lack it."""


@dataclass(frozen=True)
class OutsideCode:
    name: str
    implementation: Implementation
    interface: Interface
    sizes: Mapping[str, int]
    """All 0 if they cannot be found; the build then says why."""
    piece_on: Callable[[str], Piece]
    """By target. It may have to search a SUPERCOP tree, so it is asked only when it is needed."""
    only_on: Restriction | None = None
    """The targets that its code is written for."""
    digest: str = ""
    """That of its first known answer, if PQClean's description of it lies beside the folder."""

    @property
    def key(self) -> str:
        """Among the catalog's pieces."""
        return f"impl:{self.name}"
