"""The one way in which claims, tables and figures name figures of a run."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, field_validator

from kembench.analysis.quantity import Quantity
from kembench.base.metrics import COST, metric_named
from kembench.base.names import MAX_LABEL_LENGTH
from kembench.base.patterns import MAX_PATTERN_LENGTH
from kembench.runs.stored import BUILD

MAX_OPERATIONS = 100
MAX_PARAMETER_VALUES = 1000

PatternText = Annotated[str, Field(max_length=MAX_PATTERN_LENGTH)]


def _number_or_name(value: Any) -> int | str:
    if isinstance(value, bool) or not isinstance(value, int | str):
        raise ValueError("expected a whole number, or the name of a build")
    return value


ParameterValue = Annotated[int | str, PlainValidator(_number_or_name)]
ParameterValues = Annotated[
    list[ParameterValue], Field(min_length=1, max_length=MAX_PARAMETER_VALUES)
]


class Declared(BaseModel):
    """Part of a TOML file, in which an unknown key is a mistake."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", strict=True, allow_inf_nan=False, defer_build=True
    )


class Selector(Declared):
    """Variants by pattern, with the operations, parameter values and metric to take of them."""

    variants: list[PatternText] = Field(min_length=1)
    operations: list[str] = Field(min_length=1, max_length=MAX_OPERATIONS)
    parameters: dict[str, ParameterValues] = {}
    metric: str = COST.name
    against: PatternText | None = None
    """The variant to compare with. A part that is `*` is taken from the selected variant."""
    against_build: str | None = None
    """The build to compare with: that of `against`, or else of the variant itself."""
    share_of: str | None = None
    """The operation to compare with: the baseline's, or else the variant's own."""
    label: Annotated[str, Field(min_length=1, max_length=MAX_LABEL_LENGTH)] | None = None
    """What tables and figures call the selected variants."""

    @field_validator("label")
    @classmethod
    def _label_is_one_line(cls, label: str | None) -> str | None:
        if label is not None and not (label.strip() and label.isprintable()):
            raise ValueError("expected one line of text")
        return label

    @field_validator("parameters")
    @classmethod
    def _only_builds_have_names(
        cls, parameters: dict[str, list[int | str]]
    ) -> dict[str, list[int | str]]:
        for name, values in parameters.items():
            for value in values:
                if isinstance(value, str) != (name == BUILD):
                    wanted = "names in quotes" if name == BUILD else "whole numbers"
                    raise ValueError(f"{name} takes {wanted}, not {value!r:.60}")
        return parameters

    @property
    def has_baseline(self) -> bool:
        return self.against is not None or self.against_build is not None

    @property
    def compares(self) -> bool:
        """Whether it selects ratios: to another variant, build or operation."""
        return self.has_baseline or self.share_of is not None

    @property
    def is_timed(self) -> bool:
        return metric_named(self.metric).is_timed

    def admits(self, quantity: Quantity) -> bool:
        """Whether the parameters fit. A variant ignores a parameter that it does not have.

        A group's other method is not a paper's, so it is selected only by name.
        """
        if quantity.build and quantity.build not in self.parameters.get(BUILD, [quantity.build]):
            return False
        return self.admits_numbers(quantity)

    def admits_numbers(self, quantity: Quantity) -> bool:
        """As `admits`, in whichever build."""
        published_method: dict[str, list[int | str]] = (
            {quantity.scaling.method: [0]} if quantity.scaling else {}
        )
        allowed = published_method | self.parameters
        return all(
            value in allowed.get(name, [value]) for name, value in quantity.with_method.parameters
        )

    def settings(self) -> Iterator[dict[str, int | str]]:
        """Every combination of the listed parameter values."""
        for values in itertools.product(*self.parameters.values()):
            yield dict(zip(self.parameters, values, strict=True))

    def narrowed(
        self, pattern: str, operation: str, setting: Mapping[str, int | str]
    ) -> "Selector":
        parameters = {name: [value] for name, value in setting.items()}
        return self.model_copy(
            update={"variants": [pattern], "operations": [operation], "parameters": parameters}
        )
