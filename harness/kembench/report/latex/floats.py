"""Tables and figures as LaTeX floats that fit a column.

A table is made narrow by moving words out of its rows: what all rows share goes to the caption,
what a group shares becomes its heading, and labels become marks that are explained below.
"""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from kembench.analysis.charts import Chart
from kembench.analysis.numbers import Number
from kembench.report.latex.text import escape_latex, latex_number, shows_interval
from kembench.report.styles import POINTS_PER_INCH, Style
from kembench.report.table import INTERVAL_NOTE, NOT_APPLICABLE, Column, Heading, Table, TableCell

LINES_PER_FLOAT = 40
LETTERS_PER_LINE = 64
MARKED = (Heading.SECURITY, Heading.BASELINE, Heading.CAVEAT)
POINTS_PER_LETTER = 3.7
MAX_SHRINKING = 1.15
"""Beyond this, a table spans both columns where the page has two."""


@dataclass(frozen=True)
class _PrintedRow:
    group: str
    cells: list[TableCell]
    marks: list[str]
    """The explanations that its first cell refers to."""


def table_float(table: Table, style: Style) -> str:
    """At most a page each. With graphicx loaded, one that is still too wide shrinks to the line."""
    first, *others = table.columns
    numeric = [column for column in others if column.numeric]
    words = [_abbreviated(column) for column in others if not column.numeric]
    shared = [column for column in words if _is_shared(column)]
    varied = [column for column in words if column not in shared]
    lines = [
        _PrintedRow(
            group="; ".join(
                _phrase(one, row) for one in varied if one.heading not in MARKED and one.cells[row]
            ),
            cells=[column.cells[row] for column in (first, *numeric)],
            marks=[_phrase(one, row) for one in varied if one.heading in MARKED and one.cells[row]],
        )
        for row in range(len(first.cells))
    ]
    groups = {name: at for at, name in enumerate(dict.fromkeys(line.group for line in lines))}
    lines.sort(key=lambda line: (bool(line.group), groups[line.group]))
    facts = [
        f"{one.heading}: {max(one.texts)}." for one in shared if max(one.texts) != NOT_APPLICABLE
    ]
    caption, continued = (
        escape_latex(" ".join([table.title + end, *facts])) for end in (".", ", continued.")
    )
    too_wide = len(style.widths) > 1 and _points_wide([first, *numeric]) > (
        MAX_SHRINKING * POINTS_PER_INCH * style.widths[0]
    )
    floats = (
        _float(
            "table*" if too_wide else "table",
            rf"\caption{{{continued}}}"
            if number
            else rf"\caption{{{caption}}}\label{{tab:{table.name}}}",
            *_tabular([first, *numeric], page),
            _footer(page, table.notes if number == 0 else ()),
        )
        for number, page in enumerate(_pages(lines))
    )
    return "% Needs booktabs; load graphicx too, so that a wide table fits.\n" + "\n".join(floats)


def figure_float(chart: Chart, spans_page: bool) -> str:
    caption = escape_latex(" ".join(filter(None, (f"{chart.title}.", chart.view.note))))
    size = r"width=\linewidth,height=0.88\textheight,keepaspectratio"
    return "% Needs graphicx, with the report's folder in \\graphicspath.\n" + _float(
        "figure*" if spans_page else "figure",
        rf"\includegraphics[{size}]{{figures/{chart.name}.pdf}}",
        rf"\caption{{{caption}}}\label{{fig:{chart.name}}}",
    )


def _float(kind: str, *lines: str) -> str:
    return "\n".join([rf"\begin{{{kind}}}[!tp]", r"\centering", *lines, rf"\end{{{kind}}}", ""])


def _abbreviated(column: Column) -> Column:
    return Column(column.heading, column.abbreviated or column.cells)


def _is_shared(column: Column) -> bool:
    """A baseline or a unit is empty only where it has no number to describe."""
    describes = column.heading in (Heading.BASELINE, Heading.PAPERS_UNIT)
    return len({text for text in column.texts if text or not describes}) == 1


