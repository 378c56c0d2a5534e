"""The names by which a report tells its runs apart."""

from collections import Counter
from collections.abc import Sequence

from kembench.errors import InputError
from kembench.runs.folder import RunFolder


def run_labels(folders: Sequence[RunFolder]) -> list[str]:
    """The names of the folders, numbered if any two are alike."""
    if not folders:
        raise InputError("a report needs at least one run")
    paths = [folder.path.resolve() for folder in folders]
    if repeated := [path for path, count in Counter(paths).items() if count > 1]:
        raise InputError(f"{repeated[0]} is named twice")
    labels = [path.name.encode(errors="replace").decode() for path in paths]
    if len(set(labels)) < len(labels):
        return [f"{label} ({number})" for number, label in enumerate(labels, 1)]
    return labels
