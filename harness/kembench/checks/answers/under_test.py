"""A variant under test, and the comparisons that all checks share."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Any

from kembench.build.upstream import locate_pinned
from kembench.build.variants import Build, BuiltVariant
from kembench.catalog.model import Variant
from kembench.errors import CheckError, MachineError
from kembench.runs.model import Fact
from kembench.stats.shares import share_finding
from kembench.worker.session import Opened


class Depth(IntEnum):
    ANSWERS_ONLY = 0
    """For the base of a gate. A flaw in it is no reason not to compare, as the head may mend it."""
    BEFORE_TIMING = 1
    STANDARD = 2
    FULL = 3


SERIES_SECONDS_BEFORE_TIMING = 1.0
SERIES_SECONDS = 3.0
PATIENCE_WITH_USERS_CODE = 10


@dataclass(frozen=True)
class VariantUnderTest:
    build: Build
    built: BuiltVariant
    parameters: Mapping[str, int]
    opened: Opened
    depth: Depth
    findings: list[Fact]

    @property
    def variant(self) -> Variant:
        return self.built.variant

    @property
    def seconds_for_a_series(self) -> float:
        """CPU time for a check of many calls. A command has few variants of the user's."""
        is_users = self.build.catalog.may_be_users(self.variant)
        seconds = SERIES_SECONDS if self.depth >= Depth.STANDARD else SERIES_SECONDS_BEFORE_TIMING
        return seconds * PATIENCE_WITH_USERS_CODE if is_users else seconds

    def cpu_seconds(self) -> float:
        return self.opened.worker.cpu_seconds()

    def inputs(self, operation: str, known: Mapping[str, bytes]) -> dict[str, bytes]:
        """Those of the known values that the operation takes."""
        return {name: known[name] for name in self.variant.kind.calls[operation]}

    def record_share(
        self, operation: str, metric: str, count: int, trials: int, parameters: Mapping[str, int]
    ) -> None:
        where = (self.variant.name, self.build.target.name, operation, parameters)
        self.findings.append(share_finding(*where, metric, count, trials))

    def model_answers(self) -> dict[str, dict[str, str]]:
        """By case and field, the digests that the independent model predicts."""
        family, _, name = self.variant.answers.model.partition(":")
        path = self.build.catalog.root / "catalog" / "answers" / f"{family}.json"
        answers: dict[str, dict[str, str]] = _read_json(path)[name or self.variant.name]
        return answers

    def liboqs_file(self, path: str) -> Any:
        return _read_json(self.upstream_path("liboqs", path))

    def upstream_path(self, upstream: str, path: str) -> Path:
        """Always in the pinned source: a changed checkout must not vouch for itself."""
        return locate_pinned(self.build.catalog, upstream).folder / path


@cache
def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise MachineError(f"cannot read the known answers in {path}: {error}") from error


def expect_digests(case: str, found: Mapping[str, bytes], expected: Mapping[str, str]) -> None:
    for name, digest in expected.items():
        if hashlib.sha256(found[name]).hexdigest()[:32] != digest:
            raise CheckError(f"{case}: {name} differs from the known answer")


def expect_bytes(case: str, name: str, found: bytes, expected: bytes) -> None:
    if found != expected:
        raise CheckError(f"{case}: {name} differs from the known answer")


def flip(data: bytes, index: int, bit: int = 0) -> bytes:
    changed = bytearray(data)
    changed[index] ^= 1 << bit
    return bytes(changed)
