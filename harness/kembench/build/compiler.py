"""Carries out recipes. A file appears in the cache whole or not at all, and never changes."""

import os
import shutil
import sysconfig
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from kembench.base.locations import cache_root
from kembench.base.machine import usable_cores
from kembench.base.programs import run_program
from kembench.base.progress import notice, progress_bar
from kembench.build.recipes import CMakeProject, Recipe, Unit
from kembench.errors import MachineError

Failures = dict[Path, str]


def make(recipes: Iterable[Recipe], title: str) -> Failures:
    """Build what is missing. Returns a message for each output that could not be made."""
    missing = [recipe for recipe in recipes if not recipe.output.exists()]
    if not missing:
        return {}
    with _locked_scratch() as scratch:
        missing = [recipe for recipe in missing if not recipe.output.exists()]
        projects = {recipe.project for recipe in missing if recipe.project}
        units = {unit.output: unit for recipe in missing for unit in recipe.units}
        stages: list[dict[Path, Callable[[Path], object]]] = [
            {project.output: partial(_run_cmake, project) for project in projects},
            {output: partial(_compile, unit) for output, unit in units.items()},
        ]
        stages = [{key: job for key, job in jobs.items() if not key.exists()} for jobs in stages]
        failures: Failures = {}
        with progress_bar(title, sum(map(len, stages)) + len(missing)) as step:
            for jobs in stages:
                failures |= _run_jobs(jobs, scratch, step)
            links: dict[Path, Callable[[Path], object]] = {}
            for recipe in missing:
                if cause := _first_failure(recipe, failures):
                    failures[recipe.output] = cause
                else:
                    links[recipe.output] = partial(_link, recipe)
            return failures | _run_jobs(links, scratch, step)


def make_all(recipes: Iterable[Recipe], title: str) -> None:
    for message in make(recipes, title).values():
        raise MachineError(message)


def _first_failure(recipe: Recipe, failures: Failures) -> str | None:
    needs: Sequence[CMakeProject | Unit | None] = (recipe.project, *recipe.units)
    return next((failures[need.output] for need in needs if need and need.output in failures), None)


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


def _run_jobs(
    jobs: dict[Path, Callable[[Path], object]], scratch: Path, step: Callable[[], None]
) -> Failures:
    failures: Failures = {}
    executor = ThreadPoolExecutor(usable_cores())
    try:
        outputs = {executor.submit(job, scratch / key.name): key for key, job in jobs.items()}
        for finished in as_completed(outputs):
            output = outputs[finished]
            try:
                finished.result()
                output.parent.mkdir(exist_ok=True)
                (scratch / output.name).replace(output)
            except MachineError as error:
                failures[output] = str(error)
            step()
    finally:
        executor.shutdown(cancel_futures=True)
    return failures


def _compile(unit: Unit, output: Path) -> None:
    doing = f"compiling {unit.source.name}"
    run_program([*unit.command, "-o", output], doing=doing, cwd=unit.source.parent)


def _link(recipe: Recipe, output: Path) -> None:
    run_program([*recipe.link, "-o", output], doing=f"linking {recipe.output.name}")
    if recipe.rename:
        run_program([*recipe.rename, output], doing=f"hiding the symbols of {recipe.output.name}")


def _run_cmake(project: CMakeProject, output: Path) -> None:
    # The cmake and ninja wheels put their programs beside this Python's other scripts.
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    environment = {key: value for key, value in os.environ.items() if key != "CFLAGS"}
    tree = output.with_suffix(".build")
    options = [
        "-GNinja",
        "-DCMAKE_BUILD_TYPE=Release",
        "-DCMAKE_POSITION_INDEPENDENT_CODE=ON",
        "-DCMAKE_INSTALL_LIBDIR=lib",
        f"-DCMAKE_INSTALL_PREFIX={output}",
        *project.options,
    ]
    run = partial(run_program, doing="upstream's CMake", environment=environment | {"PATH": path})
    run(["cmake", "-S", project.source, "-B", tree, *options])
    run(["cmake", "--build", tree, "--target", "install"])
