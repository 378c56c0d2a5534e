"""The runs of a report, and the names by which it tells them apart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from kembench.analysis.views import Views
from kembench.base.documents import describe_problems
from kembench.errors import InputError
from kembench.runs.folder import RunFolder
from kembench.stats.summary import Results


@dataclass(frozen=True)
class LabelledRun:
    """`label` is empty when a report has one run, so that the folder's name changes nothing."""

    label: str
    results: Results

    @property
    def targets(self) -> list[str]:
        run = self.results.run
        named = [one.target for one in run.plan.measurements]
        named += [one.target for one in (*run.facts, *run.findings)]
        return list(dict.fromkeys(named))


def read_runs(folders: Sequence[RunFolder]) -> list[LabelledRun]:
    return [
        LabelledRun(label if len(folders) > 1 else "", Results.read(folder))
        for label, folder in zip(run_labels(folders), folders, strict=True)
    ]


def stored_views(folders: Sequence[RunFolder], runs: Sequence[LabelledRun]) -> Views:
    """Those of the first run that has any."""
    for folder, run in zip(folders, runs, strict=True):
        if stored := run.results.run.views:
            try:
                return Views.model_validate(stored)
            except ValidationError as error:
                raise InputError(describe_problems(folder.record, Views, error)) from error
    return Views()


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
