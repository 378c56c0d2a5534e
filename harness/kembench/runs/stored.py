"""What all stored records have in common, and how their parameters are spelt."""

from collections.abc import Mapping
from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field

BUILD = "build"
"""The parameter that names the build of a figure, in a run that compares builds."""

Item = TypeVar("Item")
# Validation stops at the first bad item, as a list of millions of problems would fill the memory.
ListOf = Annotated[list[Item], Field(fail_fast=True)]
ByName = Annotated[dict[str, Item], Field(fail_fast=True)]
Sparse = Annotated[Item | None, Field(exclude_if=lambda value: value is None)]
"""Not written when it is None. For the newer keys of records of which a run has thousands."""


class Stored(BaseModel):
    """Later releases only add optional keys to a format, so unknown keys are passed over."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


def format_parameters(parameters: Mapping[str, int | str], build: str | None = None) -> str:
    """The spelling of the `parameters` column."""
    if build:
        parameters = {**parameters, BUILD: build}
    return ";".join(f"{name}={value}" for name, value in sorted(parameters.items()))


def parse_parameters(text: str) -> dict[str, str]:
    """Undoes `format_parameters`, but leaves each value as text."""
    pairs = (pair.partition("=") for pair in text.split(";") if pair)
    return {name: value for name, _, value in pairs}
