"""What a user brings beside the catalog."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path


@dataclass(frozen=True)
class Implementation:
    """A folder with a KEM or a PKE."""

    folder: Path
    rsp: Path | None = None
    public: tuple[tuple[int, int], ...] = ()
    """The byte ranges of the secret key that are public, each from its start up to its end."""
    public_divisions: tuple[str, ...] = ()
    """Functions that divide only public numbers."""
    retrying: tuple[str, ...] = ()
    """Operations that try again until they succeed."""


@dataclass(frozen=True)
class TypedPaths:
    """As the command line gave them. In another commit their links may lead elsewhere."""

    sources: Mapping[str, Path] = field(default_factory=dict)
    folders: Mapping[str, Path] = field(default_factory=dict)
    config: Path | None = None


@dataclass(frozen=True)
class Additions:
    sources: Mapping[str, Path] = field(default_factory=dict)
    """By upstream, the user's own checkout that takes the place of the pinned one."""
    implementations: Mapping[str, Implementation] = field(default_factory=dict)
    supercop: Path | None = None
    typed: TypedPaths = field(default_factory=TypedPaths)

    @property
    def folders(self) -> list[Path]:
        return [*self.sources.values(), *(one.folder for one in self.implementations.values())]

    def without_sources(self) -> "Additions":
        return replace(self, sources={})
