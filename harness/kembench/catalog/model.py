"""The entries of the catalog."""

import platform
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from kembench.errors import InputError

Variables = Mapping[str, str | int]


@dataclass(frozen=True)
class Target:
    name: str
    summary: str
    architectures: Mapping[str, list[str]]
    """The compiler flags on each architecture that runs the target natively."""
    emulators: Mapping[str, list[str]] = field(default_factory=dict)
    """For bare metal, under its architecture, the command that runs the firmware."""
    cpu_features: list[str] = field(default_factory=list)
    bare_metal: bool = False
    cross_compiler: list[str] = field(default_factory=list)
    cross_flags: list[str] = field(default_factory=list)
    cross_needs: Mapping[str, str] = field(default_factory=dict)
    """Programs and files, each with the Debian package that has it."""
    tried_with: list[str] = field(default_factory=list)
    """Variants whose known answers show that the cross tools and the emulator work."""
    linker_script: str = ""

    @property
    def is_native(self) -> bool:
        return platform.machine() in self.architectures


@dataclass(frozen=True)
class Upstream:
    """A folder of C inside a pinned crate."""

    name: str
    crate: str
    folder: str
    shims: str
    """Our headers, under impls/, that stand in for upstream's hashing and randomness."""
    includes: list[str] = field(default_factory=list)
    landmarks: list[str] = field(default_factory=list)
    """Any release has at least one of these folders."""
    release: str = ""
    advice: str = ""
    """The pinned release, whose layout our pieces need, and what to do with another."""


@dataclass(frozen=True)
class Parameter:
    name: str
    summary: str
    low: int
    high: int
    default: list[int]
    checked: list[int] = field(default_factory=list)
    """The values that `kat` tries, if more than the first default."""
    quiet: bool = False
    """At its default it is left out of a measurement's parameters."""
    scales: bool = False
    """It only sets how much work there is, so one value stands for all in the known answers."""
    enables: list[str] = field(default_factory=list)
    """Operations that exist only where it is not 0."""

    def is_shown(self, value: int) -> bool:
        return not self.quiet or value != self.default[0]

    def validate(self, value: object) -> int:
        if type(value) is not int or not self.low <= value <= self.high:
            raise InputError(
                f"{self.name} must be a whole number from {self.low} to {self.high}, "
                f"not {value!r:.40}"
            )
        return value


@dataclass(frozen=True)
class Kind:
    """What a driver offers."""

    name: str
    operations: list[str]
    calls: Mapping[str, list[str]]
    """For each operation of `call`, the byte strings that a request must hold."""
    phases: list[str] = field(default_factory=list)
    """If set, one run times all of these; any other operation is their sum."""
    keygen_operations: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Piece:
    """How to make one binary for one target."""

    name: str
    sources: tuple[str, ...]
    backend: str | None = None
    program: bool = False
    standalone: bool = False
    """It is not stacked, so it takes nothing from impls/support/."""
    in_code_size: bool = True
    """False if the variant's usual operations run none of it."""
    flags: tuple[str, ...] = ()
    own_flags: tuple[str, ...] = ()
    """For `sources` alone, not for upstream's."""
    libraries: tuple[str, ...] = ()
    upstream: str | None = None
    pinned: bool = False
    """It takes upstream's files from the pinned source, whatever --source says."""
    upstream_sources: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    upstream_folders: tuple[str, ...] = ()
    """Searched for headers. Any change below them rebuilds the piece."""
    shims: tuple[str, ...] = ()
    """Further folders of our headers under impls/, searched before upstream's usual ones."""
    outside_folder: Path | None = None
    outside_sources: tuple[Path, ...] = ()
    further_folders: tuple[Path, ...] = ()
    archives: tuple[Path, ...] = ()
    """These four are for a user's own code."""
    cmake: tuple[str, ...] = ()
    """If set, upstream is built by its own CMake with these options."""


@dataclass(frozen=True)
class Variant:
    name: str
    kind: Kind
    pieces: tuple[str, ...]
    """Keys of the catalog's piece templates, in the order in which they are stacked."""
    variables: Variables
    targets: tuple[str, ...]
    settings: Mapping[str, str]
    parameters: tuple[Parameter, ...]
    sizes: Mapping[str, int]
    security: str | None
    baseline: str | None
    answers: Mapping[str, str]
    """Where its known answers are, by source."""
    slow_keygen: bool
    """Its other operations are checked and timed with one stored key pair."""
    on_request: bool
    """Left out unless a pattern spells out the first part of its name."""
    public: tuple[tuple[int, int], ...] = ()
    """The byte ranges of its secret key that are public."""
    answered: bool = True
    """False for a user's code that came without known answers."""
    offered: bool = True
    """False for a yardstick that the user's release of liboqs does not have."""
    parts: tuple[str, ...] = ()
    """Further operations. Those called `part-*` are timed only if they are asked for by name."""
    built_for: str | None = None
    """The target whose binaries it runs on every target."""
    needs: tuple[str, ...] = ()
    """Variants whose known answers this one's rest on."""
    work: tuple[int, ...] = ()
    """A protocol's key generations, encapsulations and decapsulations."""

    @property
    def operations(self) -> list[str]:
        return [*self.kind.operations, *self.parts]

    def has(self, operation: str, parameters: Mapping[str, int]) -> bool:
        return operation in self.operations and all(
            parameters.get(one.name, one.default[0])
            for one in self.parameters
            if operation in one.enables
        )

    def phases_of(self, operation: str) -> list[str]:
        """The phases that are timed in one go with this operation, if any."""
        return [] if operation in self.parts else self.kind.phases

    def is_slow(self, operation: str) -> bool:
        return self.slow_keygen and operation in (*self.kind.keygen_operations, "run")

    def default_parameters(self) -> dict[str, int]:
        return {one.name: one.default[0] for one in self.parameters if not one.quiet}

    def as_checked(self, parameters: Mapping[str, int]) -> dict[str, int]:
        """The parameters under which known answers vouch for a run with `parameters`."""
        own = {one.name: one for one in self.parameters}
        given = {
            name: one for name, one in parameters.items() if name in own and not own[name].scales
        }
        return self.default_parameters() | given
