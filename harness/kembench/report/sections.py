"""The parts of a report: a user's own views, the overview, each paper, and everything."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from kembench.analysis.exhibits import Exhibit, run_figures, run_tables, view_exhibits
from kembench.analysis.papers import Paper
from kembench.analysis.selector import Selector
from kembench.analysis.source import Source
from kembench.analysis.views import FigureView, TableView, Views
from kembench.base.documents import read_toml
from kembench.base.locations import data_root
from kembench.report.breakdown import breakdown_tables
from kembench.report.figures.chart import Chart, exhibit_chart
from kembench.report.table import Table, exhibit_table
from kembench.runs.supercop_names import IMPORTED, OPERATIONS, primitive_name

MAX_ROWS_IN_FILES = 4000
"""With more results, summary.csv is their one file."""


@dataclass(frozen=True)
class Section:
    tables: Sequence[Table]
    charts: Sequence[Chart]
    absent: Sequence[str] = ()
    """The titles of the views for which the runs have nothing."""
    paper: Paper | None = None
    on_page_only: bool = False
    """Its tables get no files."""

    def files_of(self, views: Sequence[str]) -> list[str]:
        """Where those of the paper's views are shown, without a suffix."""
        return [
            *(f"tables/{one.name}" for one in self.tables if one.view in views),
            *(f"figures/{one.name}" for one in self.charts if one.view.name in views),
        ]


def view_section(prefix: str, views: Views, sources: Sequence[Source]) -> Section:
    paper = views if isinstance(views, Paper) else None
    tabled = list(view_exhibits(prefix, views.tables, sources, paper))
    charts = _charts(view_exhibits(prefix, views.figures, sources, paper))
    shown = [exhibit.view for exhibit in tabled] + [chart.view for chart in charts]
    absent = [view.title for view in (*views.tables, *views.figures) if view not in shown]
    return Section(list(map(exhibit_table, tabled)), charts, absent, paper)


def overview_section(sources: Sequence[Source]) -> Section:
    """What no paper has."""
    views = read_toml(data_root() / "configs" / "views" / "overview.toml", Views)
    tables = [*_beside_supercop(sources), *views.tables]
    section = view_section("overview", views.model_copy(update={"tables": tables}), sources)
    return replace(section, tables=[*section.tables, *breakdown_tables(sources)])


def everything_section(sources: Sequence[Source], *, with_figures: bool) -> Section:
    tables = list(map(exhibit_table, run_tables(sources)))
    large = sum(len(table.columns[0].cells) for table in tables) > MAX_ROWS_IN_FILES
    return Section(
        tables, _charts(run_figures(sources)) if with_figures else [], on_page_only=large
    )


def _beside_supercop(sources: Sequence[Source]) -> list[TableView]:
    """The primitives that both an imported run and one of ours have."""
    named: dict[str, list[str]] = {}
    for name in dict.fromkeys(one.variant for source in sources for one in source.subjects):
        named.setdefault(primitive_name(name), []).append(name)
    select = [
        Selector(variants=names, operations=list(OPERATIONS.values()))
        for names in named.values()
        if len({name.startswith(IMPORTED) for name in names}) == 2
    ]
    if not select:
        return []
    note = "Matched by name alone. The machines, counters and code differ, so no ratio is formed."
    title = "SUPERCOP's figures beside ours"
    return [TableView(name="supercop", title=title, select=select, together=True, note=note)]


def _charts(exhibits: Iterable[Exhibit[FigureView]]) -> list[Chart]:
    return [chart for chart in map(exhibit_chart, exhibits) if chart]
