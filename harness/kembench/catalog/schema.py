"""What a file of the catalog may hold. An unknown key or a value of the wrong type is an error.

`{name}` in a string of a rule or a piece is filled in from the current row of the tables.
"""

from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from kembench.runs.scaling import Scaling

Row = dict[str, Any]
"""Its values are text, whole numbers, or true or false."""
ByteRange = Annotated[list[str], Field(min_length=2, max_length=2)]
"""Two sums: its start, and the first byte after it."""


class Security(StrEnum):
    """docs/constructions.md says what each label means."""

    IND_CCA = "ind-cca"
    SINGLE_USE_KEY = "single-use-key"
    CONJECTURED = "conjectured"
    OUTSIDER_ONLY = "outsider-only"
    INSECURE = "insecure"
    UNASSESSED = "unassessed"


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, defer_build=True)

    def given(self) -> dict[str, Any]:
        """The keys that the file spells out."""
        return {name: getattr(self, name) for name in self.model_fields_set}

    def changed_by(self, other: "Entry") -> Self:
        return self.model_copy(update=other.given())


class TargetEntry(Entry):
    summary: str
    parent: str | None = None
    """An earlier target. This one takes the keys that it leaves out, and its pieces, from there."""
    architectures: dict[str, list[str]] = {}
    """The compiler flags on each architecture that runs the target natively."""
    cpu_features: list[str] = []
    bare_metal: bool = False
    cross_compiler: list[str] = []
    cross_flags: list[str] = []
    cross_needs: dict[str, str] = {}
    """Programs and files, each with the Debian package that has it."""
    tried_with: list[str] = []
    """Variants whose known answers show that the cross tools and the emulator work."""
    emulators: dict[str, list[str]] = {}
    """For bare metal, under its architecture, the command that runs the firmware."""
    linker_script: str = ""


class UpstreamEntry(Entry):
    """A folder of C inside a pinned crate."""

    crate: str
    folder: str
    shims: str = ""
    """Our headers, under impls/, that stand in for upstream's hashing and randomness."""
    includes: list[str] = []
    landmarks: list[str] = []
    """Any release has at least one of these folders."""
    release: str = ""
    """The pinned release, whose layout our pieces need."""
    advice: str = ""
    """What to do with another release."""
    cmake_library: str = ""
    """The archive that its own CMake installs."""
    cmake_folders: list[str] = []
    """The folders that its CMake lists or copies files from, which it does not report."""


class ParameterEntry(Entry):
    summary: str
    low: int
    high: int
    default: list[int] = Field(min_length=1)
    checked: list[int] = []
    """The values that `kat` tries, if more than the first default."""
    quiet: bool = False
    """At its default it is left out of a measurement's parameters."""
    scales: bool = False
    """It only sets how much work there is, so its lowest value stands for all in the checks."""
    enables: list[str] = []
    """Operations that exist only where it is not 0."""

    @model_validator(mode="after")
    def _values_are_in_range(self) -> Self:
        if not all(self.low <= value <= self.high for value in (*self.default, *self.checked)):
            raise ValueError("default and checked must lie from low to high")
        return self


class ScalingEntry(Scaling):
    model_config = Entry.model_config


class KindEntry(Entry):
    """What a driver offers."""

    operations: list[str]
    calls: dict[str, list[str]]
    """For each operation of `call`, the byte strings that a request must hold."""
    labelled: bool = False
    """Each variant of this kind must have a security label."""
    phases: list[str] = []
    """If set, one run times all of these; any other operation is their sum."""
    keygen_operations: list[str] = []
    retrying: list[str] = []
    """The operations that may try again until they succeed, so that their cost is a mean."""
    local_steps: list[str] = []
    """If set, the operation is a round trip to a peer, and these are its steps without one."""
    scaling: ScalingEntry | None = None


class ComponentEntry(Entry):
    """A piece of an operation that can be timed alone, if it is asked for by name."""

    step: str | None = None
    """The column of the table of decapsulation by step to which it counts."""


class _PieceKeys(Entry):
    """catalog/model.py says what the keys that a `Piece` has too mean."""

    like: str | None = None
    variables: dict[str, str] = {}
    backend: str | None = None
    sources: list[str] = []
    flags: list[str] = []
    own_flags: list[str] = []
    libraries: list[str] = []
    upstream_sources: list[str] = []
    excluded: list[str] = []
    upstream_folders: list[str] = []
    shims: list[str] = []
    cmake: list[str] = []


class PieceOnTarget(_PieceKeys):
    """Its lists are added to the piece's own. `like` names a target whose entry it shares."""

    offered: bool = True
    use: str | None = None
    """Another piece that takes this one's place."""
    use_without: dict[str, str] = {}
    """The same, for each feature that a CPU which runs the target may lack."""


def _spelled_out(value: object) -> object:
    """`on.TARGET = "OTHER"` and `on.TARGET = false` are short forms."""
    if isinstance(value, str):
        return {"like": value}
    return {"offered": value} if isinstance(value, bool) else value


