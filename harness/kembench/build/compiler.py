"""Carries out recipes. A file appears in the cache whole or not at all, and never changes."""

import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from kembench.base.locations import cache_root
from kembench.base.machine import usable_cores
from kembench.base.progress import notice, progress_bar
from kembench.build.dependencies import Tools
from kembench.build.recipes import Recipe
from kembench.build.records import (
    FileStates,
    StepInputs,
    files_of,
    read_records,
    unsealed_record,
    with_record,
)
from kembench.build.steps import KEY_LENGTH, BuildStep, Unit, output_digest
from kembench.errors import MachineError


@dataclass(frozen=True)
class Output:
    path: Path
    digest: str
    recorded: bool = True
    """False if the tools could not tell what went into it."""


@dataclass(frozen=True)
class Made:
    outputs: dict[Recipe, Output] = field(default_factory=dict)
    objects: dict[Recipe, list[Path]] = field(default_factory=dict)
    """In the order of the recipe's units."""
    failures: dict[Recipe, str] = field(default_factory=dict)


def make(recipes: Iterable[Recipe], title: str) -> Made:
    """Build what is missing, outdated or damaged."""
    wanted = list(recipes)
    made = _make([one for one in wanted if not one.problem], title)
    made.failures.update({one: one.problem for one in wanted if one.problem})
    for recipe in wanted:
        objects = made.objects.get(recipe, [])
        if recipe.adviser:
            recipe.adviser.review(objects)
        if recipe.adviser and recipe in made.failures:
            made.failures[recipe] = recipe.adviser.explain(made.failures[recipe], objects)
    return made


def _make(wanted: Sequence[Recipe], title: str) -> Made:
    cache = _Cache()
    made = _follow(wanted, cache, cache.find)
    if len(made.outputs) == len(set(wanted)):
        return made
    unlinked = [recipe for recipe in wanted if recipe not in made.outputs]
    steps = {step for one in unlinked for step in (one.project, *one.units) if step}
    total = len(steps - cache.outputs.keys()) + len(unlinked)
    with _locked_scratch() as scratch, progress_bar(title, total) as advance:
        return _follow(wanted, cache, _Builder(cache, scratch, advance).build)


def make_all(recipes: Iterable[Recipe], title: str) -> Made:
    made = make(recipes, title)
    for message in made.failures.values():
        raise MachineError(message)
    return made


class _Cache:
    """What is known of each step so far."""

    def __init__(self) -> None:
        self.root = cache_root()
        self.outputs: dict[BuildStep, Output] = {}
        self.failures: dict[BuildStep, str] = {}

    def records_of(self, step: BuildStep) -> Path:
        return self.root / "records" / f"{step.key[:KEY_LENGTH]}.json"

    def find(self, steps: Iterable[BuildStep]) -> None:
        states = FileStates()
        for step in dict.fromkeys(steps):
            if step not in self.outputs and (output := self._recorded(step, states)):
                self.outputs[step] = output

    def _recorded(self, step: BuildStep, states: FileStates) -> Output | None:
        places = step.places
        for record in read_records(self.records_of(step)):
            if states.seal(step.key, record, places) == record.seal:
                path = self.root / step.name_for(record.output)
                if output_digest(step, path) == record.output:
                    return Output(path, record.output)
        return None


def _follow(
    recipes: Sequence[Recipe], cache: _Cache, obtain: Callable[[Iterable[BuildStep]], None]
) -> Made:
    """Projects, then units, then links. A recipe drops out once one of its steps has no output."""
    made, outputs = Made(), cache.outputs

    def stage(steps: dict[Recipe, list[BuildStep]]) -> dict[Recipe, list[Output]]:
        obtain(step for own in steps.values() for step in own)
        passed = {}
        for recipe, own in steps.items():
            found = [output for step in own if (output := outputs.get(step))]
            if len(found) == len(own):
                passed[recipe] = found
            elif causes := [cache.failures[step] for step in own if step in cache.failures]:
                made.failures[recipe] = causes[0]
        return passed

    projects = stage({one: [one.project] if one.project else [] for one in recipes})
    objects = stage(
        {one: [_seeing(unit, found) for unit in one.units] for one, found in projects.items()}
    )
    links: dict[Recipe, list[BuildStep]] = {}
    for recipe, found in objects.items():
        made.objects[recipe] = [one.path for one in found]
        library = recipe.project.library if recipe.project else ""
        archives = [one.path / "lib" / library for one in projects[recipe]]
        recorded = all(one.recorded for one in found)
        links[recipe] = [recipe.link.of(made.objects[recipe], archives, recorded=recorded)]
    made.outputs.update({recipe: found[0] for recipe, found in stage(links).items()})
    return made


