"""NIST's response files, PQCkemKAT_*.rsp, and those that add seeds or a bad ciphertext."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kembench.checks.answers.drbg import SEED_BYTES, NistDrbg
from kembench.checks.answers.kem_tests import KemTest, VectorStep, run_test
from kembench.checks.answers.under_test import VariantUnderTest
from kembench.checks.answers.vector_text import hex_value, read_assignments
from kembench.errors import CheckError, InputError

OUTPUTS = ("pk", "sk", "ct", "ss")
DRAWS = ("d", "z", "msg")
"""The random bytes themselves, which take the place of the seed."""
REJECTION = {"ct_n": "ct", "ss_n": "ss"}
"""A bad ciphertext and its rejection key, each with the field whose length it has."""
FIELDS = ("seed", *OUTPUTS, *DRAWS, *REJECTION)


@dataclass(frozen=True)
class Response:
    count: str
    line: int
    fields: dict[str, bytes]


def read_responses(path: Path) -> Iterator[Response]:
    """One at a time, as Classic McEliece's have hundreds of megabytes."""
    first = current = None
    for number, spelled, value in read_assignments(path):
        name = spelled.lower()
        if name == "count":
            if current:
                yield _whole(path, current, first := first or current)
            current = Response(value, number, {})
        elif current is None or name not in FIELDS or name in current.fields:
            missing = (
                [one for one in _needed(current) if one not in current.fields] if current else []
            )
            raise InputError(
                f"{path}: line {number}: expected {(missing or ['count'])[0]}, not {name!r:.30}"
            )
        else:
            current.fields[name] = hex_value(path, number, name, value)
    if current is None:
        raise InputError(f"{path} is empty: it holds no vector")
    yield _whole(path, current, first or current)


def _needed(response: Response) -> list[str]:
    names = response.fields.keys()
    randomness = DRAWS if names & DRAWS else ("seed",)
    return [*randomness, *OUTPUTS, *(REJECTION if names & REJECTION else ())]


def _whole(path: Path, response: Response, first: Response) -> Response:
    lengths = {name: len(value) for name, value in (response.fields | first.fields).items()}
    lengths |= {name: lengths.get(like, 0) for name, like in REJECTION.items()}
    lengths["seed"] = SEED_BYTES
    for name in (*_needed(first), *_needed(response)):
        if not response.fields.get(name) or len(response.fields[name]) != lengths[name]:
            raise InputError(
                f"{path}: the vector at line {response.line} is cut off: "
                f"its {name} is missing or has the wrong length"
            )
    return response


def check_responses(tested: VariantUnderTest, path: Path) -> str:
    passed = rejected = 0
    for response in read_responses(path):
        case, given = f"{path.name}, count = {response.count:.20}", response.fields
        if (
            len(given["ss"]) < tested.variant.sizes["ss"]
            and len(given["ct"]) == tested.variant.sizes["ct"]
        ):
            raise InputError(f"{path}: the vector at line {response.line} is cut off in its ss")
        for name in OUTPUTS:
            if len(given[name]) != (size := tested.variant.sizes[name]):
                raise CheckError(
                    f"{case}: {name} has {len(given[name])} bytes, and the KEM's has {size}"
                )
        _check_exchange(tested, case, given)
        passed += 1
        if "ct_n" in given:
            step = VectorStep(
                "decaps", {"sk": given["sk"], "ct": given["ct_n"]}, {"ss": given["ss_n"]}
            )
            run_test(tested, KemTest(f"{case}, ct_n and ss_n", "", (step,)))
            rejected += 1
    rejections = f", {rejected} with rejection keys" if rejected else ""
    return f"response file ({passed} vectors{rejections})"


def _check_exchange(tested: VariantUnderTest, case: str, given: dict[str, bytes]) -> None:
    explicit = "d" in given
    keys, sent = ({name: given[name] for name in names} for names in (OUTPUTS[:2], OUTPUTS[2:]))
    steps = (
        VectorStep("keygen", {}, keys, given["d"] + given["z"] if explicit else None),
        VectorStep("encaps", {}, sent, given.get("msg")),
        VectorStep("decaps", {}, {"ss": given["ss"]}),
    )
    draw = os.urandom if explicit else NistDrbg(given["seed"]).draw
    run_test(tested, KemTest(case, "", steps), draw)
