"""Makes every file of a report from the run folders alone."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from kembench.analysis.bibliography import bibliography, unknown_citations
from kembench.analysis.charts import Chart
from kembench.analysis.claim_slips import slips_in
from kembench.analysis.labelled_runs import read_runs, stored_views
from kembench.analysis.own_papers import (
    by_name,
    has_own_code,
    of_interest,
    stored_papers,
    with_shipped,
)
from kembench.analysis.papers import Paper
from kembench.analysis.sections import (
    SectionContents,
    everything_charts,
    everything_section,
    overview_section,
    own_section,
    view_section,
)
from kembench.analysis.target_results import TargetResults
from kembench.analysis.verdicts import Verdict, judge_claims
from kembench.analysis.views import Views
from kembench.base.progress import notice
from kembench.errors import InputError
from kembench.report.builds import build_tables
from kembench.report.citations import with_citations
from kembench.report.csv_files import claims_csv, counterparts_csv, coverage_csv, runs_summary_csv
from kembench.report.destination import refuse_foreign, replace_report
from kembench.report.figures.chart_csv import chart_csv
from kembench.report.figures.pool import Drawn, drawing
from kembench.report.html.page import render_page
from kembench.report.latex.floats import figure_float
from kembench.report.latex.macros import numbers_tex, refuse_equal_macros
from kembench.report.latex.tables import table_float
from kembench.report.latex.text import escape_latex
from kembench.report.sections import ReportSection, rendered
from kembench.report.set_up import describe_set_up
from kembench.report.styles import DEFAULT_STYLE, STYLES, Style
from kembench.report.table import Table
from kembench.report.table_formats import as_csv, as_markdown
from kembench.runs.folder import RunFolder

MAX_NOTICES = 10
MAX_ROWS_IN_FILES = 4000
"""With more results, summary.csv is their one file."""


@dataclass(frozen=True)
class WrittenReport:
    """The page to open, every claim on every target, and the user's own tables, of papers too."""

    index: Path
    verdicts: tuple[Verdict, ...]
    own_tables: Sequence[Table]
    build_tables: Sequence[Table]
    own_papers: Sequence[str]


def write_report(
    folders: Sequence[RunFolder],
    out: Path,
    style: str = DEFAULT_STYLE,
    views: Views | None = None,
    given_papers: Sequence[Paper] = (),
) -> WrittenReport:
    """Report the runs side by side in `out`. Their samples are never pooled.

    `views` takes the place of those that the runs hold, and `given_papers` join theirs.
    """
    runs = read_runs(folders)
    refuse_foreign(out, folders)
    stored = (
        paper
        for folder, run in zip(folders, runs, strict=True)
        for paper in stored_papers(folder.record, run.results.run)
    )
    own_papers = by_name([*stored, *given_papers])
    papers = with_shipped(own_papers)
    refuse_equal_macros(papers)
    references = bibliography(papers)
    for paper in own_papers:
        for slip in islice(unknown_citations(paper, references), MAX_NOTICES):
            notice(f"the paper {paper.name}: {slip}")
    targets = [TargetResults(run, target) for run in runs for target in run.targets]
    own_contents = own_section(views or stored_views(folders, runs), targets)
    for title in own_contents.absent:
        notice(f"nothing that was measured fits {title!r}; check its selectors and axes")
    overview_contents = overview_section(targets)
    of_papers = [view_section(paper.name, paper, targets) for paper in papers]
    other_charts = everything_charts(targets, of_papers)
    charts = [one for part in (own_contents, overview_contents, *of_papers) for one in part.charts]
    charts += other_charts
    _refuse_repeated(f"figures/{chart.name}" for chart in charts)

    samples = sum(tally.samples for run in runs for tally in run.results.pool.tallies.values())
    with drawing(charts, STYLES[style], samples) as figures:
        verdicts = all_verdicts = judge_claims(papers, runs)
        own, overview, *sections = map(rendered, (own_contents, overview_contents, *of_papers))
        builds = ReportSection(SectionContents([], []), build_tables(runs))
        if own_papers or any(has_own_code(run.results.run) for run in runs):
            verdicts = of_interest(all_verdicts, own_papers)
            for slip in slips_in(own_papers, verdicts, runs)[:MAX_NOTICES]:
                notice(slip)
            listed = {paper.name for paper in own_papers} | {one.paper for one in verdicts}
            sections = [
                section
                for paper, section in zip(papers, sections, strict=True)
                if paper.name in listed or section.tables or section.contents.charts
            ]
        all_results = everything_section(targets, other_charts)
        rows = sum(len(table.points) for table in all_results.tables)
        everything = rendered(all_results, on_page_only=rows > MAX_ROWS_IN_FILES)

        set_ups = (f"{escape_latex(describe_set_up(run.results))}\n" for run in runs)
        files: dict[str, str | bytes] = {
            "summary.csv": runs_summary_csv(runs),
            "claims.csv": claims_csv(verdicts),
            "counterparts.csv": counterparts_csv(sections),
            "coverage.csv": coverage_csv(runs),
            "numbers.tex": numbers_tex(runs, targets, all_verdicts),
            "setup.tex": "\n".join(set_ups),
        }
        files |= _table_files([own, builds, overview, *sections, everything], STYLES[style])
        files |= _figure_files(charts, figures)
    own_names = [paper.name for paper in own_papers]
    files["index.html"] = render_page(
        runs, verdicts, own, builds, overview, sections, everything, files, own_names
    )
    replace_report(out, with_citations(files, references))
    own_sections = [own, *(one for one in sections if one.contents.paper in own_papers)]
    own_tables = [table for section in own_sections for table in section.asked_for]
    return WrittenReport(out / "index.html", tuple(verdicts), own_tables, builds.tables, own_names)


def _refuse_repeated(names: Iterable[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"two views would both be written as {repeated[0]}; rename one")


def _table_files(sections: Sequence[ReportSection], style: Style) -> dict[str, str | bytes]:
    _refuse_repeated(f"tables/{table.name}" for one in sections for table in one.tables)
    files: dict[str, str | bytes] = {}
    for table in (table for one in sections if not one.on_page_only for table in one.tables):
        texts = {"md": as_markdown(table), "csv": as_csv(table), "tex": table_float(table, style)}
        files |= {f"tables/{table.name}.{suffix}": text for suffix, text in texts.items()}
    return files


def _figure_files(charts: Sequence[Chart], figures: Iterable[Drawn]) -> dict[str, str | bytes]:
    files: dict[str, str | bytes] = {}
    for chart, (drawn, spans_page) in zip(charts, figures, strict=True):
        files[f"figures/{chart.name}.csv"] = chart_csv(chart)
        files[f"figures/{chart.name}.tex"] = figure_float(chart, spans_page)
        files |= {f"figures/{chart.name}.{suffix}": data for suffix, data in drawn.items()}
    return files
