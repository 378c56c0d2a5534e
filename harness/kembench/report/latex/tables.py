"""A table as LaTeX floats that fit the page, in type of one size."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, groupby, product
from string import ascii_lowercase
from typing import NamedTuple

from kembench.analysis.display_names import capitalised
from kembench.analysis.numbers import Number
from kembench.report.latex.floats import float_of
from kembench.report.latex.table_bands import (
    GAP,
    Band,
    Fit,
    fit,
    heading_lines,
    shared_headings,
    shared_lines,
)
from kembench.report.latex.table_cells import NO_INTERVAL, superscript, text_width, wrapped
from kembench.report.latex.table_rows import Cell, PrintedTable, printed
from kembench.report.latex.text import escape_latex
from kembench.report.styles import POINTS_PER_INCH, Style
from kembench.report.table import INTERVAL_NOTE, Table

ARTICLE_WIDTH, ARTICLE_HEIGHT = 345, 540
"""The text of LaTeX's article class in points, for the styles that are not a publisher's."""
LINE_POINTS, CAPTION_POINTS, HEADING_POINTS = 9.5, 50, 48
ROWS, TALL_ROWS = 1.1, 1.3
"""The height of a row in lines. Intervals need the tall ones."""
WIDEST_GAP = 12
TWO_COLUMN_NARROWNESS = 0.94
"""The two-column classes set their text in Times or Libertine, which take less room."""
SHORT_TABLE_ROWS = 16
"""One with no more rows, over all its bands, stays in the column even if that takes more bands."""


class _Line(NamedTuple):
    band: int
    row: int


def table_float(table: Table, style: Style) -> str:
    """A float for each page that it takes."""
    rows = printed(table)
    widths = [ARTICLE_WIDTH] if style.titled else [POINTS_PER_INCH * one for one in style.widths]
    column, *page = widths
    narrowness = TWO_COLUMN_NARROWNESS if page else 1
    height = ARTICLE_HEIGHT if style.titled else POINTS_PER_INCH * style.max_height + CAPTION_POINTS

    def laid_out(points: float) -> _Sheet:
        return _Sheet(
            rows, fit(rows, points / narrowness), points / narrowness, narrowness, table.notes
        )

    sheet, kind = laid_out(column), "table"
    if page and not sheet.suits_a_column:
        sheet, kind = laid_out(page[0]), "table*"
    caption, continued = (
        escape_latex(" ".join([table.title + end, *(f"{fact}." for fact in rows.facts)]))
        for end in (".", ", continued.")
    )
    floats = (
        float_of(
            kind,
            rf"\addtocounter{{table}}{{-1}}\caption{{{continued}}}"
            if number
            else rf"\caption{{{caption}}}\label{{tab:{table.name}}}",
            *sheet.latex(lines, first=number == 0),
        )
        for number, lines in enumerate(sheet.pages(height))
    )
    return "% Needs booktabs; load graphicx too, so that a wide table fits.\n" + "\n".join(floats)


@dataclass(frozen=True)
class _Sheet:
    """A table at one width."""

    table: PrintedTable
    fit: Fit
    points: float
    narrowness: float
    notes: Sequence[str]

    @cached_property
    def _letters(self) -> dict[str, str]:
        """A footnote has the same mark on every page."""
        return dict(zip(self._footnotes(self.lines), _marks(), strict=False))

    @cached_property
    def lines(self) -> list[_Line]:
        """A band leaves out the rows that have nothing in it."""
        return [
            _Line(number, row)
            for number, band in enumerate(self.fit.bands)
            for row in range(len(self.table.sections))
            if not band or any(one.column.cells[row].content != "" for one in band)
        ]

    @property
    def suits_a_column(self) -> bool:
        if self.fit.points > self.points:
            return False
        whole = len(self.fit.bands) == 1 and not any(self.fit.word_widths)
        return whole or len(self.lines) <= SHORT_TABLE_ROWS

    def pages(self, points: float) -> Iterator[list[_Line]]:
        """A page ends before a section or a band that would fit on the next one."""
        page: list[_Line] = []
        first = True
        for _, run in groupby(self.lines, lambda one: (one.band, self.table.sections[one.row])):
            section = list(run)
            whole = self._height(section, first=False) <= 0.8 * points
            for part in [section] if whole else [[line] for line in section]:
                if page and self._height([*page, *part], first=first) > points:
                    yield page
                    page, first = [], False
                page += part
        yield page

    def latex(self, page: Sequence[_Line], *, first: bool) -> Iterator[str]:
        used = set(self._footnotes(page))
        letters = {text: mark for text, mark in self._letters.items() if text in used}
        bands = [list(lines) for _, lines in groupby(page, lambda line: line.band)]
        columns = len(self.table.words) + max(len(one) for one in self.fit.bands)
        spare = max(self.narrowness * self.points - self.fit.points, 0)
        gap = min(GAP + spare / columns, WIDEST_GAP)
        stretch = TALL_ROWS if self._has_intervals(page) else ROWS
        # Several bands are stretched to one width. Their small gaps leave room for a wider font.
        width = min(self.fit.points + (gap - GAP) * (columns - 1), self.narrowness * self.points)
        separation = gap / 2 if len(bands) == 1 else 1
        yield (
            rf"\smallskip\fontsize{{8}}{{9.5}}\selectfont\setlength{{\tabcolsep}}{{{separation:.1f}pt}}"
            rf"\renewcommand{{\arraystretch}}{{{stretch}}}"
        )
        yield r"\providecommand{\resizebox}[3]{#3}"
        yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        if len(bands) == 1:
            yield rf"\begin{{tabular}}{{@{{}}{self._column_types(page)}@{{}}}}"
            yield from (r"\toprule", *self._band(page, letters), r"\bottomrule")
        else:
            yield r"\begin{tabular}{@{}c@{}}\toprule"
            for lines in bands:
                types = rf"@{{\extracolsep{{\fill}}}}{self._column_types(lines)}@{{}}"
                yield rf"\begin{{tabular*}}{{{math.floor(width)}pt}}{{{types}}}"
                yield from self._band(lines, letters)
                yield r"\end{tabular*} \\"
                yield r"\bottomrule" if lines is bands[-1] else r"\midrule[\heavyrulewidth]"
        yield r"\end{tabular}}"
        footer = self._footer(page, letters, first=first)
        yield rf"\par\smallskip\parbox{{\linewidth}}{{\raggedright {' '.join(footer)}}}"

    def _column_types(self, lines: Sequence[_Line]) -> str:
        widths = (one and one * self.narrowness for one in self.fit.word_widths)
        words = "".join(f"p{{{one:.0f}pt}}" if one else "l" for one in widths)
        return words + "r" * len(self.fit.bands[lines[0].band])

    def _band(self, lines: Sequence[_Line], letters: Mapping[str, str]) -> Iterator[str]:
        band = self.fit.bands[lines[0].band]
        yield from self._heading(band)
        yield r"\midrule"
        yield from self._body(lines, letters, len(self.table.words) + len(band))

    def _has_intervals(self, page: Sequence[_Line]) -> bool:
        digits = (one.digits.get(line.row) for line in page for one in self.fit.bands[line.band])
        return any(one and one.above for one in digits)

    def _concerns(self, footnote: str, band: int) -> bool:
        """A baseline goes with ratios, and a caveat with our figures but not with a paper's."""
        columns = [one.column for one in self.fit.bands[band]]
        if footnote in self.table.of_ratios:
            return any(one.compares for one in columns)
        return footnote not in self.table.caveats or {one.published for one in columns} != {True}

    def _words(self, line: _Line) -> list[Cell]:
        name, *others = (column.cells[line.row] for column in self.table.words)
        needed = tuple(text for text in name.footnotes if self._concerns(text, line.band))
        return [Cell(name.content, needed), *others]

    def _cells(self, line: _Line) -> Iterator[Cell]:
        yield self._words(line)[0]
        yield from (one.column.cells[line.row] for one in self.fit.bands[line.band])

    def _footnotes(self, page: Sequence[_Line]) -> list[str]:
        cells = (cell for line in page for cell in self._cells(line))
        return list(dict.fromkeys(text for cell in cells for text in cell.footnotes))

    def _height(self, page: Sequence[_Line], *, first: bool) -> float:
        row = LINE_POINTS * (TALL_ROWS if self._has_intervals(page) else ROWS)
        rows = sum(row + LINE_POINTS * self._further_lines(line.row) for line in page)
        sections = {(line.band, self.table.sections[line.row]) for line in page}
        texts = [*self._footnotes(page), *self.table.footnotes, *(self.notes if first else ())]
        footer = 2 + 1.15 * sum(text_width(text) + 12 for text in texts) / self.points
        return (
            CAPTION_POINTS
            + HEADING_POINTS * len({line.band for line in page})
            + rows
            + sum((row + 2) * len(self._section_lines(text)) for _, text in sections if text)
            + LINE_POINTS * footer
        )

    def _further_lines(self, row: int) -> int:
        lines = [
            len(wrapped(str(column.cells[row].content), width - 10))
            for column, width in zip(self.table.words, self.fit.word_widths, strict=True)
            if width
        ]
        return max(lines, default=1) - 1

    def _section_lines(self, text: str) -> list[str]:
        return wrapped(text, 0.9 * self.points)

    def _heading(self, band: Band) -> Iterator[str]:
        start = len(self.table.words)
        if any(one.column.shared for one in band):
            cells, rules = [""] * start, []
            for text, columns in shared_headings(band):
                stack = _stack(shared_lines(text, columns), "c")
                cells.append(rf"\multicolumn{{{len(columns)}}}{{c}}{{{stack}}}")
                if text:
                    rules.append(rf"\cmidrule(l){{{start + 1}-{start + len(columns)}}}")
                start += len(columns)
            yield " & ".join(cells) + r" \\"
            yield "".join(rules)
        names = [escape_latex(one.heading) for one in self.table.words]
        yield " & ".join([*names, *(_stack(heading_lines(one), "r") for one in band)]) + r" \\"

    def _body(self, lines: Sequence[_Line], letters: Mapping[str, str], span: int) -> Iterator[str]:
        for section, run in groupby(lines, lambda line: self.table.sections[line.row]):
            own = list(run)
            if own[0] != lines[0]:
                yield r"\addlinespace[2pt]"
            for text in self._section_lines(section) if section else ():
                yield rf"\multicolumn{{{span}}}{{@{{}}l}}{{\emph{{{escape_latex(text)}}}}} \\"
            for line in own:
                words = [
                    _text(cell, letters, wraps=bool(width))
                    for cell, width in zip(self._words(line), self.fit.word_widths, strict=True)
                ]
                numbers = [one.latex(line.row, letters) for one in self.fit.bands[line.band]]
                yield " & ".join([*words, *numbers]) + r" \\"

    def _footer(
        self, page: Sequence[_Line], letters: Mapping[str, str], *, first: bool
    ) -> Iterator[str]:
        cells = [cell.content for line in page for cell in self._cells(line)]
        for text, letter in letters.items():
            yield superscript([letter]) + _sentence(text)
        if any(isinstance(cell, Number) and cell.lacks_interval for cell in cells):
            yield superscript([NO_INTERVAL]) + "No interval."
        if letters:
            yield r"\par"
        for text in self.table.footnotes:
            if any(self._concerns(text, band) for band in {line.band for line in page}):
                yield _sentence(text)
        if self._has_intervals(page):
            yield r"Small digits give the 95\% interval."
        if first:
            yield from (escape_latex(note) for note in self.notes if note != INTERVAL_NOTE)


def _marks() -> Iterator[str]:
    """a to z, and then aa."""
    words = chain.from_iterable(product(ascii_lowercase, repeat=length) for length in count(1))
    return map("".join, words)


def _sentence(text: str) -> str:
    return f"{escape_latex(capitalised(text))}."


def _stack(lines: Sequence[str], side: str) -> str:
    texts = list(map(escape_latex, lines))
    if len(texts) == 1:
        return texts[0]
    rows = r"\\".join(texts)
    stack = rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{rows}\end{{tabular}}"
    return rf"{{\def\arraystretch{{1}}{stack}}}"


def _text(cell: Cell, letters: Mapping[str, str], *, wraps: bool) -> str:
    text = escape_latex(str(cell.content)) + superscript([letters[one] for one in cell.footnotes])
    return rf"\rightskip=0pt plus 1fil\hangindent=1em {text}" if wraps else text
