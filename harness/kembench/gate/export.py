"""Writes a whole commit into a folder, with its submodules. The repository is only read."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from kembench.base.programs import run_program
from kembench.errors import MachineError

SUBMODULE_MODE = "160000"
SETTINGS = (
    "core.splitIndex=false",
    "core.sparseCheckout=false",
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "submodule.recurse=false",
)
OFFLINE = {"GIT_ALLOW_PROTOCOL": "none", "GIT_LFS_SKIP_SMUDGE": "1"}


@dataclass
class Export:
    top: Path
    """The working tree."""
    tree: Path
    """The commit's files."""
    gaps: dict[Path, str] = field(default_factory=dict)
    """The submodules of `tree` that stay empty, each with the reason."""

    def counterpart(self, path: Path) -> Path:
        """Where a path of the working tree leads in the commit, through the commit's links."""
        for start in (*reversed(path.parents), path):
            if (entry := real_path(start)).is_relative_to(self.top):
                return real_path(self.tree / entry.relative_to(self.top) / path.relative_to(start))
        return real_path(path)

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.tree).as_posix()


def real_path(path: Path) -> Path:
    """Unlike `Path.resolve`, it bears a loop of links."""
    return Path(os.path.realpath(path))


def export_commit(top: Path, commit: str, scratch: Path) -> Export:
    export = Export(top, _among_neighbours(top, real_path(scratch) / "root"))
    store = run_program(["git", "rev-parse", "--absolute-git-dir"], doing="git", cwd=top)
    _write(
        export, _Repository(Path(store.removesuffix("\n")), export.tree, scratch / "index"), commit
    )
    _turn_links_inwards(export)
    return export


@dataclass(frozen=True)
class _Repository:
    """A git folder, with a working tree and an index of our own."""

    store: Path
    folder: Path
    index: Path

    def git(self, *arguments: str) -> str:
        settings = [word for one in SETTINGS for word in ("-c", one)]
        return run_program(
            ["git", f"--git-dir={self.store}", f"--work-tree={self.folder}", *settings, *arguments],
            doing="exporting the base commit",
            cwd=self.folder,
            environment=os.environ | OFFLINE | {"GIT_INDEX_FILE": str(self.index)},
        )

    def has(self, commit: str) -> bool:
        try:
            self.git("cat-file", "-e", f"{commit}^{{commit}}")
        except MachineError:
            return False
        return True


def _among_neighbours(top: Path, root: Path) -> Path:
    """An empty stand-in for `top`, from which `..` leads to all that it does from `top`."""
    place = root
    place.mkdir()
    for parent, name in zip(reversed(top.parents), top.parts[1:], strict=True):
        with suppress(PermissionError):
            for neighbour in parent.iterdir():
                if neighbour.name != name:
                    (place / neighbour.name).symlink_to(neighbour)
        place /= name
        place.mkdir()
    return place


def _write(export: Export, repository: _Repository, commit: str) -> None:
    """Through an index, as `git archive` drops what is marked `export-ignore`."""
    repository.index.unlink(missing_ok=True)
    repository.git("read-tree", commit)
    repository.git("checkout-index", "--all", "--force")
    for entry in repository.git("ls-files", "--stage", "-z").split("\0"):
        if entry.startswith(SUBMODULE_MODE):
            details, _, path = entry.partition("\t")
            _write_submodule(export, repository, path, details.split()[1])


def _write_submodule(export: Export, parent: _Repository, path: str, commit: str) -> None:
    folder = parent.folder / path
    folder.mkdir(parents=True, exist_ok=True)
    name = export.name_of(folder)
    for store in (export.top / name / ".git", *_stores_by_name(parent, path)):
        if (repository := _Repository(store, folder, parent.index)).has(commit):
            _write(export, repository, commit)
            return
    export.gaps[folder] = (
        f"the base needs commit {commit} of the submodule {name}, which this clone lacks; "
        "initialise the submodule, and fetch that commit in it"
    )


def _stores_by_name(parent: _Repository, path: str) -> Iterator[Path]:
    """Where git keeps a submodule even after it was moved or removed."""
    try:
        listed = parent.git("config", "--file=.gitmodules", "-z", "--get-regexp", r"\.path$")
    except MachineError:
        return
    for key, _, value in (entry.partition("\n") for entry in listed.split("\0")):
        if value == path:
            name = key.removeprefix("submodule.").removesuffix(".path")
            for option in ("--git-dir", "--git-common-dir"):
                store = parent.git("rev-parse", option).removesuffix("\n")
                yield parent.folder / store / "modules" / name


def _turn_links_inwards(export: Export) -> None:
    """An absolute link into the working tree would give the base the head's code."""
    for folder, folders, files in os.walk(export.tree):
        for link in filter(Path.is_symlink, (Path(folder, one) for one in (*folders, *files))):
            if (target := link.readlink()).is_absolute():
                inside = export.counterpart(target)
                link.unlink()
                link.symlink_to(inside)
