"""The table of a published run's ratios beside those of its repetition."""

from collections import Counter

from kembench.analysis.agreement import Agreement, RepeatedRatio, repeated_ratios
from kembench.base.atomic import write_atomically
from kembench.report.table import INTERVAL_NOTE, Heading, Table, TableCell
from kembench.report.table_formats import as_csv
from kembench.runs.folder import RunFolder
from kembench.stats.summary import Results

FILE_NAME = "agreement.csv"
MAX_ROWS_SHOWN = 40


def write_agreement(published: Results, ours: Results, folder: RunFolder) -> Table:
    """Writes every ratio into the new run's folder, and returns the table to show."""
    ratios = repeated_ratios(published, ours)
    if not ratios:
        return Table("agreement", "The published run has no ratios to compare", ())
    whole = Table.of("agreement", "", list(map(_cells, ratios)))
    write_atomically(folder.path / FILE_NAME, as_csv(whole))
    counts = Counter(one.agreement for one in ratios)
    tally = "; ".join(f"{one}: {counts[one]}" for one in reversed(Agreement) if counts[one])
    ratios.sort(key=lambda one: list(Agreement).index(one.agreement))
    return Table.of(
        "agreement",
        "Ratios against the published run",
        list(map(_cells, ratios[:MAX_ROWS_SHOWN])),
        INTERVAL_NOTE,
        f"{tally}. All {len(ratios)} are in {FILE_NAME}.",
    )


def _cells(ratio: RepeatedRatio) -> dict[str, TableCell]:
    row = ratio.row
    return {
        "Variant": row.variant,
        "Target": row.target,
        Heading.OPERATION: row.operation,
        Heading.PARAMETERS: row.parameters,
        Heading.BASELINE: row.baseline,
        "Published": ratio.published,
        "Ours": ratio.ours,
        "Outcome": ratio.agreement,
    }
