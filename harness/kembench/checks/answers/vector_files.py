"""Tells a vector file's format from its content, and holds a KEM to the tests that apply to it."""

import string
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from kembench.catalog.model import Variant
from kembench.checks.answers.acvp_kem import acvp_kem_tests
from kembench.checks.answers.cctv import cctv_bad_keys, cctv_vector
from kembench.checks.answers.json_vectors import read_json
from kembench.checks.answers.kem_tests import ML_KEM_SIZES, KemTest, Skipped, run_test
from kembench.checks.answers.rsp import check_responses, read_responses
from kembench.checks.answers.under_test import VariantUnderTest
from kembench.checks.answers.vector_text import read_lines
from kembench.checks.answers.wycheproof import wycheproof_tests
from kembench.errors import InputError

MAX_CCTV_BYTES = 8 << 20
MAX_REASONS_SHOWN = 8


@dataclass(frozen=True)
class Suite:
    path: Path
    format: str
    tests: list[KemTest | Skipped]

    def select(self, variant: Variant) -> tuple[list[KemTest], Counter[str]]:
        """The tests that the KEM can run, and the number of the others by reason."""
        chosen, skipped = [], Counter[str]()
        for test in self.tests:
            if ML_KEM_SIZES.get(test.parameter_set) != variant.sizes:
                skipped[f"for {test.parameter_set}"] += 1
            elif isinstance(test, Skipped):
                skipped[test.reason] += 1
            else:
                chosen.append(test)
        if not chosen:
            sizes = ", ".join(f"{name} {size}" for name, size in variant.sizes.items())
            raise InputError(
                f"no test of {self.path} applies to {variant.name} (bytes: {sizes}): "
                f"it has {_counted(skipped) or 'none'}"
            )
        return chosen, skipped


def read_suite(path: Path) -> Suite | None:
    """None for a response file, which is too large to be read whole."""
    if path.exists() and not path.is_file():
        raise InputError(f"cannot read {path}: it is a folder or a pipe, and not a file")
    number, start = next(read_lines(path), (0, ""))
    if start.startswith(("{", "[")):
        document = read_json(path)
        if document.keys() & {"vsId", "mode"}:
            return Suite(path, "ACVP", acvp_kem_tests(path, document))
        return Suite(path, "Wycheproof", wycheproof_tests(path, document))
    is_bare_key = len(start) >= ML_KEM_SIZES["ML-KEM-512"]["pk"] and not start.strip(
        string.hexdigits
    )
    if start and not is_bare_key and "=" not in start:
        raise InputError(
            f"{path}: line {number} starts neither JSON nor a response or CCTV file: {start!r:.30}"
        )
    if not is_bare_key and start.partition("=")[0].strip() not in ("d", "dk"):
        return None
    if path.stat().st_size > MAX_CCTV_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_CCTV_BYTES:,} bytes")
    return Suite(path, "CCTV", cctv_bad_keys(path) if is_bare_key else cctv_vector(path))


def vet_vector_file(path: Path, variant: Variant) -> None:
    """Raises InputError for a file that is bad or is for other KEMs, with nothing built."""
    if suite := read_suite(path):
        suite.select(variant)
    else:
        for _ in read_responses(path):
            pass


def check_vector_file(tested: VariantUnderTest, path: Path) -> str:
    suite = read_suite(path)
    summary = check_suite(tested, suite) if suite else check_responses(tested, path)
    return f"{path.name}: {summary}"


def check_suite(tested: VariantUnderTest, suite: Suite) -> str:
    tests, skipped = suite.select(tested.variant)
    passed = Counter[str]()
    for test in tests:
        if not test.valid and tested.parameters.get("key_checks") == 0:
            skipped["to be refused only at key_checks=1"] += 1
        else:
            run_test(tested, test)
            passed[_what_it_shows(test)] += 1
    summary = f"{suite.format} ({_counted(passed) or 'nothing checked'})"
    return f"{summary}, not checked: {_counted(skipped)}" if skipped else summary


def _what_it_shows(test: KemTest) -> str:
    if test.valid and (compared := [step.operation for step in test.steps if step.expected]):
        return f"answered by {' + '.join(compared)}"
    verdict = "accepted" if test.valid else "refused"
    return f"{verdict} by {test.steps[-1].operation}"


def _counted(counts: Counter[str]) -> str:
    parts = [f"{count} {what}" for what, count in counts.items()]
    if rest := sum(list(counts.values())[MAX_REASONS_SHOWN:]):
        parts[MAX_REASONS_SHOWN:] = [f"{rest} others"]
    return ", ".join(parts)
