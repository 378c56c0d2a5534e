"""Which ratios of a published run agree with those of its repetition."""

from collections import Counter

from kembench.analysis.numbers import Number
from kembench.base.atomic import write_atomically
from kembench.report.table import INTERVAL_NOTE, Cell, Table
from kembench.report.table_formats import as_csv
from kembench.runs.folder import RunFolder
from kembench.stats.summary import Results, Row

TOLERANCE = 0.05
"""An interval holds one run's noise, and not what differs between machines."""
FILE_NAME = "agreement.csv"
MAX_ROWS_SHOWN = 40
OUTCOMES = ("differs", "same direction", "not comparable", "not measured", "agrees")


def agreement(published: Results, ours: Results, folder: RunFolder) -> Table:
    """Writes every ratio into the new run's folder, and returns the table to show."""
    found = {row.key: row for row in ours.rows}
    rows: list[dict[str, Cell]] = []
    for theirs in published.rows:
        if theirs.metric == "cost" and theirs.baseline:
            again = found.get(theirs.key)
            rows.append(
                {
                    "Variant": theirs.variant,
                    "Target": theirs.target,
                    "Operation": theirs.operation,
                    "Parameters": theirs.parameters,
                    "Baseline": theirs.baseline,
                    "Published": _ratio(theirs),
                    "Ours": _ratio(again),
                    "Outcome": outcome(theirs, again),
                }
            )
    if not rows:
        return Table("agreement", "The published run has no ratios to compare", ())
    write_atomically(folder.path / FILE_NAME, as_csv(Table.of("agreement", "", rows)))
    counts = Counter(row["Outcome"] for row in rows)
    tally = "; ".join(f"{name}: {counts[name]}" for name in reversed(OUTCOMES) if counts[name])
    rows.sort(key=lambda row: OUTCOMES.index(str(row["Outcome"])))
    notes = (INTERVAL_NOTE, f"{tally}. All {len(rows)} are in {FILE_NAME}.")
    return Table.of("agreement", "Ratios against the published run", rows[:MAX_ROWS_SHOWN], *notes)


def outcome(theirs: Row, ours: Row | None) -> str:
    old, new = _ratio(theirs), _ratio(ours)
    if ours is None or old is None or new is None:
        return "not measured"
    if (theirs.unit == "instructions") != (ours.unit == "instructions"):
        return "not comparable"
    (old_low, old_high), (new_low, new_high) = (
        one.bounds or (one.value,) * 2 for one in (old, new)
    )
    if max(old_low, new_low) <= min(old_high, new_high) * (1 + TOLERANCE):
        return "agrees"
    same_side = min(old_low, new_low) > 1 or max(old_high, new_high) < 1
    return "same direction" if same_side else "differs"


def _ratio(row: Row | None) -> Number | None:
    return Number(row.ratio, row.ratio_low, row.ratio_high) if row and row.ratio else None
