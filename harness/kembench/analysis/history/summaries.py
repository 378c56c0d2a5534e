"""Reads summary.csv back, which is far cheaper than estimating from the samples again."""

import csv
import io
import math
from dataclasses import fields
from itertools import islice
from typing import Any

from kembench.base.metrics import COST, COST_PER_PARTY
from kembench.errors import InputError
from kembench.runs.failures import Failures
from kembench.runs.folder import RunFolder
from kembench.runs.model import Run
from kembench.runs.summary_check import read_summary_text
from kembench.stats.csv_text import text_of_cell
from kembench.stats.summary import COUNT_COLUMNS, FIGURE_COLUMNS, Row

_KEY = ("variant", "target", "operation", "parameters", "metric")
_COLUMNS = [field.name for field in fields(Row)]

Key = tuple[str, ...]


def stored_rows(folder: RunFolder, run: Run) -> list[Row] | None:
    """None if the file is missing or damaged, or does not have exactly the rows of `run`."""
    keys = _planned_keys(run)
    try:
        text = read_summary_text(folder.path / "summary.csv")
        lines = csv.reader(io.StringIO(text), strict=True)
        header = next(lines, [])
        rows = [_row(dict(zip(header, line, strict=True))) for line in islice(lines, len(keys) + 1)]
    except (InputError, ValueError, KeyError, csv.Error):
        return None
    whole = text.endswith("\n") and sorted(row.key for row in rows) == sorted(keys)
    return rows if whole else None


def _row(cells: dict[str, str]) -> Row:
    values: dict[str, Any] = {name: text_of_cell(cells[name]) or None for name in _COLUMNS}
    values |= {name: values[name] or "" for name in _KEY}
    values |= {name: int(cells[name]) for name in COUNT_COLUMNS if cells[name]}
    values |= {name: _finite(cells[name]) for name in FIGURE_COLUMNS if cells[name]}
    row = Row(**values)
    for low, value, high in (
        (row.low, row.estimate, row.high),
        (row.ratio_low, row.ratio, row.ratio_high),
    ):
        if low is None and high is None:
            continue
        if low is None or value is None or high is None or not low <= value <= high:
            raise ValueError("a figure lies outside its interval")
    if row.estimate is not None and (not row.unit or (row.samples and row.estimate <= 0)):
        raise ValueError("a figure has no unit, or a cost is not positive")
    return row


def _finite(cell: str) -> float:
    if not math.isfinite(number := float(cell)):
        raise ValueError(f"{cell} is not a figure")
    return number


def _planned_keys(run: Run) -> list[Key]:
    failures = Failures(run.failures)
    keys = [fact.key for fact in run.facts if not failures.of(fact)]
    for one in run.plan.measurements:
        if not one.twin:
            measured = one.variant, one.target, one.operation, one.setting
            keys.append((*measured, COST.name))
            if run.variants[one.variant].scaling:
                keys.append((*measured, COST_PER_PARTY.name))
    return keys