class PieceEntry(_PieceKeys):
    """`like` names a piece from which it takes the keys that it leaves out."""

    name: str | None = None
    on: dict[str, Annotated[PieceOnTarget, BeforeValidator(_spelled_out)]] = {}
    """If set, only these targets and their descendants have the piece."""
    hosted: bool = False
    """It needs an operating system, so no bare-metal target has it."""
    missing: str = ""
    """The reason that is shown where a target lacks it."""
    program: bool = False
    standalone: bool = False
    in_code_size: bool = True
    upstream: str | None = None
    pinned: bool = False
    tuned: dict[str, str] = {}
    """By target, a faster piece that takes its place, unless the user's checkout is under test."""

    def changed_by(self, other: Entry) -> Self:
        """`tuned` stands in for this piece's own sources, so `like` does not hand it on."""
        return self.model_copy(update={"tuned": {}, **other.given()})


class Answers(Entry):
    """Where a variant's known answers are. Each that is set is checked."""

    model: str = ""
    """`FILE` or `FILE:VARIANT` under catalog/answers/."""
    liboqs: str = ""
    pqclean: str = ""
    acvp: str = ""
    """Each is its name in that collection of vectors."""
    release: str = ""
    """Its name in the vectors of whichever release of liboqs is in use."""
    rsp: str = ""
    """The path of a vector file. In a user's catalog, it starts from that folder."""
    digest: str = ""
    """The SHA-256 of the first vector of NIST's response file, as PQClean gives it."""
    wrong_weight: str = ""
    """McEliece's `n,t`, to try ciphertexts with other numbers of errors."""
    rate: str = ""
    """If not empty, the share of those that it accepts is reported."""
    plaintext_check: Literal["", "fo", "etm", "plus"] = ""
    """Its construction on ML-KEM, to report the share of changed ciphertexts accepted."""
    attempts: str = ""
    """McEliece's `GENERATOR,n,t`, to count the attempts of key generation."""


class Rule(Entry):
    """One variant for each choice of rows from the tables in `over` that agree on shared keys."""

    like: str | None = None
    """The name of an earlier rule of the file, from which it takes the keys that it leaves out."""
    name: str = ""
    over: list[str] = []
    kind: str = ""
    pieces: list[str] = []
    security: str = ""
    baseline: str = ""
    settings: dict[str, str] = {}
    """They go to its pieces."""
    parameters: list[str] = []
    components: list[str] = []
    whole_of_components: bool = False
    """Decapsulation is the sum of its components, so the report breaks it down."""
    sizes: dict[str, str] = {}
    """Each is a sum such as `{ct}+{tag}`."""
    public: list[ByteRange] = []
    rejection_secret: str | None = None
    rejection_ignores: ByteRange = ["0", "0"]
    always_valid: ByteRange = ["0", "0"]
    """The bytes of the ciphertext in which any value is an honest one, as in an X25519 share."""
    same_as: str = ""
    """Another variant, whose bytes it must give. That counts as known answers."""
    label: str = ""
    answers: Answers = Answers()
    slow_keygen: bool = False
    """A row of a table may say so too."""
    on_request: bool = False
    built_for: str | None = None


REQUIRED_IN_RULE = ("name", "kind", "pieces", "sizes", "answers")


class Protocol(Entry):
    """One variant KEM/NAME over every KEM. Its `pieces` replace the KEM's driver."""

    kind: str
    pieces: list[str]
    work: list[int] = Field(min_length=3, max_length=3)
    """Its key generations, encapsulations and decapsulations, to forecast a run's length."""
    parameters: list[str] = []
    only: str = ".*"
    """A regular expression for the KEMs that it runs over."""
    prepares: str = ""
    """The same for those over which it has the piece `prepared` and the operation `prepare`."""
    long_term: bool = True
    """It reuses a key, and so is `insecure` over a `single-use-key` KEM."""


class KnownLeak(Entry):
    kinds: list[Literal["address", "branch", "division", "floating-point division", "square root"]]
    where: str
    """A regular expression that is searched for in PATH:FUNCTION of each frame on the stack."""
    reason: str


class YardstickFamily(Entry):
    security: Annotated[Security, Field(strict=False)]
    rule: Rule = Rule()


class PinnedKem(Entry):
    symbol: str
    family: str
    sizes: dict[str, int]
    first_vector: str
    model: str = ""


class Yardsticks(Entry):
    rule: Rule
    families: dict[str, YardstickFamily]
    pinned: dict[str, PinnedKem]


def _plain_values(row: object) -> object:
    for key, value in row.items() if isinstance(row, dict) else ():
        if not isinstance(value, bool if key == "slow_keygen" else str | int):
            wanted = "true or false" if key == "slow_keygen" else "text or a whole number"
            raise ValueError(f"{key} must be {wanted}")
    return row


class CatalogFile(Entry):
    targets: dict[str, TargetEntry] = {}
    upstreams: dict[str, UpstreamEntry] = {}
    kinds: dict[str, KindEntry] = {}
    parameters: dict[str, ParameterEntry] = {}
    components: dict[str, ComponentEntry] = {}
    tables: dict[str, list[Annotated[Row, BeforeValidator(_plain_values)]]] = {}
    pieces: dict[str, PieceEntry] = {}
    rules: list[Rule] = []
    protocols: dict[str, Protocol] = {}
    answered: dict[Literal["kems"], list[str]] = {}
    """The KEMs over which the protocols have stored transcripts."""
    outside: dict[Literal["kem", "pke-fo", "pke-etm"], Rule] = {}
    """The rules for a user's own code."""
    yardsticks: Yardsticks | None = None
    known_leaks: dict[str, KnownLeak] = {}
    rough_costs: dict[str, dict[str, Annotated[list[int], Field(min_length=3, max_length=3)]]] = {}
    """By primitive and target, microseconds for key generation, encapsulation and decapsulation."""
