"""How every CSV file of ours spells its cells."""

import csv
import io
from collections.abc import Iterable


def csv_cell(value: object) -> str:
    """Numbers in full and without exponents; text that no spreadsheet runs as a formula."""
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.{2 if abs(value) >= 100 else 8}f}".rstrip("0").rstrip(".")
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"
    return str(value)


def csv_text(header: Iterable[str], lines: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([csv_cell(value) for value in line] for line in (header, *lines))
    return text.getvalue()


def text_of_cell(cell: str) -> str:
    """Undoes what `csv_cell` does to text."""
    return cell.removeprefix("'")
