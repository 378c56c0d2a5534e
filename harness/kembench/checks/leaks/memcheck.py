"""Runs a variant under Valgrind, which follows secrets as it does uninitialised bytes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from kembench.build.emulation import Emulator
from kembench.build.upstream import locate_pinned
from kembench.build.variants import Build, BuiltVariant
from kembench.errors import MachineError
from kembench.worker.session import Worker, first_guess

KINDS = {"UninitCondition": "branch", "UninitValue": "address"}
SYSTEM_FILES = (
    "vg_replace",
    "vgpreload",
    "/libc.so",
    "/usr/include/",
    "/usr/lib/gcc/",
    "/lib/clang/",
)


@dataclass(frozen=True)
class Frame:
    function: str
    path: str
    """Of the source file, or else of the binary."""
    line: int | None


@dataclass(frozen=True)
class Observation:
    kind: str
    frames: tuple[Frame, ...]
    """Innermost first, without the C library's and the compiler's own."""


def watch(
    build: Build, built: BuiltVariant, parameter_sets: Sequence[Mapping[str, int]]
) -> tuple[list[Observation], list[str]]:
    """What Valgrind saw, and the reasons of the entries on liboqs's lists that it passed over."""
    with TemporaryDirectory(prefix="kembench-leaks-") as folder:
        log = Path(folder, "log.xml")
        options = (
            "--xml=yes",
            f"--xml-file={str(log).replace('%', '%%')}",
            "--error-limit=no",
            "--leak-check=no",
            "--num-callers=40",
            "--max-stackframe=33554432",
        )
        lists = (f"--suppressions={path}" for path in _liboqs_lists(build))
        valgrind = Emulator(("valgrind", *options, *lists), "valgrind")
        with Worker(replace(build, emulator=valgrind)) as worker:
            worker.ask("settle", {"counter": "monotonic", "in_place": 1})
            for parameters in parameter_sets:
                _exercise(worker, built, parameters)
            worker.finish()
        try:
            root = ElementTree.parse(log).getroot()
        except (OSError, ElementTree.ParseError) as error:
            raise MachineError(f"Valgrind left no whole log: {error}") from error
    observations = [
        Observation(KINDS.get(error.findtext("kind", ""), "memory error"), tuple(_frames(error)))
        for error in root.iter("error")
        if not error.findtext("kind", "").startswith("Leak_")
    ]
    return observations, list(
        dict.fromkeys(pair.findtext("name", "") for pair in root.iterfind("suppcounts/pair"))
    )


def _liboqs_lists(build: Build) -> list[Path]:
    return sorted(locate_pinned(build.catalog, "liboqs").folder.glob("tests/constant_time/*/*/*"))


def _exercise(worker: Worker, built: BuiltVariant, parameters: Mapping[str, int]) -> None:
    variant = built.variant
    public = ",".join(f"{start}:{end}" for start, end in variant.public)
    single = replace(built, variant=replace(variant, settings={**variant.settings, "inputs": "1"}))
    opened = worker.open(single, {**variant.at_smallest(parameters), "public": public})
    # Set-up has generated keys already, and one run of a group has all its phases.
    operations = [name for name in variant.kind.operations if name != "keygen"]
    steps = variant.kind.local_steps or operations
    for operation in steps[-1:] if variant.kind.phases else steps:
        slot, _ = opened.open_case(operation, 1, first_guess(variant, "run"))
        worker.send("batch", {"case": slot, "seed": 1, "samples": 2})
        worker.answer(None, first_guess(variant, operation))


def _frames(error: ElementTree.Element) -> Iterator[Frame]:
    for frame in error.iterfind("stack[1]/frame"):
        binary, source = frame.findtext("obj", ""), frame.findtext("file")
        path = f"{frame.findtext('dir', '')}/{source}" if source else binary
        if not any(mark in f"{binary} {path}" for mark in SYSTEM_FILES):
            line = frame.findtext("line")
            yield Frame(frame.findtext("fn", "?"), path, int(line) if line else None)
