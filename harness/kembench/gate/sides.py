"""Finds the two trees that `regress` compares, without touching the user's checkout."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from kembench.base.locations import data_root
from kembench.base.programs import run_program
from kembench.build.outside.catalog import load_catalog
from kembench.catalog.additions import Additions
from kembench.catalog.earlier import read_earlier_entries
from kembench.catalog.load import Catalog
from kembench.catalog.reading import read_entries
from kembench.errors import InputError, MachineError

OWN_FOLDERS = ("impls", "catalog")


@dataclass(frozen=True)
class Side:
    label: str
    catalog: Catalog


@contextmanager
def two_sides(reference: str | None, additions: Additions) -> Iterator[tuple[Side, Side]]:
    """Base and head. Whatever lies in the current repository is taken at `reference` for the base:
    kembench's own C and catalog if it is a kembench checkout, and the user's folders."""
    if reference is None:
        if not additions.sources:
            raise InputError("name the commit to compare with: --base REF")
        pinned = load_catalog(additions.without_sources())
        yield Side("the pinned sources", pinned), Side("your sources", load_catalog(additions))
        return
    top = Path(
        _git(Path.cwd(), "this folder is not in a git repository", "rev-parse", "--show-toplevel")
    ).resolve()
    unknown = f"git knows no commit {reference!r}; a shallow clone may need to fetch it"
    commit = _git(
        top, unknown, "rev-parse", "--verify", "--end-of-options", f"{reference}^{{commit}}"
    )
    is_kembench = (top / "catalog" / "core.toml").is_file() and (top / "impls").is_dir()
    tracked = {
        folder: name
        for folder in (*additions.folders, *(top / name for name in OWN_FOLDERS if is_kembench))
        if (name := _name_in(top, commit, folder))
    }
    if not (is_kembench or additions.folders):
        raise InputError(f"{top} is no kembench checkout; say what to gate with --impl or --source")
    if is_kembench and top / "catalog" not in tracked:
        raise InputError(f"{reference} has no catalog to compare with")
    with TemporaryDirectory(prefix="kembench-base-") as temporary:
        tree = Path(temporary, "tree")
        if tracked:
            _export(top, commit, list(tracked.values()), tree)
        earlier = additions.moved(
            lambda folder: tree / tracked[folder] if folder in tracked else None
        )
        entries = read_entries(top if is_kembench else data_root())
        head = load_catalog(additions, entries)
        base = load_catalog(
            earlier, read_earlier_entries(tree, entries) if is_kembench else entries
        )
        label = commit[:12]
        if pinned_names := sorted(additions.sources.keys() - earlier.sources.keys()):
            label += f" with the pinned {' and '.join(pinned_names)}"
        yield Side(label, base), Side("the working tree", head)


def _git(folder: Path, otherwise: str, *arguments: str) -> str:
    try:
        return run_program(["git", *arguments], doing="git", cwd=folder).removesuffix("\n")
    except MachineError as error:
        raise (error if "needs git" in str(error) else InputError(otherwise)) from None


def _name_in(top: Path, commit: str, folder: Path) -> str | None:
    """The folder's path in the commit, if it is there."""
    if not folder.is_relative_to(top):
        return None
    name = folder.relative_to(top).as_posix()
    listed = _git(
        top, "cannot list the commit", "--literal-pathspecs", "ls-tree", "-d", commit, "--", name
    )
    return name if name == "." or listed.startswith("040000 tree ") else None


def _export(top: Path, commit: str, names: list[str], tree: Path) -> None:
    """Through an index of our own, as `git archive` drops what is marked `export-ignore`."""
    git = ["env", f"GIT_INDEX_FILE={tree.with_suffix('.index')}", "git"]
    git += ["-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"]
    for name in names:
        (tree / name).mkdir(parents=True, exist_ok=True)
        for step in (
            ["read-tree", f"{commit}:{'' if name == '.' else name}"],
            ["checkout-index", "--all", "--force", f"--prefix={tree / name}/"],
        ):
            run_program([*git, *step], doing="exporting the base commit", cwd=top)
