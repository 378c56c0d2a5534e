"""Runs a variant under Valgrind, which follows secrets as it does uninitialised bytes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from kembench.build.emulation import Emulator
from kembench.checks.answers.variants import parameters_to_check
from kembench.checks.leaks.observations import Frame, Observation, without_intrinsics
from kembench.checks.leaks.probed import ProbedVariant
from kembench.errors import KembenchError
from kembench.worker.session import Worker, first_guess
from kembench.worker.team import Team

KINDS = {"UninitCondition": "branch", "UninitValue": "address"}
C_LIBRARY = ("vgpreload_", "libc.so", "libc-2.")
LOADER = ("ld-linux", "ld-2.")
OPTIONS = (
    "--command-line-only=yes",
    "--tool=memcheck",
    "--vgdb=no",
    "--default-suppressions=no",
    "--xml=yes",
    "--error-limit=no",
    "--leak-check=no",
    "--num-callers=40",
    "--max-stackframe=33554432",
)
"""The first keeps out VALGRIND_OPTS and every .valgrindrc."""


@dataclass
class Watched:
    """One process under Valgrind."""

    observations: list[Observation] = field(default_factory=list)
    listed: list[str] = field(default_factory=list)
    """The reasons of the suppressions that it used."""
    numbers: dict[str, int] = field(default_factory=dict)
    """What the probe sent."""
    cpu_features: set[str] = field(default_factory=set)
    failure: str | None = None
    """Why it did not get to the end. What it saw until then still counts."""


def watch(probed: ProbedVariant, suppressions: Sequence[Path], team: Team) -> Watched:
    """Runs the variant, and after it the control."""
    watched = Watched()
    with TemporaryDirectory(prefix="kembench-leaks-") as folder:
        log = Path(folder, "log.xml")
        command = (
            "valgrind",
            *OPTIONS,
            f"--xml-file={str(log).replace('%', '%%')}",
            *(f"--suppressions={path}" for path in suppressions),
        )
        with team.start(replace(probed.build, emulator=Emulator(command, "valgrind"))) as worker:
            try:
                worker.ask("settle", {"counter": "monotonic", "in_place": 1, "untimed": 1})
                for parameters in parameters_to_check(probed.built.variant):
                    watched.numbers |= _exercise(worker, probed, parameters)
                watched.cpu_features = _run_control(worker, probed)
            except KembenchError as error:
                watched.failure = str(error)
            else:
                worker.finish()
        _read_log(log, watched)
    return watched


def real_cpu_features(probed: ProbedVariant) -> set[str]:
    with Worker(probed.build) as worker:
        return _open_control(worker, probed)[1]


def _open_control(worker: Worker, probed: ProbedVariant) -> tuple[int, set[str]]:
    slot = worker.new_slot()
    pieces = ",".join(binary.path.name for binary in probed.control.binaries)
    answer = worker.ask("open", {"as": slot, "pieces": pieces})
    return slot, {name.removeprefix("cpu.") for name in answer.numbers}


def _run_control(worker: Worker, probed: ProbedVariant) -> set[str]:
    control, features = _open_control(worker, probed)
    case = worker.new_slot()
    worker.ask("case", {"as": case, "variant": control, "seed": 1, "op": "leak"})
    worker.ask("batch", {"case": case, "seed": 1, "samples": 2})
    return features


def _exercise(
    worker: Worker, probed: ProbedVariant, parameters: Mapping[str, int]
) -> dict[str, int]:
    built, variant = probed.built, probed.built.variant
    public = ",".join(f"{start}:{end}" for start, end in variant.public)
    single = replace(built, variant=replace(variant, settings={**variant.settings, "inputs": "1"}))
    given = {"given_key": probed.given_key} if probed.given_key else {}
    opened = worker.open(single, {**variant.at_smallest(parameters), "public": public, **given})
    # Set-up has generated keys already, and one run of a group has all its phases.
    operations = [name for name in variant.kind.operations if name != "keygen"]
    steps = variant.kind.local_steps or operations
    numbers: dict[str, int] = {}
    for operation in steps[-1:] if variant.kind.phases else steps:
        slot, set_up = opened.open_case(operation, 1, first_guess(variant, "run"))
        worker.send("batch", {"case": slot, "seed": 1, "samples": 2})
        numbers |= set_up.numbers | worker.answer(None, first_guess(variant, operation)).numbers
    return numbers


def _read_log(log: Path, watched: Watched) -> None:
    try:
        for _, element in ElementTree.iterparse(log):
            if element.tag == "error":
                watched.observations += _observed(element)
            elif element.tag == "suppcounts":
                names = (pair.findtext("name", "") for pair in element)
                watched.listed = list(dict.fromkeys(names))
            elif element.tag == "fatal_signal" and element.findtext("signame") == "SIGILL":
                watched.failure = (
                    "it has an illegal instruction, or one that Valgrind does not know"
                )
    except (OSError, ElementTree.ParseError) as error:
        watched.failure = watched.failure or f"Valgrind left no whole log: {error}"


def _observed(error: ElementTree.Element) -> Iterator[Observation]:
    kind = error.findtext("kind", "")
    frames = list(map(_frame, error.iterfind("stack[1]/frame")))
    frames = [frame for frame in frames if not frame.binary.startswith(C_LIBRARY)]
    in_loader = frames and frames[0].binary.startswith(LOADER)
    if not kind.startswith("Leak_") and not in_loader:
        yield Observation(KINDS.get(kind, "memory error"), without_intrinsics(frames))


def _frame(frame: ElementTree.Element) -> Frame:
    binary, source, line = frame.findtext("obj", ""), frame.findtext("file"), frame.findtext("line")
    path = f"{frame.findtext('dir', '')}/{source}" if source else binary
    return Frame(frame.findtext("fn", "?"), path, int(line) if line else None, Path(binary).name)
