"""Holds a KEM to the digests by which liboqs and PQClean publish its known answers."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from kembench.checks.answers.under_test import VariantUnderTest, expect_bytes
from kembench.errors import CheckError


@dataclass(frozen=True)
class Vector:
    """One entry of a NIST known-answer file, as the binary computes it."""

    count: int
    fields: dict[str, bytes]

    def text(self) -> str:
        names = ("seed", "pk", "sk", "ct", "ss")
        lines = (f"{name} = {self.fields[name].hex().upper()}\n" for name in names)
        return f"count = {self.count}\n{''.join(lines)}"


def decapsulate(tested: VariantUnderTest, vector: Vector, ct: bytes) -> bytes:
    inputs = tested.inputs("decaps", vector.fields | {"ct": ct})
    return tested.opened.call("decaps", **inputs)["ss"]


def check_digest(tested: VariantUnderTest, vectors: Iterable[Vector], expected: str) -> int:
    """How many vectors the digest covers: liboqs has 100 of most KEMs, and 10 of slow ones."""
    digest = hashlib.sha256()
    for vector in vectors:
        found = decapsulate(tested, vector, vector.fields["ct"])
        expect_bytes(f"vector {vector.count}", "decapsulated ss", found, vector.fields["ss"])
        digest.update((f"\n{vector.text()}" if vector.count else vector.text()).encode())
        if digest.hexdigest() == expected:
            return vector.count + 1
    raise CheckError(
        f"vectors 0 to {vector.count}: the digest of pk, sk, ct and ss differs from "
        "upstream's, which does not say in which field"
    )
