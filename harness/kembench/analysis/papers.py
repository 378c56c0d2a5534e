"""The schema of configs/papers/*.toml: claims, published figures, tables and figures."""

import itertools
import math
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, PositiveFloat, ValidationError, model_validator

from kembench.analysis.quantity import Quantity
from kembench.analysis.selector import Declared, Selector
from kembench.analysis.views import MAX_VIEWS, FigureView, Name, TableView, View, refuse_repeats
from kembench.base.documents import read_toml
from kembench.base.locations import data_root
from kembench.base.metrics import COST
from kembench.errors import InputError

MAX_CLAIMS = 200
MAX_CASES = 2000
"""Of one claim: its patterns, times its operations, times its combinations of parameters."""


class Claim(Declared):
    """A statement of a paper. docs/report.md gives the rule that judges each kind."""

    name: Name
    text: str
    source: str
    published: str
    kind: Literal["change", "difference", "value", "equal", "order", "fastest", "slowest"]
    select: Selector
    one_of: list[str] = Field(default_factory=list)
    """The variants among which the fastest or the slowest is said to be."""
    range: list[float] = Field(default=[0.0, 0.0], min_length=2, max_length=2)
    tolerance: float = Field(default=0.0, ge=0)
    """How far the paper's own rounding widens `range` at each end."""
    target: Name | None = None
    """Where to judge it, if not on the paper's target."""
    otherwise: str | None = None
    """What it means if the claim is not reproduced. It then leads the verdict's reason."""

    @property
    def ranks(self) -> bool:
        return self.kind in ("order", "fastest", "slowest")

    @model_validator(mode="after")
    def _cases_are_few(self) -> Self:
        select = self.select
        cases = len(select.variants) * len(select.operations) * max(len(self.one_of), 1)
        cases *= math.prod(len(values) for values in select.parameters.values())
        if cases > MAX_CASES:
            raise ValueError(f"it has {cases:,} cases, and the limit is {MAX_CASES:,}")
        return self

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        compares = self.kind in ("change", "difference")
        if compares and not self.select.has_baseline:
            raise ValueError(f"the kind {self.kind} needs select.against or select.against_build")
        if self.select.has_baseline and not compares:
            raise ValueError("select.against goes with the kinds change and difference only")
        if self.select.share_of:
            raise ValueError("select.share_of is for tables and figures only")
        if (self.kind == "equal" or self.ranks) == ("range" in self.model_fields_set):
            raise ValueError(
                "the kinds change, difference and value need a range; others take none"
            )
        if self.range[0] > self.range[1]:
            raise ValueError("range must be [lowest, highest]")
        if compares and self.range[0] <= 0 <= self.range[1]:
            raise ValueError("range must lie on one side of zero")
        if self.kind in ("difference", "value", "equal") and self.select.is_timed:
            raise ValueError("costs do not carry over between machines; use the kind change")
        names = self.select.variants
        if self.ranks and (len(names) < 2 or any("*" in name for name in names)):
            raise ValueError(f"{self.kind} needs two or more variants, without wildcards")
        if (self.kind in ("fastest", "slowest")) != bool(self.one_of):
            raise ValueError("the kinds fastest and slowest need one_of, and the others take none")
        if self.one_of and not set(self.one_of) < set(names):
            raise ValueError("one_of must name some of select.variants, but not all")
        return self


class Published(Declared):
    """Figures that a paper prints for one operation, by variant."""

    source: str
    operation: str
    parameters: dict[str, int] = Field(default_factory=dict)
    metric: str = COST.name
    unit: str
    values: dict[str, PositiveFloat]


class Counterpart(Declared):
    """A table, figure or section of the paper, and the names of our views that stand for it."""

    item: str
    holds: str
    views: list[Name] = Field(default_factory=list)
    remark: str = ""

    def remark_given(self, files: Sequence[object]) -> str:
        return self.remark if files or not self.views else "not measured in this run"


class PaperView(View):
    """What only a paper's tables and figures may ask for."""

    cost_model: bool = False
    """Sets the encrypt-then-sign paper's model beside each selected decapsulation."""

    @model_validator(mode="after")
    def _models_decapsulation(self) -> Self:
        if self.cost_model and any(
            (one.operations, one.metric, one.share_of) != (["decaps"], COST.name, None)
            for one in self.select
        ):
            raise ValueError("cost_model goes with the cost of decaps only")
        return self


class PaperTable(PaperView, TableView):
    pass


class PaperFigure(PaperView, FigureView):
    pass


class PaperPart(Declared):
    """What a file of configs/papers/ adds to its paper."""

    tables: list[PaperTable] = Field(default_factory=list, max_length=MAX_VIEWS)
    figures: list[PaperFigure] = Field(default_factory=list, max_length=MAX_VIEWS)
    notes: list[str] = Field(default_factory=list)
    claims: list[Claim] = Field(default_factory=list, max_length=MAX_CLAIMS)
    published: list[Published] = Field(default_factory=list)
    counterparts: list[Counterpart] = Field(default_factory=list)

    @model_validator(mode="after")
    def _names_are_unique(self) -> Self:
        for named in (self.tables, self.figures, self.claims):
            refuse_repeats([one.name for one in named])
        if len(self.printed) != sum(len(block.values) for block in self.published):
            raise ValueError("published gives two figures for one variant and operation")
        return self

    @model_validator(mode="after")
    def _equal_claims_have_figures(self) -> Self:
        for claim in (one for one in self.claims if one.kind == "equal"):
            select = claim.select
            for case in itertools.product(select.variants, select.operations, select.settings()):
                if (quantity := Quantity.of(*case, select.metric).in_any_build) not in self.printed:
                    raise ValueError(f"the claim {claim.name} needs a published {quantity}")
        return self

    @cached_property
    def printed(self) -> dict[Quantity, Published]:
        """The block that holds the published figure of each quantity."""
        return {
            Quantity.of(variant, block.operation, block.parameters, block.metric): block
            for block in self.published
            for variant in block.values
        }


class Paper(PaperPart):
    """A file PAPER.toml, with what the files PAPER.PART.toml add to it."""

    name: Name
    title: str
    setup: str
    target: Name

    def block_of(self, quantity: Quantity) -> Published | None:
        return self.printed.get(quantity.unsampled.in_any_build)


def load_papers(folder: Path | None = None) -> list[Paper]:
    folder = folder or data_root() / "configs" / "papers"
    files: dict[str, list[Path]] = {}
    for path in sorted(folder.glob("*.toml")):
        files.setdefault(path.name.partition(".")[0], []).append(path)
    return [read_paper(folder / f"{stem}.toml", paths) for stem, paths in files.items()]


def read_paper(main: Path, paths: Sequence[Path]) -> Paper:
    whole = dict(read_toml(main, Paper))
    for part in (read_toml(path, PaperPart) for path in paths if path != main):
        whole |= {key: [*whole[key], *getattr(part, key)] for key in PaperPart.model_fields}
    try:
        return Paper.model_validate({key: whole[key] for key in Paper.model_fields})
    except ValidationError as error:
        raise InputError(f"{main} and its parts: {error.errors()[0]['msg']}") from error
