"""Holds the samples of a run that has no digests against the summary.csv that it wrote."""

import csv
import io
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from kembench.base.documents import read_text
from kembench.base.metrics import COST
from kembench.base.progress import notice
from kembench.errors import InputError
from kembench.runs.samples import ProcessSamples, Series

MAX_SUMMARY_BYTES = 64 << 20
MAX_SUMMARY_LINES = 1_000_000
ROUNDING = 0.01
_ID = ("variant", "target", "operation", "parameters")


def read_summary_text(path: Path) -> str:
    text = read_text(path, MAX_SUMMARY_BYTES)
    if text.count("\n") > MAX_SUMMARY_LINES or text.count(",") > 20 * MAX_SUMMARY_LINES:
        raise InputError(f"{path} has more than the limit of {MAX_SUMMARY_LINES:,} rows")
    return text


def notice_disagreement(summary: Path, processes: Sequence[ProcessSamples]) -> None:
    """Counts and means are compared, as they depend on no choice of estimator."""
    if not summary.is_file():
        return
    sampled = defaultdict(list)
    for process in processes:
        for name, series in process.series.items():
            sampled[name].append(series)
    try:
        for row in csv.DictReader(io.StringIO(read_summary_text(summary)), restval=""):
            name = "|".join(row[column] for column in _ID)
            if row["metric"] == COST.name and row["mean"] and not _agrees(row, sampled[name]):
                notice(
                    f"the samples of {name} no longer give what {summary} says: "
                    "a file was added, removed, edited or replaced since it was written"
                )
                return
    except (InputError, ValueError, KeyError, csv.Error) as error:
        notice(f"the samples were not checked against {summary}, which is unreadable: {error}")


def _agrees(row: dict[str, str], sampled: Sequence[Series]) -> bool:
    if not sampled or int(row["samples"]) != sum(len(one.values) for one in sampled):
        return False
    mean = fmean(fmean(one.values) / one.repeats for one in sampled)
    return math.isclose(float(row["mean"]), mean, abs_tol=ROUNDING)
