"""Makes every file of a report from the run folders alone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from pydantic import ValidationError

from kembench.analysis.labels import run_labels
from kembench.analysis.papers import load_papers
from kembench.analysis.source import LabelledRun, Source
from kembench.analysis.verdicts import Verdict, claims_csv, judge_claims
from kembench.analysis.views import OwnViews
from kembench.base.documents import describe_problems
from kembench.base.progress import notice
from kembench.errors import InputError
from kembench.report.destination import refuse_foreign, replace_report
from kembench.report.figures.chart import chart_csv
from kembench.report.figures.pool import draw_all
from kembench.report.html.page import render_page
from kembench.report.latex.floats import figure_float, table_float
from kembench.report.latex.macros import numbers_tex
from kembench.report.latex.text import escape_latex
from kembench.report.sections import Section, everything_section, overview_section, view_section
from kembench.report.set_up import describe_set_up
from kembench.report.styles import DEFAULT_STYLE, STYLES, Style
from kembench.report.table import Table
from kembench.report.table_formats import as_csv, as_markdown
from kembench.runs.folder import RunFolder
from kembench.stats.summary import Results, Row, csv_text, summary_csv

MAX_PAPER_FIGURES = 12
"""With more, the results get tables only: figures take most of a report's time."""


@dataclass(frozen=True)
class ReportOutcome:
    """The page to open, every claim on every target, and the user's own tables."""

    index: Path
    verdicts: tuple[Verdict, ...]
    own_tables: Sequence[Table]


def write_report(
    folders: Sequence[RunFolder],
    out: Path,
    style: str = DEFAULT_STYLE,
    views: OwnViews | None = None,
) -> ReportOutcome:
    """Report the runs side by side in `out`. Their samples are never pooled.

    `views` takes the place of those that the runs hold.
    """
    runs = _read_runs(folders)
    refuse_foreign(out, folders)
    papers = load_papers()
    sources = [Source(run, target) for run in runs for target in run.targets]
    verdicts = judge_claims(papers, runs)
    own = view_section("own", views or _stored_views(folders, runs), sources)
    for title in own.absent:
        notice(f"nothing that was measured fits {title!r}; check its selectors and axes")
    overview = overview_section(sources)
    sections = [view_section(paper.name, paper, sources) for paper in papers]
    small = sum(len(section.charts) for section in sections) <= MAX_PAPER_FIGURES
    everything = everything_section(sources, with_figures=small)

    records = [(run.label, run.results.run) for run in runs]
    files: dict[str, str | bytes] = {
        "summary.csv": _summary(runs),
        "claims.csv": claims_csv(verdicts),
        "counterparts.csv": _counterparts(sections),
        "numbers.tex": numbers_tex(records, sources, verdicts),
        "setup.tex": "\n".join(f"{escape_latex(describe_set_up(run))}\n" for _, run in records),
    }
    files |= _exhibit_files([own, overview, *sections, everything], STYLES[style])
    files["index.html"] = render_page(runs, verdicts, own, overview, sections, everything)
    replace_report(out, files)
    return ReportOutcome(out / "index.html", tuple(verdicts), own.tables)


def _read_runs(folders: Sequence[RunFolder]) -> list[LabelledRun]:
    return [
        LabelledRun(label if len(folders) > 1 else "", Results.read(folder))
        for label, folder in zip(run_labels(folders), folders, strict=True)
    ]


def _stored_views(folders: Sequence[RunFolder], runs: Sequence[LabelledRun]) -> OwnViews:
    """Those of the first run that has any."""
    for folder, run in zip(folders, runs, strict=True):
        if stored := run.results.run.views:
            try:
                return OwnViews.model_validate(stored)
            except ValidationError as error:
                raise InputError(describe_problems(folder.record, OwnViews, error)) from error
    return OwnViews()


def _summary(runs: Sequence[LabelledRun]) -> str:
    if len(runs) == 1:
        return summary_csv(runs[0].results.rows)
    return csv_text(
        [*(field.name for field in fields(Row)), "run"],
        ((*astuple(row), run.label) for run in runs for row in run.results.rows),
    )


def _counterparts(sections: Sequence[Section]) -> str:
    return csv_text(
        ("paper", "item", "holds", "files", "remark"),
        (
            (paper.name, one.item, one.holds, " ".join(files), one.remark_given(files))
            for section in sections
            if (paper := section.paper)
            for one in paper.counterparts
            for files in [section.files_of(one.views)]
        ),
    )


def _exhibit_files(sections: Sequence[Section], style: Style) -> dict[str, str | bytes]:
    names = Counter(f"tables/{table.name}" for one in sections for table in one.tables)
    names.update(f"figures/{chart.name}" for one in sections for chart in one.charts)
    if repeated := [name for name, count in names.items() if count > 1]:
        raise InputError(f"two views would both be written as {repeated[0]}; rename one")
    files: dict[str, str | bytes] = {}
    for table in (table for one in sections if not one.on_page_only for table in one.tables):
        texts = {"md": as_markdown(table), "csv": as_csv(table), "tex": table_float(table, style)}
        files |= {f"tables/{table.name}.{suffix}": text for suffix, text in texts.items()}
    charts = [chart for section in sections for chart in section.charts]
    for chart, (drawn, spans_page) in zip(charts, draw_all(charts, style), strict=True):
        files[f"figures/{chart.name}.csv"] = chart_csv(chart)
        files[f"figures/{chart.name}.tex"] = figure_float(chart, spans_page)
        files |= {f"figures/{chart.name}.{suffix}": data for suffix, data in drawn.items()}
    return files