def _phrase(column: Column, row: int) -> str:
    text = column.texts[row] if column.cells[row] else ""
    plain = column.heading in (Heading.OPERATION, Heading.PARAMETERS, Heading.CAVEAT, Heading.UNIT)
    return text if plain else f"{column.heading.lower()}: {text}"


def _cell(cell: TableCell) -> str:
    if isinstance(cell, Number):
        return latex_number(cell)
    return "not measured" if cell is None else escape_latex(cell)


def _points_wide(columns: Sequence[Column]) -> float:
    def letters(cell: TableCell) -> float:
        if not isinstance(cell, Number):
            return len(_cell(cell))
        value, low, high = cell.rounded()
        spread = 0 if low is None or high is None else 1 + len(f"{high - low:,f}")
        signs = 3 if cell.percent else 0
        return len(f"{value:,f}") + signs + 0.85 * spread

    widest = (max(*map(letters, one.cells), *map(len, one.heading.split())) for one in columns)
    return POINTS_PER_LETTER * (sum(widest) + 2) + 6 * (len(columns) - 1)


def _pages(lines: Sequence[_PrintedRow]) -> Iterator[list[_PrintedRow]]:
    page: list[_PrintedRow] = []
    for line in lines:
        groups, marks = {one.group for one in page}, {mark for one in page for mark in one.marks}
        headings = sum(0.5 + len(textwrap.wrap(one, LETTERS_PER_LINE)) for one in groups)
        footer = sum(map(len, marks)) / LETTERS_PER_LINE
        if len(page) + headings + footer >= LINES_PER_FLOAT or len(marks) > 22:
            yield page
            page = []
        page.append(line)
    yield page


def _letters(page: Sequence[_PrintedRow]) -> dict[str, str]:
    marks = dict.fromkeys(mark for line in page for mark in line.marks)
    return dict(zip(marks, ascii_lowercase, strict=False))


def _tabular(columns: Sequence[Column], page: Sequence[_PrintedRow]) -> Iterator[str]:
    letters, group = _letters(page), ""
    yield r"\smallskip\scriptsize\setlength{\tabcolsep}{3pt}\renewcommand{\arraystretch}{1.25}"
    yield r"\providecommand{\resizebox}[3]{#3}"
    yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    yield rf"\begin{{tabular}}{{@{{}}l{'r' * (len(columns) - 1)}@{{}}}}"
    yield r"\toprule"
    yield " & ".join(map(_heading, columns)) + r" \\"
    yield r"\midrule"
    for line in page:
        if line.group != group:
            if line is not page[0]:
                yield r"\addlinespace[2pt]"
            for text in textwrap.wrap(line.group, LETTERS_PER_LINE):
                words = rf"\emph{{{escape_latex(text)}}}"
                yield rf"\multicolumn{{{len(columns)}}}{{@{{}}l}}{{{words}}} \\"
            group = line.group
        marks = ",".join(letters[mark] for mark in line.marks)
        name, *others = map(_cell, line.cells)
        if marks:
            name += rf"\textsuperscript{{{marks}}}"
        yield " & ".join([name, *others]) + r" \\"
    yield r"\bottomrule"
    yield r"\end{tabular}}"


def _heading(column: Column) -> str:
    lines = list(map(escape_latex, textwrap.wrap(column.heading, 10, break_long_words=False)))
    return lines[0] if len(lines) == 1 else r"\shortstack[r]{" + r"\\".join(lines) + "}"


def _footer(page: Sequence[_PrintedRow], notes: Sequence[str]) -> str:
    numbers = [cell for line in page for cell in line.cells if isinstance(cell, Number)]
    texts = [
        rf"\textsuperscript{{{letter}}}{escape_latex(mark)}."
        for mark, letter in _letters(page).items()
    ]
    if any(number.bounds is None for number in numbers):
        texts.append(r"\textsuperscript{\dag}No interval.")
    if any(map(shows_interval, numbers)):
        texts.append(r"Small digits reach to the ends of the 95\% interval.")
    texts += [escape_latex(note) for note in notes if note != INTERVAL_NOTE]
    return rf"\par\smallskip\parbox{{\linewidth}}{{\raggedright {' '.join(texts)}}}"
