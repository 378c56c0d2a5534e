"""Finds where a secret key holds the secret of its implicit rejection, often called z.

Most KEMs hash the ciphertext into their key, so a changed ciphertext gives another key even when it
is wrongly accepted. But only a rejection key depends on z.
"""

from collections.abc import Mapping
from contextlib import suppress

from kembench.checks.answers.under_test import VariantUnderTest, flip
from kembench.worker.process import WorkerFault
from kembench.worker.session import Opened, Refusal, Worker

SHORTEST_SECRET = 16


def with_other_rejection_secret(
    tested: VariantUnderTest, honest: Mapping[str, bytes]
) -> bytes | None:
    """The secret key with one bit of z changed. None if it has no z of its own."""
    if tested.variant.answers.model:
        return _search(tested, tested.opened, honest)
    # Code that we do not know may crash on a damaged key, which is not what is being checked.
    with Worker(tested.build, counts=False) as worker, suppress(WorkerFault):
        return _search(tested, worker.open(tested.built, tested.parameters), honest)
    return None


def _search(tested: VariantUnderTest, opened: Opened, honest: Mapping[str, bytes]) -> bytes | None:
    def secret(sk: bytes, ct: bytes) -> bytes | None:
        try:
            inputs = tested.inputs("decaps", {**honest, "sk": sk, "ct": ct})
            return opened.call("decaps", **inputs)["ss"]
        except Refusal:
            return None

    deadline = opened.worker.cpu_seconds() + tested.seconds_for_a_series
    # No faulty comparison accepts this, as it is wrong in many places.
    wrong = bytes(byte ^ 1 for byte in honest["ct"])
    rejection_key = secret(honest["sk"], wrong)
    for tried, place in enumerate(_places(tested, len(honest["sk"])) if rejection_key else ()):
        sk = flip(honest["sk"], place)
        changed = secret(sk, wrong) not in (rejection_key, None)
        if changed and secret(sk, honest["ct"]) == honest["ss"]:
            return sk
        if tried and opened.worker.cpu_seconds() > deadline:
            break
    return None


def _places(tested: VariantUnderTest, length: int) -> list[int]:
    """Where the catalog says, or else at either end, and then from the end backward."""
    if tested.variant.rejection_secret is not None:
        return [tested.variant.rejection_secret]
    return [length - 1, 0, *range(length - 1 - SHORTEST_SECRET, 0, -SHORTEST_SECRET)]
