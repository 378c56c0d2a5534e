"""One test of a vector file, whatever its format, and how a KEM is held to it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from kembench.checks.answers.under_test import VariantUnderTest, expect_bytes
from kembench.errors import CheckError, InputError
from kembench.worker.session import Draw, KeyRefusal, Refusal, Rejection
from kembench.worker.streams import ByteStream

ML_KEM_SIZES = {
    "ML-KEM-512": {"pk": 800, "sk": 1632, "ct": 768, "ss": 32},
    "ML-KEM-768": {"pk": 1184, "sk": 2400, "ct": 1088, "ss": 32},
    "ML-KEM-1024": {"pk": 1568, "sk": 3168, "ct": 1568, "ss": 32},
}
ML_KEM_DRAWS = {"keygen": 64, "encaps": 32}


@dataclass(frozen=True)
class VectorStep:
    """One call. An input that it lacks comes from an earlier step."""

    operation: str
    inputs: Mapping[str, bytes] = field(default_factory=dict)
    expected: Mapping[str, bytes] = field(default_factory=dict)
    random: bytes | None = None


@dataclass(frozen=True)
class KemTest:
    name: str
    parameter_set: str
    steps: tuple[VectorStep, ...]
    valid: bool = True
    """If not, the last step must be refused."""


@dataclass(frozen=True)
class Skipped:
    parameter_set: str
    reason: str
    """It follows a number of tests."""


def present(**values: bytes | None) -> dict[str, bytes]:
    return {name: value for name, value in values.items() if value is not None}


def ml_kem_test(
    name: str, parameter_set: str, *steps: VectorStep, valid: bool = True
) -> KemTest | Skipped:
    """NIST's C interface takes no lengths, so a wrong one cannot be put to the code."""
    if parameter_set not in ML_KEM_SIZES:
        return Skipped(parameter_set, "for an unknown parameter set")
    for step in steps:
        values = {**step.inputs, **(step.expected if valid else {}), **present(seed=step.random)}
        sizes = ML_KEM_SIZES[parameter_set] | {"seed": ML_KEM_DRAWS.get(step.operation, 0)}
        for key, value in values.items():
            if len(value) == sizes[key]:
                continue
            if not valid:
                return Skipped(parameter_set, "with an input of the wrong length")
            raise InputError(
                f"{name}: its {key} has {len(value)} bytes, and {parameter_set}'s has {sizes[key]}"
            )
    return KemTest(name, parameter_set, steps, valid)


def run_test(tested: VariantUnderTest, test: KemTest, draw: Draw = os.urandom) -> None:
    """`draw` serves the steps that have no random bytes of their own."""
    known: dict[str, bytes] = {}
    misfit = ""
    for step in test.steps:
        known |= step.inputs
        must_refuse = not test.valid and step is test.steps[-1]
        stream = ByteStream(step.random or b"")
        inputs = tested.inputs(step.operation, known)
        try:
            answer = tested.opened.call(
                step.operation, stream.draw if step.random else draw, **inputs
            )
        except Refusal as error:
            if must_refuse and isinstance(error, KeyRefusal | Rejection):
                return
            raise CheckError(f"{test.name}: {error}") from error
        if must_refuse:
            raise CheckError(f"{test.name}: {step.operation} accepted an invalid input")
        # Other draws are no fault while the answer is right: masks and self-tests draw too.
        if step.random and stream.drawn != len(step.random):
            misfit = (
                f"; {step.operation} drew {stream.drawn} random bytes, "
                f"and the file gives it {len(step.random)}"
            )
        for name, value in step.expected.items():
            label = "decapsulated ss" if step.operation == "decaps" else name
            try:
                expect_bytes(test.name, label, answer[name], value)
            except CheckError as error:
                if _draws_z_first(tested, step):
                    misfit = "; keygen draws z before d, and FIPS 203 draws d first"
                raise CheckError(f"{error}{misfit}") from None
        known |= {name: answer[name] for name in answer.data}


def _draws_z_first(tested: VariantUnderTest, step: VectorStep) -> bool:
    if step.operation != "keygen" or not step.random:
        return False
    half = len(step.random) // 2
    keys = tested.opened.call("keygen", ByteStream(step.random[half:] + step.random[:half]).draw)
    return all(keys[name] == value for name, value in step.expected.items())
