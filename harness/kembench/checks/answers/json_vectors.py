"""What the JSON files of Wycheproof and ACVP have in common."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, ValidationError
from pydantic.alias_generators import to_camel

from kembench.base.documents import Model, describe_problems, read_text
from kembench.errors import InputError

MAX_JSON_BYTES = 8 << 20


def _from_hex(text: object) -> bytes:
    try:
        return bytes.fromhex(text)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise ValueError("expected a string of hex digits, two for each byte") from None


Hex = Annotated[bytes, BeforeValidator(_from_hex)]
Label = Annotated[str, StringConstraints(pattern=r"^[ -~]{1,64}$")]
"""It is printed as it is."""


class JsonRecord(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, defer_build=True)

    def need(self, test: str, name: str) -> bytes:
        value: bytes | None = getattr(self, name)
        if value is None:
            raise InputError(f"{test} has no {type(self).model_fields[name].alias}")
        return value


def read_json(path: Path) -> dict[str, Any]:
    """The object that holds the test groups."""
    try:
        document = json.loads(read_text(path, MAX_JSON_BYTES), object_pairs_hook=_without_repeats)
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply") from error
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}") from error
    # An ACVP server sends a list of its version and the vector set.
    parts = document if isinstance(document, list) else [document]
    sets = [part for part in parts if isinstance(part, dict) and "testGroups" in part]
    if len(sets) != 1:
        raise InputError(f"{path} must hold one object with testGroups, as Wycheproof's and ACVP's")
    if (algorithm := sets[0].get("algorithm", "ML-KEM")) != "ML-KEM":
        raise InputError(f"{path} has vectors for {algorithm!r:.40}, and only ML-KEM's are read")
    return sets[0]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Else the first of two values would go unchecked."""
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f"the key {key!r:.40} is given twice")
        members[key] = value
    return members


def validated(path: Path, model: type[Model], document: object) -> Model:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        raise InputError(describe_problems(path, model, error)) from error