def _seeing(unit: Unit, projects: Sequence[Output]) -> Unit:
    """With the headers that the projects installed."""
    folders = tuple(project.path / "include" for project in projects)
    return replace(unit, system_folders=unit.system_folders + folders) if folders else unit


class _Builder:
    """Needs the cache's lock."""

    def __init__(self, cache: _Cache, scratch: Path, advance: Callable[[], None]) -> None:
        self._cache = cache
        self._advance = advance
        self._tools = Tools(scratch)
        self._unfinished = (scratch / f"step{number}" for number in count())

    def build(self, steps: Iterable[BuildStep]) -> None:
        cache = self._cache
        missing = [step for step in dict.fromkeys(steps) if step not in cache.outputs]
        cache.find(missing)
        started, states = time.time_ns(), FileStates()
        executor = ThreadPoolExecutor(usable_cores())
        try:
            jobs = {}
            for step in missing:
                if step in cache.outputs:
                    self._advance()
                else:
                    path = next(self._unfinished)
                    jobs[executor.submit(step.run, self._tools, path)] = step, path
            for finished in as_completed(jobs):
                step, path = jobs[finished]
                try:
                    inputs = finished.result()
                    cache.outputs[step] = replace(self._store(step, path), recorded=bool(inputs))
                    if inputs:
                        self._record(step, inputs, states, started)
                except MachineError as error:
                    cache.failures[step] = str(error)
                self._advance()
        finally:
            executor.shutdown(cancel_futures=True)

    def _store(self, step: BuildStep, unfinished: Path) -> Output:
        digest = output_digest(step, unfinished)
        if digest is None:
            raise MachineError(f"{step.compiler[0]} ended without an error, but made no output")
        path = self._cache.root / step.name_for(digest)
        if output_digest(step, path) != digest:
            self._move(unfinished, path)
        return Output(path, digest)

    def _record(
        self, step: BuildStep, inputs: StepInputs, states: FileStates, started: int
    ) -> None:
        places, path = step.places, self._cache.records_of(step)
        record = unsealed_record(inputs, places, self._cache.outputs[step].digest)
        seal = states.seal(step.key, record, places)
        # A file that was saved meanwhile may differ from what the tool read.
        if seal is None or any(_changed(one, started) for one in files_of(record, places)):
            return
        unfinished = next(self._unfinished)
        with suppress(ValueError):  # JSON cannot hold a name that is not UTF-8.
            unfinished.write_bytes(with_record(path, replace(record, seal=seal)))
            self._move(unfinished, path)

    def _move(self, unfinished: Path, path: Path) -> None:
        path.parent.mkdir(exist_ok=True)
        if path.is_dir() or (unfinished.is_dir() and path.exists()):
            path.replace(next(self._unfinished))
        unfinished.replace(path)


def _changed(path: str, since: int) -> bool:
    try:
        return Path(path).stat().st_ctime_ns > since
    except OSError:
        return True


@contextmanager
def _locked_scratch() -> Iterator[Path]:
    """The cache's build lock, and an empty folder for unfinished files."""
    root = cache_root()
    try:
        root.mkdir(parents=True, exist_ok=True)
        lock = FileLock(root / "build.lock")
        try:
            held = lock.acquire(timeout=0)
        except Timeout:
            notice("waiting for another kembench to finish building ...")
            held = lock.acquire()
        with held:
            # Named after this process: a killed command's compilers may still be writing.
            shutil.rmtree(root / "scratch", ignore_errors=True)
            scratch = root / "scratch" / str(os.getpid())
            scratch.mkdir(parents=True, exist_ok=True)
            yield scratch
    except OSError as error:
        raise MachineError(
            f"cannot build in {root}: {error.strerror}; KEMBENCH_CACHE chooses another folder"
        ) from error
