"""Wycheproof's files for ML-KEM, testvectors_v1/mlkem_*.json."""

from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import Field

from kembench.checks.answers.json_vectors import Hex, JsonRecord, Label, validated
from kembench.checks.answers.kem_tests import KemTest, Skipped, VectorStep, ml_kem_test, present


class _WycheproofTest(JsonRecord):
    tc_id: int
    result: Literal["valid", "invalid", "acceptable"]
    seed: Hex | None = None
    m: Hex | None = None
    ek: Hex | None = None
    dk: Hex | None = None
    c: Hex | None = None
    k: Hex | None = Field(None, alias="K")


class _WycheproofGroup(JsonRecord):
    type: Label
    parameter_set: Label
    tests: list[_WycheproofTest] = Field(fail_fast=True)


class _File(JsonRecord):
    test_groups: list[_WycheproofGroup] = Field(fail_fast=True)


def wycheproof_tests(path: Path, document: object) -> list[KemTest | Skipped]:
    groups = validated(path, _File, document).test_groups
    return [_convert(path, group, test) for group in groups for test in group.tests]


def _convert(path: Path, group: _WycheproofGroup, test: _WycheproofTest) -> KemTest | Skipped:
    if test.result == "acceptable":
        return Skipped(group.parameter_set, "that may pass or be refused")
    name, valid = f"{path.name}, test {test.tc_id}", test.result == "valid"
    need = partial(test.need, name)

    def answers(**fields: str) -> dict[str, bytes]:
        return {ours: need(theirs) for ours, theirs in fields.items()} if valid else {}

    match group.type:
        case "MLKEMKeyGen":
            steps = [VectorStep("keygen", {}, answers(pk="ek", sk="dk"), need("seed"))]
        case "MLKEMEncapsTest":
            steps = [VectorStep("encaps", {"pk": need("ek")}, answers(ct="c", ss="k"), need("m"))]
        case "MLKEMTest":
            steps = [
                VectorStep("keygen", {}, present(pk=test.ek) if valid else {}, need("seed")),
                VectorStep("decaps", {"ct": need("c")}, answers(ss="k")),
            ]
        case "MLKEMDecapsValidationTest":  # Its first files had no K.
            steps = [VectorStep("decaps", {"sk": need("dk"), "ct": need("c")}, present(ss=test.k))]
        case _:
            return Skipped(group.parameter_set, f"of the type {group.type}")
    return ml_kem_test(name, group.parameter_set, *steps, valid=valid)
