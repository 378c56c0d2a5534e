"""The one way in which claims, tables and figures name figures of a run."""

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from kembench.runs.model import format_parameters
from kembench.stats.summary import PER_PARTY

COST = "cost"
SIZE = "size"
PER_CHECK = "cost_per_check"
TIMED = (COST, PER_PARTY, PER_CHECK)
SAMPLED = "sampled"
PREPARED = "prepared"


class Declared(BaseModel):
    """Part of a TOML file, in which an unknown key is a mistake."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)


@dataclass(frozen=True)
class Subject:
    """What a figure is about. `encaps+decaps` is the sum of two operations."""

    variant: str
    operation: str
    parameters: tuple[tuple[str, int], ...]
    metric: str

    @classmethod
    def of(
        cls, variant: str, operation: str, parameters: Mapping[str, int], metric: str
    ) -> "Subject":
        return cls(variant, operation, tuple(sorted(parameters.items())), metric)

    @property
    def setting(self) -> str:
        return format_parameters(dict(self.parameters))

    @property
    def parties(self) -> int | None:
        return dict(self.parameters).get("parties")

    @property
    def unsampled(self) -> "Subject":
        """`sampled` says how a figure was taken, and not what it is a figure of."""
        return replace(self, parameters=tuple(one for one in self.parameters if one[0] != SAMPLED))

    @property
    def with_method(self) -> "Subject":
        """With the `prepared=0` that a run leaves out of a group's parameters."""
        parameters = ({PREPARED: 0} if self.parties else {}) | dict(self.parameters)
        return Subject.of(self.variant, self.operation, parameters, self.metric)

    def __str__(self) -> str:
        return " ".join(filter(None, (self.variant, self.operation, self.setting)))


class Selector(Declared):
    """Variants by pattern, with the operations, parameter values and metric to take of them."""

    variants: list[str] = Field(min_length=1)
    operations: list[str] = Field(min_length=1)
    parameters: dict[str, Annotated[list[int], Field(min_length=1)]] = {}
    metric: str = COST
    against: str | None = None
    """The variant to compare with. A part that is `*` is taken from the selected variant."""
    share_of: str | None = None
    """The operation to compare with: the baseline's, or else the variant's own."""

    def admits(self, subject: Subject) -> bool:
        """Whether the parameters fit. A variant ignores a parameter that it does not have.

        `prepared=1` is another method than a paper's, so it is selected only by name.
        """
        allowed = {PREPARED: [0], **self.parameters}
        return all(
            value in allowed.get(name, [value]) for name, value in subject.with_method.parameters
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

    def baseline_of(self, variant: str) -> str | None:
        """None if nothing is compared, or if the variant is itself the baseline."""
        if self.against is None:
            return None
        own = dict(enumerate(variant.split("/")))
        parts = enumerate(self.against.lower().split("/"))
        baseline = "/".join(own.get(at, part) if part == "*" else part for at, part in parts)
        return None if baseline == variant else baseline


def matches(pattern: str, variant: str) -> bool:
    """`*` does not cross `/`, and letter case is ignored."""
    expression = "[^/]*".join(map(re.escape, pattern.split("*")))
    return re.fullmatch(expression, variant, re.IGNORECASE) is not None
