"""The table of decapsulation by step."""

from collections.abc import Sequence
from dataclasses import replace

from kembench.analysis.breakdown import Breakdown
from kembench.analysis.exhibits import file_stem
from kembench.report.exhibit_table import variant_column
from kembench.report.table import INTERVAL_NOTE, NOT_APPLICABLE, Heading, Table, TableCell

NOTE = (
    "Each step is timed by itself. Hashing holds G, the key derivation, the rejection key and any "
    "key check; re-encryption holds the comparison."
)


def breakdown_table(target: str, rows: Sequence[Breakdown]) -> Table:
    steps = sorted({step for row in rows for step in row.steps})
    table = Table.of(
        file_stem("overview-breakdown", target),
        f"Decapsulation by step ({target})",
        [_cells(row, steps) for row in rows],
        INTERVAL_NOTE,
        NOTE,
    )
    variants = variant_column([row.whole for row in rows])
    return replace(table, columns=(variants, *table.columns))


def _cells(row: Breakdown, steps: Sequence[str]) -> dict[str, TableCell]:
    whole = row.whole
    return {
        Heading.PARAMETERS: whole.quantity.setting,
        "Run": whole.run,
        Heading.SECURITY: whole.security or NOT_APPLICABLE,
        **{step: row.steps.get(step, "") for step in steps},
        "Whole": whole.value,
        Heading.UNIT: whole.unit,
        "Above the sum": row.over_sum.as_change(),
        Heading.CAVEAT: whole.caveat_text,
    }
