"""The known answers of a protocol: whole transcripts."""

import hashlib
from collections.abc import Iterator

from kembench.checks.answers.under_test import Depth, VariantUnderTest, expect_digests
from kembench.errors import CheckError
from kembench.worker.streams import ByteStream

STREAM_BYTES = 1 << 16


def check_protocol(tested: VariantUnderTest) -> Iterator[str]:
    variant, scaling = tested.variant, tested.variant.kind.scaling
    if variant.answers.model:
        answers = tested.model_answers()
        for case, expected in answers.items():
            label = f"{case} {scaling.size}" if scaling else f"transcript {case}"
            expect_digests(label, _transcript(tested, case), expected)
        yield f"model ({len(answers)} transcripts)"
    elif tested.depth >= Depth.STANDARD or not variant.slow_keygen:
        # Every timed run compares the keys too, so slow key generation is not paid for twice.
        transcript = _transcript(tested, "2")
        if transcript.get("key_a") != transcript.get("key_b"):
            raise CheckError("the two sides got different keys")
        yield "honest run"
    yield f"stands on {' and '.join(variant.needs)}"


def _transcript(tested: VariantUnderTest, case: str) -> dict[str, bytes]:
    opened = tested.opened
    if scaling := tested.variant.kind.scaling:
        opened = opened.worker.open(tested.built, {**tested.parameters, scaling.size: int(case)})
    stream = ByteStream(hashlib.shake_256(case.encode()).digest(STREAM_BYTES))
    return {name: b"".join(items) for name, items in opened.call("run", stream.draw).data.items()}
