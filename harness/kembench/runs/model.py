"""The stored format of run.json. See docs/run-format.md."""

from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from kembench.base.anonymous_paths import without_paths
from kembench.runs.plan import Measurement, Plan
from kembench.runs.scaling import Scaling
from kembench.runs.stored import ByName, ListOf, Sparse, Stored, format_parameters

FORMAT = 1
OWN_CHECKOUT = "own checkout"
"""Begins the version of an upstream that is not the pinned one."""
NOT_NATIVE = "Valgrind checks only native code, and this target is emulated here"
"""The reason of every leak check on such a target."""
MAX_LISTED = 500_000
"""Pairs of variant and target in a run's list of its catalog."""

Unit = Literal["cycles", "ticks", "ns", "instructions", "modelled-cycles", "bytes"]


class Stage(StrEnum):
    """Where a variant failed."""

    BUILD = "build"
    CHECK = "check"
    """It gave a wrong answer."""
    WORKER = "worker"
    """It crashed, hung, or could not be loaded."""


class VariantRecord(Stored):
    """What the catalog said of a variant, kept so that a report needs no catalog."""

    kind: str
    security: str | None
    sizes: ByName[int]
    answered: bool = True
    """False if it came without known answers, and was only checked against itself."""
    rests_on: ListOf[str] = []
    """If it has no known answers of its own, the variants whose answers vouch for it."""
    prepares: bool = False
    """Whether the other method of its `scaling` changes what it does."""
    scaling: Scaling | None = None
    """Set for a group protocol."""
    steps: ByName[str] = {}
    """If decapsulation is the sum of its components, the step to which each counts."""
    enabled_by: ByName[str] = {}
    """For an operation that exists only where a parameter is not 0, that parameter."""
    retrying: ListOf[str] = []
    """The operations that try again until they succeed. Their cost is a mean."""
    label: str | None = None
    """What the user wants tables and figures to call it."""
    waived: str | None = None
    """The check that the user's config excused it from."""
    own: bool = False
    """Whether it stands on the user's own code, or comes from their catalog."""


class Machine(Stored):
    """The computer, without anything that names it or its user."""

    cpu: str
    architecture: str
    cores: int
    kernel: str
    virtual: bool


class VariantCode(Stored):
    """What sets the binaries of a variant apart from others of the same build."""

    keccak: ListOf[str] = []
    """Whose Keccak code they hold or call. Empty if they show none."""
    settings: str = ""
    """The build settings that the user gave an implementation."""
    flags_of: str = ""
    """Who chose the flags, if not the target: another target, or upstream's build system."""


class Compilation(Stored):
    """One of the plan's builds on one target. It has these keys in common with `Environment`."""

    compiler: str
    flags: ListOf[str]
    binaries: ByName[str]
    variant_digests: ByName[str] = {}
    code: ByName[VariantCode] = {}


class Environment(Stored):
    """Everything that must be equal before samples of one target are pooled."""

    target: str
    machine: Machine
    compiler: str
    flags: ListOf[str]
    counter: str
    unit: Unit
    core_kind: str | None = None
    """Where the CPU has several kinds of core, the kernel's name for the one that was timed."""
    emulated: bool = False
    libraries: ByName[str]
    """Versions of the upstream sources and of the shared libraries that were loaded."""
    binaries: ByName[str]
    """The SHA-256 of each compiled piece."""
    backends: ByName[str]
    """For each variant, the back ends of its pieces."""
    variant_digests: ByName[str] = {}
    """For each variant, one digest of its binaries, settings and shared libraries."""
    shard: int | None = None
    measurements: ListOf[str] | None = None
    """In a merged run: the shard that this describes, and the ids that it measured."""
    code: ByName[VariantCode] = {}
    """By variant."""
    builds: ByName[Compilation] = {}
    """In a run that compares builds. The compiler and flags above are then the worker's."""

    def of_build(self, build: str | None) -> "Environment":
        """As the figures of that build see it."""
        compilation = self.builds.get(build or "")
        return self.model_copy(update=dict(compilation)) if compilation else self


class Provenance(Stored):
    """Which kembench made the run."""

    version: str
    commit: str | None
    modified: bool = False
    """Whether the checkout differed from `commit`."""
    source_digest: str


class Check(Stored):
    """The known answers that a variant passed before it was timed."""

    variant: str
    target: str
    parameters: ByName[int] = {}
    passed: ListOf[str]
    build: Sparse[str] = None


class Failure(Stored):
    """Why a variant has no figures on a target."""

    variant: str
    target: str
    stage: Stage
    message: str
    operation: str | None = None
    """The one that was being measured. None if the variant never got that far."""
    build: Sparse[str] = None
    """The only build that it concerns."""

    @property
    def subject(self) -> str:
        return f"{self.variant} {format_parameters({}, self.build)}".strip()

    @classmethod
    def of(
        cls, variant: str, target: str, stage: Stage, message: str, operation: str | None = None
    ) -> Self:
        text = without_paths(message)
        return cls(variant=variant, target=target, stage=stage, message=text, operation=operation)


