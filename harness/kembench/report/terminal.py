"""The verdicts, and a report's tables, for the terminal."""

from collections.abc import Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from kembench.analysis.verdicts import Outcome, Verdict
from kembench.report.table import INTERVAL_NOTE
from kembench.report.table import Table as ReportTable

STYLES = {
    Outcome.REPRODUCED: "green",
    Outcome.SAME_DIRECTION: "yellow",
    Outcome.NOT_REPRODUCED: "red",
}


def terminal_table(table: ReportTable) -> Table:
    shown = Table(title=Text(table.title), caption=Text(" ".join(table.notes)), box=box.SIMPLE_HEAD)
    for column in table.columns:
        shown.add_column(
            column.heading, justify="right" if column.numeric else "left", overflow="fold"
        )
    for row in table.rows:
        shown.add_row(*map(Text, row))
    return shown


def verdict_table(verdicts: Sequence[Verdict]) -> Table:
    """The judged verdicts that were reached, and a count of the claims that are not measured."""
    judged = [one for one in verdicts if one.judged]
    shown = [one for one in judged if one.verdict is not Outcome.NOT_MEASURED]
    caption = f"{INTERVAL_NOTE} " if shown else ""
    if not judged:
        caption = "No claim concerns this run. "
    if len(shown) < len(judged):
        caption += f"Not measured: {len(judged) - len(shown)} of {len(judged)} claims. "
    table = Table(
        title="Claims", caption=f"{caption}See index.html.", box=box.SIMPLE_HEAD, min_width=60
    )
    table.show_header = bool(shown)
    for heading in ("claim", "target", "published", "measured", "verdict"):
        table.add_column(heading, overflow="fold")
    for one in shown:
        table.add_row(
            Text(f"{one.paper} {one.claim}"),
            Text(f"{one.target}, {one.run}" if one.run else one.target),
            Text(one.published),
            Text(one.measured),
            Text(one.verdict, style=STYLES[one.verdict]),
        )
    return table
