"""The text files for ML-KEM of C2SP's CCTV. They name no parameter set, so a key's length does."""

import hashlib
from pathlib import Path

from kembench.checks.answers.kem_tests import (
    ML_KEM_SIZES,
    KemTest,
    Skipped,
    VectorStep,
    ml_kem_test,
)
from kembench.checks.answers.vector_text import hex_value, read_assignments, read_lines
from kembench.errors import InputError

DECAPSULATION = ("dk", "c", "K")
WHOLE = ("d", "z", "ek", "m", *DECAPSULATION)


def cctv_vector(path: Path) -> list[KemTest | Skipped]:
    """A file's one vector. Other names are intermediate values, which a KEM does not show."""
    given: dict[str, bytes] = {}
    for number, name, text in read_assignments(path):
        if name in given:
            raise InputError(f"{path}: line {number}: {name} is given twice, with no count before")
        if name in WHOLE:
            given[name] = hex_value(path, number, name, text)
    whole = not given.keys() <= set(DECAPSULATION)
    if missing := [name for name in (WHOLE if whole else DECAPSULATION) if name not in given]:
        raise InputError(f"{path} has no {missing[0]}, as CCTV's files do, and no count")
    parameter_set = _set_of(str(path), "sk", given["dk"])
    steps = [VectorStep("decaps", {"sk": given["dk"], "ct": given["c"]}, {"ss": given["K"]})]
    if not whole:
        return [ml_kem_test(path.name, parameter_set, *steps)]
    keys, sent = {"pk": given["ek"], "sk": given["dk"]}, {"ct": given["c"], "ss": given["K"]}
    steps.insert(0, VectorStep("encaps", {"pk": given["ek"]}, sent, given["m"]))
    keygen = VectorStep("keygen", {}, keys, given["d"] + given["z"])
    return [
        Skipped(parameter_set, "of the key generation of FIPS 203's draft")
        if _is_from_draft(given["d"], given["ek"])
        else ml_kem_test(path.name, parameter_set, keygen),
        ml_kem_test(path.name, parameter_set, *steps),
    ]


def _is_from_draft(d: bytes, ek: bytes) -> bool:
    """The draft expanded d alone into the matrix's seed, and the standard appends the rank."""
    return ek.endswith(hashlib.sha3_512(d).digest()[:32])


def cctv_bad_keys(path: Path) -> list[KemTest | Skipped]:
    """On each line a public key that must be refused."""
    tests = []
    for number, line in read_lines(path):
        key = hex_value(path, number, "the key", line)
        parameter_set = _set_of(f"{path}: line {number}", "pk", key)
        step = VectorStep("encaps", {"pk": key})
        tests.append(ml_kem_test(f"{path.name}, line {number}", parameter_set, step, valid=False))
    return tests


def _set_of(place: str, name: str, key: bytes) -> str:
    for parameter_set, sizes in ML_KEM_SIZES.items():
        if len(key) == sizes[name]:
            return parameter_set
    raise InputError(f"{place}: no {name} of ML-KEM has {len(key)} bytes")