class Fact(Stored):
    """A figure that is counted once, not sampled. It becomes a summary row."""

    variant: str
    target: str
    operation: str
    parameters: ByName[int] = {}
    metric: str
    unit: str
    value: float
    low: float | None = None
    high: float | None = None
    """A 95% interval, where the figure is a share of random trials."""
    build: Sparse[str] = None

    @property
    def setting(self) -> str:
        return format_parameters(self.parameters, self.build)

    @property
    def key(self) -> tuple[str, ...]:
        return self.variant, self.target, self.operation, self.setting, self.metric


class Remembering(Stored):
    """An operation that is cheaper on an input that it has seen a few calls before."""

    variant: str
    target: str
    operation: str
    factor: float
    """The cost on a new input over that on a repeated one. For a protocol, that of its KEM."""
    build: Sparse[str] = None


class LeakFinding(Stored):
    """A branch, address or division that may depend on a secret."""

    kind: str
    function: str | None = None
    file: str | None = None
    line: int | None = None
    known: str | None = None
    """For a known upstream finding, the reason."""

    def __str__(self) -> str:
        place = f" in {self.function} ({self.file}:{self.line or '?'})" if self.function else ""
        return f"{self.kind}{place}{f'; known: {self.known}' if self.known else ''}"


class LeakCheck(Stored):
    variant: str
    target: str
    outcome: Literal["clean", "leak", "known upstream finding", "not checked"]
    findings: ListOf[LeakFinding] = []
    reason: str | None = None
    """Why it was not checked."""
    notes: list[str] = []
    """What the outcome does not cover."""
    build: Sparse[str] = None

    @property
    def subject(self) -> str:
        return f"{self.variant} {format_parameters({}, self.build)}".strip()


class LeakCover(Stored):
    """A variant without a check of its own, all of whose pieces ran in the checks of others."""

    variant: str
    target: str
    through: Annotated[ListOf[str], Field(min_length=1)]
    build: Sparse[str] = None


class CatalogBlock(Stored):
    """The catalog has each of these constructions over each primitive, on each target."""

    primitives: ListOf[str]
    constructions: ListOf[str]
    """With the protocol, if there is one."""
    targets: ListOf[str]


class Run(Stored):
    """run.json."""

    format: Literal[1] = 1
    created: str
    complete: bool = False
    imported: str | None = None
    """The other tool that measured it."""
    plan: Plan
    provenance: Provenance
    variants: ByName[VariantRecord]
    catalog: ListOf[CatalogBlock] | None = None
    """Every variant that could have been measured. None in an imported run."""
    environments: ListOf[Environment]
    server: Environment | None = None
    """The other side of round trips that `handshake connect` timed. None means loopback."""
    checks: ListOf[Check] = []
    leaks: ListOf[LeakCheck] = []
    """A variant that is not here was not checked itself."""
    leak_covers: ListOf[LeakCover] = []
    failures: ListOf[Failure] = []
    facts: ListOf[Fact] = []
    findings: ListOf[Fact] = []
    """Shares of random trials. The report shows them; summary.csv, which holds costs, does not."""
    remembering: ListOf[Remembering] = []
    views: ByName[Any] = {}
    """The `tables` and `figures` of its config."""
    papers: ListOf[Any] = []
    """The user's papers, each as its TOML files have it."""
    sample_files: ListOf[str] = []
    """Once it is complete, the names of the files under samples/."""
    sample_digests: ByName[str] | None = None
    """By name, the SHA-256 of each of its sample files, unpacked. The first release has none."""

    @model_validator(mode="after")
    def _variants_are_described(self) -> Self:
        for measurement in self.plan.measurements:
            if measurement.variant not in self.variants:
                raise ValueError(f"{measurement.variant} is in the plan but not in variants")
            scaling = self.variants[measurement.variant].scaling
            if scaling and measurement.parameters.get(scaling.size, 0) < 2:
                raise ValueError(f"a group needs at least 2 {scaling.size}")
        return self

    @model_validator(mode="after")
    def _catalog_is_small(self) -> Self:
        blocks = self.catalog or ()
        listed = sum(len(b.primitives) * len(b.constructions) * len(b.targets) for b in blocks)
        if listed > MAX_LISTED:
            raise ValueError(f"catalog lists over {MAX_LISTED:,} pairs of variant and target")
        return self

    def labelled(self, variant: str) -> str:
        """What the user calls it, or else its name."""
        record = self.variants.get(variant)
        return record.label if record and record.label else variant

    def retrying(self) -> set[str]:
        """The ids of the measurements whose operations retry."""
        planned = self.plan.measurements
        return {one.id for one in planned if one.operation in self.variants[one.variant].retrying}

    def environment(self, target: str) -> Environment | None:
        """None for a target on which nothing could be built."""
        return next((found for found in self.environments if found.target == target), None)

    def environment_of(self, subject: "Measurement | Fact") -> Environment | None:
        """The one in which it was measured, as a merged run has several for a target."""
        for found in self.environments:
            if found.target == subject.target and (
                found.measurements is None
                or (
                    subject.id in found.measurements
                    if isinstance(subject, Measurement)
                    else subject.variant in found.backends
                )
            ):
                return found.of_build(subject.build)
        return None

    def code_of(self, variant: str, target: str, build: str | None) -> VariantCode:
        """Empty if the run does not say."""
        for place in self.environments:
            code = place.builds.get(build or "", place).code
            if place.target == target and variant in code:
                return code[variant]
        return VariantCode()
