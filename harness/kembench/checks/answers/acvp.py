"""NIST's ACVP vectors, as liboqs's source package holds them."""

from collections.abc import Iterable
from typing import Any

from kembench.checks.answers.under_test import VariantUnderTest
from kembench.errors import CheckError


def acvp_tests(
    tested: VariantUnderTest, folder: str, parameter_set: str, modes: Iterable[str]
) -> list[dict[str, Any]]:
    """Each test with its group's keys and its `mode`, which fills the {} in `folder`."""
    tests = []
    for mode in modes:
        path = f"tests/ACVP_Vectors/{folder.format(mode)}/internalProjection.json"
        for group in tested.liboqs_file(path)["testGroups"]:
            if group["parameterSet"] == parameter_set:
                tests += [group | test | {"mode": mode} for test in group["tests"]]
    if not tests:
        raise CheckError(f"upstream has no ACVP vectors for {parameter_set}")
    return tests
