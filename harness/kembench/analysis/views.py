"""The schema of tables and figures, which a paper's file extends. See docs/views.md."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from kembench.analysis.selector import Declared, PatternText, Selector
from kembench.base.patterns import MAX_PATTERNS, Pattern

MAX_VIEWS = 100
MAX_GROUPS = 12
MAX_GROUP_PATTERNS = 100

Name = Annotated[str, Field(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$", max_length=80)]


class View(Declared):
    """What tables and figures have in common."""

    name: Name
    title: str
    select: list[Selector] = Field(min_length=1)
    compare: Literal["ratio", "change"] = "ratio"
    note: str | None = None
    targets: list[str] | None = None
    together: bool = False
    """All targets in one table or figure, and not in one each."""
    prefer: list[PatternText] = Field(default_factory=list, max_length=MAX_GROUP_PATTERNS)
    """If any of these variants has a figure, the view shows no others."""


class TableView(View):
    """A row per figure, or a row per variant with its operations as columns."""

    mean: bool = False
    """It suits an operation that retries, whose costs are skewed."""
    layout: Literal["rows", "columns"] | None = None
    """Where the operations go. By default they are columns in a report of the user's own code."""
    sweep: str | None = None
    """A parameter with a column per value."""
    scale: Literal["ones", "thousands", "millions", "billions"] | None = None
    """The multiplier of all costs. By default each column has one that suits it."""
    intervals: Literal["wide", "all"] | None = None
    """The figures whose interval is shown. By default those are the wide ones."""

    @model_validator(mode="after")
    def _keys_fit_the_layout(self) -> Self:
        if self.layout == "rows" and self._keys_of_columns:
            raise ValueError(f'{self._keys_of_columns[0]} needs layout = "columns"')
        return self

    @property
    def _keys_of_columns(self) -> list[str]:
        return [key for key in ("sweep", "scale", "intervals") if getattr(self, key) is not None]

    @property
    def has_columns(self) -> bool:
        return self.layout == "columns" or bool(self._keys_of_columns)


class VariantGroup(Declared):
    """Variants that stand together: under a heading among rows, or in a panel of a sweep."""

    title: str
    variants: list[PatternText] = Field(min_length=1, max_length=MAX_GROUP_PATTERNS)
    relative: bool = False
    """Its panel shows the comparison with the baseline, where the figure shows values."""

    def place_of(self, variant: str) -> int | None:
        """That of the first pattern that matches."""
        patterns = enumerate(map(Pattern.parse, self.variants))
        return next((at for at, pattern in patterns if pattern.matches(variant)), None)


class BoundLine(Declared):
    """A line across each panel of comparisons, at this ratio or change in percent."""

    at: float
    label: str


class FigureView(View):
    """One panel per operation, with a row per variant unless `sweep` or `across` is set."""

    show: Literal["value", "comparison"] = "value"
    sweep: str | None = None
    """A parameter for the horizontal axis, with a line per variant."""
    across: Literal["pk", "sk", "ct", "ss"] | None = None
    """A size for the horizontal axis, with a point per variant."""
    named: list[PatternText] = Field(default_factory=list, max_length=MAX_GROUP_PATTERNS)
    """With `across`, the variants whose points are named where there are too many to name all."""
    log_sweep: bool = False
    log_values: bool = False
    dashed: str | None = None
    """A parameter. The lines of a sweep on which it is not zero are dashed."""
    groups: list[VariantGroup] = Field(default_factory=list, max_length=MAX_GROUPS)
    bound: BoundLine | None = None

    @property
    def has_relative_group(self) -> bool:
        return any(group.relative for group in self.groups)

    @model_validator(mode="after")
    def _groups_and_bound_have_a_place(self) -> Self:
        if self.groups and self.across:
            raise ValueError("groups go with rows or with sweep, not with across")
        if (self.has_relative_group or self.bound) and not self.sweep:
            raise ValueError("a relative group and a bound need sweep")
        if self.has_relative_group and not any(one.compares for one in self.select):
            raise ValueError("a relative group needs a selector with against or share_of")
        if self.bound and self.show == "value" and not self.has_relative_group:
            raise ValueError('a bound needs show = "comparison" or a relative group')
        return self

    @model_validator(mode="after")
    def _has_one_axis(self) -> Self:
        if self.sweep and self.across:
            raise ValueError("sweep and across both choose the horizontal axis; give one")
        if self.named and not self.across:
            raise ValueError("named chooses among the points of a figure with across")
        if self.show == "comparison" and not any(
            one.has_baseline or one.share_of for one in self.select
        ):
            raise ValueError('show = "comparison" needs a selector with against or share_of')
        return self


class Views(Declared):
    """A user's, or those of the overview. They have no paper behind them."""

    tables: list[TableView] = Field(default_factory=list, max_length=MAX_VIEWS)
    figures: list[FigureView] = Field(default_factory=list, max_length=MAX_VIEWS)

    @model_validator(mode="after")
    def _view_names_are_unique(self) -> Self:
        for views in (self.tables, self.figures):
            refuse_repeats([view.name for view in views])
        return self

    @model_validator(mode="after")
    def _patterns_are_few(self) -> Self:
        views = (*self.tables, *self.figures)
        if sum(len(one.variants) for view in views for one in view.select) > MAX_PATTERNS:
            raise ValueError(f"the views have more than the limit of {MAX_PATTERNS:,} patterns")
        return self


def refuse_repeats(names: list[str]) -> None:
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"the name {repeated[0]} is used twice")
