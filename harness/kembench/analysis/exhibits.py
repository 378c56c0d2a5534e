"""Gathers the points of each table and figure: those of the papers, and those of any run."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from kembench.analysis.ets_model.modelled import Modelled, modelled
from kembench.analysis.notes import unit_note
from kembench.analysis.numbers import Number
from kembench.analysis.papers import Paper, PaperView
from kembench.analysis.point import Point
from kembench.analysis.quantity import Quantity
from kembench.analysis.selector import Selector
from kembench.analysis.target_results import TargetResults, by_target
from kembench.analysis.views import FigureView, TableView, View
from kembench.base.metrics import COST, metric_named
from kembench.base.patterns import Pattern

MAX_PANELS = 4
MAX_FIGURE_ROWS = 48
MAX_SETTINGS_PER_ROW = 3

ViewType = TypeVar("ViewType", bound=View, covariant=True)


@dataclass(frozen=True)
class Exhibit(Generic[ViewType]):
    """A view with its points on `target`, or on all if that is empty. `name` begins its files."""

    name: str
    view: ViewType
    target: str
    points: tuple[Point, ...]
    paper: Paper | None = None
    models: tuple[Modelled, ...] = ()
    """One for each point, if the view has the cost model."""

    @property
    def title(self) -> str:
        return f"{self.view.title} ({self.target})" if self.target else self.view.title

    @property
    def unit_notes(self) -> list[str]:
        """One for each unit of an emulator in which a cost of ours goes with another unit."""
        units = dict.fromkeys(
            point.emulated_unit
            for point in self.points
            if point.emulated_unit and (self.models or self._is_published_in_another_unit(point))
        )
        return list(map(unit_note, units))

    def _is_published_in_another_unit(self, point: Point) -> bool:
        published = self.published(point.quantity)
        return published is not None and published[1] != point.emulated_unit

    def comparison(self, point: Point) -> Number | None:
        return self._as_compared(point.ratio) if point.ratio else None

    def published(self, quantity: Quantity | None) -> tuple[Number, str] | None:
        """The paper's figure and its unit."""
        if quantity is None or self.paper is None or not (block := self.paper.block_of(quantity)):
            return None
        return Number(block.values[quantity.variant], exact=True), block.unit

    def published_comparison(self, point: Point) -> Number | None:
        if point.baseline and point.baseline.build != point.quantity.build:
            return None
        above, below = self.published(point.quantity), self.published(point.baseline)
        if above is None or below is None or above[1] != below[1]:
            return None
        return self._as_compared(Number(above[0].value / below[0].value, exact=True))

    def _as_compared(self, ratio: Number) -> Number:
        return ratio.as_change() if self.view.compare == "change" else ratio


def view_exhibits(
    prefix: str,
    views: Sequence[ViewType],
    targets: Sequence[TargetResults],
    paper: Paper | None = None,
) -> Iterator[Exhibit[ViewType]]:
    """One for each view and target that has a figure to show."""
    for view in views:
        wanted = [one for one in targets if one.target in (view.targets or [one.target])]
        for target, group in ({"": wanted} if view.together else by_target(wanted)).items():
            points = [point for part in view.select for one in group for point in one.select(part)]
            points = _preferred(points, view)
            if any(point.value for point in points):
                shown, places = _side_by_side(points), {(one.run, one.target): one for one in group}
                models = tuple(
                    modelled(paper, places[one.run, one.target], one)
                    for one in shown
                    if paper and isinstance(view, PaperView) and view.cost_model
                )
                name = file_stem(prefix, view.name, target)
                yield Exhibit(name, view, target, shown, paper, models)


def _preferred(points: list[Point], view: View) -> list[Point]:
    patterns = list(map(Pattern.parse, view.prefer))
    preferred = [
        point for point in points if any(one.matches(point.quantity.variant) for one in patterns)
    ]
    return preferred if any(point.value for point in preferred) else points


def run_tables(targets: Sequence[TargetResults]) -> Iterator[Exhibit[TableView]]:
    """Everything in the runs, by target, kind of variant and metric."""
    for target, kind, selector, points in _families(targets):
        title = _title(kind, selector.metric)
        view = TableView(name="all", title=title, select=[selector], layout="columns")
        yield Exhibit(file_stem("all", kind, selector.metric, target), view, target, points)


def run_figures(targets: Sequence[TargetResults]) -> Iterator[Exhibit[FigureView]]:
    """Every cost in the runs, on as many figures as it takes to keep them readable."""
    for target, kind, selector, points in _families(targets):
        if selector.metric != COST.name:
            continue
        view = FigureView(name="all", title=_title(kind, COST.name), select=[selector])
        pages: dict[tuple[int, int], list[Point]] = defaultdict(list)
        settings = {point.quantity.setting for point in points} - {""}
        rows: dict[tuple[str, str], int] = {}
        for point in points:
            setting = point.quantity.setting if len(settings) > MAX_SETTINGS_PER_ROW else ""
            down = rows.setdefault((point.quantity.variant, setting), len(rows)) // MAX_FIGURE_ROWS
            across = selector.operations.index(point.quantity.operation) // MAX_PANELS
            pages[down, across].append(point)
        for number, page in enumerate(pages.values(), 1):
            name = file_stem("all", kind, COST.name, target, str(number) if len(pages) > 1 else "")
            yield Exhibit(name, view, target, tuple(page))


def _families(
    targets: Sequence[TargetResults],
) -> Iterator[tuple[str, str, Selector, tuple[Point, ...]]]:
    for target, group in by_target(targets).items():
        families: dict[tuple[str, str], list[Point]] = defaultdict(list)
        for results in group:
            for quantity in results.quantities:
                record = results.record.variants.get(quantity.variant)
                kind = record.kind if record else "other"
                if not metric_named(quantity.metric).per:  # Such a metric only divides a cost.
                    families[kind, quantity.metric].append(results.as_planned(quantity))
        for (kind, metric), points in families.items():
            selector = Selector.model_construct(  # Its names are the run's, of any length.
                variants=list(dict.fromkeys(point.quantity.variant for point in points)),
                operations=list(dict.fromkeys(point.quantity.operation for point in points)),
                metric=metric,
            )
            yield target, kind, selector, _side_by_side(points)


def _title(kind: str, metric: str) -> str:
    what = metric_named(metric).title
    return f"{what} of every {kind.upper() if kind in ('kem', 'mac') else kind} variant"


def _side_by_side(points: Sequence[Point]) -> tuple[Point, ...]:
    """Puts the runs' figures for one quantity next to each other."""
    groups = defaultdict(list)
    for point in dict.fromkeys(points):
        groups[point.quantity].append(point)
    return tuple(point for group in groups.values() for point in group)


def file_stem(*parts: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", "-".join(filter(None, parts)).lower())
