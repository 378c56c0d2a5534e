"""Tables and figures as LaTeX floats that fit a column.

A table is made narrow by moving words out of its rows: what all rows share goes to the caption,
what a group shares becomes its heading, and labels become marks that are explained below.
"""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from kembench.analysis.numbers import Number
from kembench.report.figures.chart import Chart
from kembench.report.latex.text import escape_latex, latex_number
from kembench.report.styles import POINTS_PER_INCH, Style
from kembench.report.table import INTERVAL_NOTE, Cell, Column, Table

LINES_PER_FLOAT = 40
LETTERS_PER_LINE = 64
MARKED = ("Security", "Baseline", "Caveat")
POINTS_PER_LETTER = 3.7
MAX_SHRINKING = 1.15
"""Beyond this, a table spans both columns where the page has two."""


@dataclass(frozen=True)
class _Line:
    group: str
    cells: list[str]
    marks: list[str]
    """The explanations that its first cell refers to."""


def table_float(table: Table, style: Style) -> str:
    """At most a page each. With graphicx loaded, one that is still too wide shrinks to the line."""
    first, *others = table.columns
    numeric = [column for column in others if column.numeric]
    words = [_relative(column, first) for column in others if not column.numeric]
    shared = [column for column in words if _is_shared(column)]
    varied = [column for column in words if column not in shared]
    lines = [
        _Line(
            group="; ".join(
                _phrase(one, row) for one in varied if one.heading not in MARKED and one.cells[row]
            ),
            cells=[_cell(column.cells[row]) for column in (first, *numeric)],
            marks=[_phrase(one, row) for one in varied if one.heading in MARKED and one.cells[row]],
        )
        for row in range(len(first.cells))
    ]
    groups = {name: at for at, name in enumerate(dict.fromkeys(line.group for line in lines))}
    lines.sort(key=lambda line: (bool(line.group), groups[line.group]))
    facts = [f"{one.heading}: {max(one.texts)}." for one in shared if max(one.texts) != "n/a"]
    caption, continued = (
        escape_latex(" ".join([table.title + end, *facts])) for end in (".", ", continued.")
    )
    too_wide = len(style.widths) > 1 and _points_wide([first, *numeric]) > (
        MAX_SHRINKING * POINTS_PER_INCH * style.widths[0]
    )
    floats = (
        _float(
            "table*" if too_wide else "table",
            rf"\caption{{{continued if number else caption}}}"
            + rf"\label{{tab:{table.name}}}" * (number == 0),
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


def _relative(column: Column, variants: Column) -> Column:
    """Writes `*` for a baseline's primitive where it is the variant's own."""
    if column.heading != "Baseline":
        return column
    heads = (f"{text.partition('/')[0]}/" for text in variants.texts)
    cells = (
        f"*/{text.removeprefix(head)}" if text.startswith(head) else text
        for text, head in zip(column.texts, heads, strict=True)
    )
    return Column(column.heading, tuple(cells))


def _is_shared(column: Column) -> bool:
    """A baseline or a unit is empty only where it has no number to describe."""
    describes = column.heading in ("Baseline", "Paper's unit")
    return len({text for text in column.texts if text or not describes}) == 1


def _phrase(column: Column, row: int) -> str:
    text = column.texts[row] if column.cells[row] else ""
    plain = column.heading in ("Operation", "Parameters", "Caveat", "Unit")
    return text if plain else f"{column.heading.lower()}: {text}"


def _cell(cell: Cell) -> str:
    if isinstance(cell, Number):
        return latex_number(cell)
    return "not measured" if cell is None else escape_latex(cell)


def _points_wide(columns: Sequence[Column]) -> float:
    def letters(cell: Cell) -> float:
        if not isinstance(cell, Number):
            return len(_cell(cell))
        value, low, high = cell.rounded()
        spread = 0 if low is None or high is None else 1 + len(f"{high - low:,f}")
        return len(f"{value:,f}") + 3 * cell.percent + 0.85 * spread

    widest = (max(*map(letters, one.cells), *map(len, one.heading.split())) for one in columns)
    return POINTS_PER_LETTER * (sum(widest) + 2) + 6 * (len(columns) - 1)


def _pages(lines: Sequence[_Line]) -> Iterator[list[_Line]]:
    page: list[_Line] = []
    for line in lines:
        groups, marks = {one.group for one in page}, {mark for one in page for mark in one.marks}
        headings = sum(0.5 + len(textwrap.wrap(one, LETTERS_PER_LINE)) for one in groups)
        footer = sum(map(len, marks)) / LETTERS_PER_LINE
        if len(page) + headings + footer >= LINES_PER_FLOAT or len(marks) > 22:
            yield page
            page = []
        page.append(line)
    yield page


def _letters(page: Sequence[_Line]) -> dict[str, str]:
    marks = dict.fromkeys(mark for line in page for mark in line.marks)
    return dict(zip(marks, ascii_lowercase, strict=False))


def _tabular(columns: Sequence[Column], page: Sequence[_Line]) -> Iterator[str]:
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
            yield from [r"\addlinespace[2pt]"] * (line is not page[0])
            for text in textwrap.wrap(line.group, LETTERS_PER_LINE):
                words = rf"\emph{{{escape_latex(text)}}}"
                yield rf"\multicolumn{{{len(columns)}}}{{@{{}}l}}{{{words}}} \\"
            group = line.group
        marks = ",".join(letters[mark] for mark in line.marks)
        name = line.cells[0] + rf"\textsuperscript{{{marks}}}" * bool(marks)
        yield " & ".join([name, *line.cells[1:]]) + r" \\"
    yield r"\bottomrule"
    yield r"\end{tabular}}"


def _heading(column: Column) -> str:
    lines = list(map(escape_latex, textwrap.wrap(column.heading, 10, break_long_words=False)))
    return lines[0] if len(lines) == 1 else r"\shortstack[r]{" + r"\\".join(lines) + "}"


def _footer(page: Sequence[_Line], notes: Sequence[str]) -> str:
    cells = " ".join(cell for line in page for cell in line.cells[1:])
    texts = [
        rf"\textsuperscript{{{letter}}}{escape_latex(mark)}."
        for mark, letter in _letters(page).items()
    ]
    texts += [r"\textsuperscript{\dag}No interval."] * (r"\dag" in cells)
    texts += [r"Small digits reach to the ends of the 95\% interval."] * bool(
        re.search(r"\^", cells)
    )
    texts += [escape_latex(note) for note in notes if note != INTERVAL_NOTE]
    return rf"\par\smallskip\parbox{{\linewidth}}{{\raggedright {' '.join(texts)}}}"
