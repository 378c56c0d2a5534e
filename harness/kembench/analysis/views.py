"""The schema of tables and figures, which a paper's file extends. See docs/views.md."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from kembench.analysis.selector import Declared, Selector
from kembench.base.patterns import MAX_PATTERNS

MAX_VIEWS = 100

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


class TableView(View):
    """One row per figure. `mean` suits an operation that retries, whose costs are skewed."""

    mean: bool = False


class FigureView(View):
    """One panel per operation, with a row per variant unless `sweep` or `across` is set."""

    show: Literal["value", "comparison"] = "value"
    sweep: str | None = None
    """A parameter for the horizontal axis, with a line per variant."""
    across: Literal["pk", "sk", "ct", "ss"] | None = None
    """A size for the horizontal axis, with a point per variant."""
    log_sweep: bool = False
    log_values: bool = False
    dashed: str | None = None
    """A parameter. The lines of a sweep on which it is not zero are dashed."""

    @model_validator(mode="after")
    def _has_one_axis(self) -> Self:
        if self.sweep and self.across:
            raise ValueError("sweep and across both choose the horizontal axis; give one")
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
