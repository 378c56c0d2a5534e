"""The one way in which claims, tables and figures name figures of a run."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from kembench.analysis.quantity import Quantity
from kembench.base.metrics import COST, metric_named
from kembench.base.patterns import MAX_PATTERN_LENGTH

MAX_OPERATIONS = 100
MAX_PARAMETER_VALUES = 1000

PatternText = Annotated[str, Field(max_length=MAX_PATTERN_LENGTH)]
ParameterValues = Annotated[list[int], Field(min_length=1, max_length=MAX_PARAMETER_VALUES)]


class Declared(BaseModel):
    """Part of a TOML file, in which an unknown key is a mistake."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)


class Selector(Declared):
    """Variants by pattern, with the operations, parameter values and metric to take of them."""

    variants: list[PatternText] = Field(min_length=1)
    operations: list[str] = Field(min_length=1, max_length=MAX_OPERATIONS)
    parameters: dict[str, ParameterValues] = {}
    metric: str = COST.name
    against: PatternText | None = None
    """The variant to compare with. A part that is `*` is taken from the selected variant."""
    share_of: str | None = None
    """The operation to compare with: the baseline's, or else the variant's own."""

    @property
    def is_timed(self) -> bool:
        return metric_named(self.metric).is_timed

    def admits(self, quantity: Quantity) -> bool:
        """Whether the parameters fit. A variant ignores a parameter that it does not have.

        A group's other method is not a paper's, so it is selected only by name.
        """
        published_method = {quantity.scaling.method: [0]} if quantity.scaling else {}
        allowed = published_method | self.parameters
        return all(
            value in allowed.get(name, [value]) for name, value in quantity.with_method.parameters
        )

    def settings(self) -> Iterator[dict[str, int]]:
        """Every combination of the listed parameter values."""
        for values in itertools.product(*self.parameters.values()):
            yield dict(zip(self.parameters, values, strict=True))

    def narrowed(self, pattern: str, operation: str, setting: Mapping[str, int]) -> "Selector":
        parameters = {name: [value] for name, value in setting.items()}
        return self.model_copy(
            update={"variants": [pattern], "operations": [operation], "parameters": parameters}
        )
