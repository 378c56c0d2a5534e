"""ACVP's vector sets for ML-KEM: internalProjection.json, or a prompt with its expected results."""

from functools import partial
from pathlib import Path

from pydantic import Field, StrictBool

from kembench.checks.answers.json_vectors import Hex, JsonRecord, Label, read_json, validated
from kembench.checks.answers.kem_tests import (
    ML_KEM_SIZES,
    KemTest,
    Skipped,
    VectorStep,
    ml_kem_test,
)
from kembench.errors import InputError

PROMPT, RESULTS = "prompt", "expectedResults"


class _AcvpTest(JsonRecord):
    tc_id: int
    d: Hex | None = None
    z: Hex | None = None
    m: Hex | None = None
    ek: Hex | None = None
    dk: Hex | None = None
    c: Hex | None = None
    k: Hex | None = None
    test_passed: StrictBool | None = None


class _AcvpGroup(JsonRecord):
    parameter_set: Label | None = None
    function: Label | None = None
    key_format: Label | None = None
    dk: Hex | None = None
    tests: list[_AcvpTest] = Field(fail_fast=True)


class _VectorSet(JsonRecord):
    vs_id: int | None = None
    mode: Label | None = None
    test_groups: list[_AcvpGroup] = Field(fail_fast=True)

    @property
    def tests(self) -> list[_AcvpTest]:
        return [test for group in self.test_groups for test in group.tests]

    @property
    def lacks_questions(self) -> bool:
        return not any(group.parameter_set for group in self.test_groups)

    @property
    def lacks_answers(self) -> bool:
        if self.mode == "keyGen":
            return not any(test.ek or test.dk for test in self.tests)
        return all(test.k is None and test.test_passed is None for test in self.tests)


def acvp_kem_tests(path: Path, document: object) -> list[KemTest | Skipped]:
    given = validated(path, _VectorSet, document)
    if not given.tests:
        return []
    if given.lacks_questions:
        given = _joined(path, _beside(path, RESULTS, PROMPT), given)
    elif given.lacks_answers:
        given = _joined(path, given, _beside(path, PROMPT, RESULTS))
    return [
        _convert(f"{path.name} {given.mode} test {test.tc_id}", given.mode, group, test)
        for group in given.test_groups
        for test in group.tests
    ]


def _beside(path: Path, own: str, other: str) -> _VectorSet:
    partner = path.with_name(path.name.replace(own, other) if own in path.name else f"{other}.json")
    if not partner.is_file():
        raise InputError(
            f"{path} is half of an ACVP vector set: put {partner.name} beside it, "
            "or give internalProjection.json"
        )
    return validated(partner, _VectorSet, read_json(partner))


def _joined(path: Path, prompt: _VectorSet, results: _VectorSet) -> _VectorSet:
    answers = {test.tc_id: test for test in results.tests}
    if (
        prompt.vs_id != results.vs_id
        or results.mode not in (None, prompt.mode)
        or sorted(test.tc_id for test in prompt.tests) != sorted(answers)
        or len(answers) != len(results.tests)
    ):
        raise InputError(f"{path}: the prompt and the expected results are not of the same tests")

    def answered(test: _AcvpTest) -> _AcvpTest:
        return test.model_copy(update={k: v for k, v in answers[test.tc_id] if v is not None})

    groups = [
        group.model_copy(update={"tests": [answered(test) for test in group.tests]})
        for group in prompt.test_groups
    ]
    return prompt.model_copy(update={"test_groups": groups})


def _convert(name: str, mode: str | None, group: _AcvpGroup, test: _AcvpTest) -> KemTest | Skipped:
    if not (parameter_set := group.parameter_set):
        raise InputError(f"{name} has no parameterSet")
    if test.dk is None:
        test = test.model_copy(update={"dk": group.dk})
    need, valid = partial(test.need, name), True
    match function := group.function or mode:
        case "keyGen":
            steps = [
                VectorStep(
                    "keygen", {}, {"pk": need("ek"), "sk": need("dk")}, need("d") + need("z")
                )
            ]
        case "encapsulation":
            sent = {"ct": need("c"), "ss": need("k")}
            steps = [VectorStep("encaps", {"pk": need("ek")}, sent, need("m"))]
        case "decapsulation" if group.key_format == "seed":
            steps = [
                VectorStep("keygen", random=need("d") + need("z")),
                VectorStep("decaps", {"ct": need("c")}, {"ss": need("k")}),
            ]
        case "decapsulation":
            steps = [VectorStep("decaps", {"sk": need("dk"), "ct": need("c")}, {"ss": need("k")})]
        case "encapsulationKeyCheck":
            steps, valid = [VectorStep("encaps", {"pk": need("ek")})], _verdict(name, test)
        case "decapsulationKeyCheck" if test.dk is None:  # As in some of NIST's samples.
            return Skipped(parameter_set, "without the key to check")
        case "decapsulationKeyCheck":
            any_ct = bytes(ML_KEM_SIZES.get(parameter_set, {}).get("ct", 0))
            steps, valid = (
                [VectorStep("decaps", {"sk": need("dk"), "ct": any_ct})],
                _verdict(name, test),
            )
        case _:
            return Skipped(parameter_set, f"of the function {function}")
    return ml_kem_test(name, parameter_set, *steps, valid=valid)


def _verdict(name: str, test: _AcvpTest) -> bool:
    if test.test_passed is None:
        raise InputError(f"{name} has no testPassed")
    return test.test_passed
