"""Holds the variants of a user's own catalog to what the checks can vouch for."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from kembench.catalog.model import Variant
from kembench.catalog.outside import OutsideCode
from kembench.catalog.reading import CatalogMistake

NAME = re.compile(r"[^/*\s]{1,64}/[^/*\s]{1,64}")
SIZES = {
    "kem": {"pk", "sk", "ct", "ss"},
    "signed-kem": {"pk", "sk", "ct", "ss", "sign_pk", "sign_sk"},
    "signature": {"pk", "sk", "signature"},
    "mac": {"key", "tag"},
}
DRIVERS = {
    "kem": "kem-driver",
    "signed-kem": "kem-driver",
    "signature": "signature-driver",
    "mac": "mac-driver",
}
OWN_ANSWERS = ("rsp", "digest")


def as_own(variant: Variant, folder: Path, outside: Mapping[str, OutsideCode]) -> Variant:
    """Raises CatalogMistake."""
    kind, answers = variant.kind.name, variant.answers
    if not NAME.fullmatch(variant.name) or not variant.name.isprintable():
        raise CatalogMistake("name", "expected PRIMITIVE/CONSTRUCTION, without spaces or *")
    if kind not in SIZES:
        raise CatalogMistake("kind", f"expected one of {', '.join(SIZES)}")
    if variant.sizes.keys() != SIZES[kind]:
        raise CatalogMistake("sizes", f"a {kind} has the sizes {', '.join(sorted(SIZES[kind]))}")
    if variant.pieces[-1:] != (DRIVERS[kind],):
        raise CatalogMistake("pieces", f"the last piece of a {kind} must be {DRIVERS[kind]}")
    _check_key_checks(variant)
    for key, value in variant.settings.items():
        if not re.fullmatch(r"\w+=[!-~]*", f"{key}={value}", re.ASCII):
            raise CatalogMistake(f"settings.{key}", "a setting is ASCII, without spaces")
    for key, value in answers.given().items():
        if value and (key not in OWN_ANSWERS or not variant.is_kem):
            raise CatalogMistake(f"answers.{key}", "use `same_as`, or for a KEM `rsp` or `digest`")
    if answers.rsp and not (folder / answers.rsp).is_file():
        raise CatalogMistake("answers.rsp", f"there is no {folder / answers.rsp}")
    used = (outside[key].implementation for key in variant.pieces if key in outside)
    return replace(
        variant,
        is_own=True,
        answers=answers.model_copy(update={"rsp": answers.rsp and str(folder / answers.rsp)}),
        answered=bool(answers.rsp or answers.digest or variant.same_as),
        waived=next((one.waived for one in used if one.waived), None),
    )


def _check_key_checks(variant: Variant) -> None:
    """The piece `ml-kem` alone always checks its keys, and a row must not say otherwise."""
    names = {*variant.settings, *(one.name for one in variant.parameters)}
    heeds = {"ml-kem-unchecked", "etm"} & set(variant.pieces)
    if "key_checks" in names and "ml-kem" in variant.pieces and not heeds:
        raise CatalogMistake("pieces", "for key_checks to act, put ml-kem-unchecked after ml-kem")


def check_model(variant: Variant, model: Variant) -> None:
    """Of the variant that its `same_as` names."""
    if (model.kind, model.sizes) != (variant.kind, variant.sizes):
        raise CatalogMistake("same_as", f"{model.name} is of another kind, or has other sizes")
    if model.same_as or not model.answered:
        raise CatalogMistake("same_as", f"{model.name} has no known answers of its own")
