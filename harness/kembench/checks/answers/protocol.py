"""The known answers of a protocol: whole transcripts."""

import hashlib
from collections.abc import Iterator

from kembench.checks.answers.subject import Depth, Subject, expect_digests
from kembench.errors import CheckError
from kembench.worker.streams import ByteStream

STREAM_BYTES = 1 << 16


def check_protocol(subject: Subject) -> Iterator[str]:
    variant = subject.variant
    if "model" in variant.answers:
        answers = subject.model_answers()
        for case, expected in answers.items():
            label = f"{case} parties" if "parties" in subject.parameters else f"transcript {case}"
            expect_digests(label, _transcript(subject, case), expected)
        yield f"model ({len(answers)} transcripts)"
    elif subject.depth >= Depth.STANDARD or not variant.slow_keygen:
        # Every timed run compares the keys too, so slow key generation is not paid for twice.
        transcript = _transcript(subject, "2")
        if transcript.get("key_a") != transcript.get("key_b"):
            raise CheckError("the two sides got different keys")
        yield "honest run"
    yield f"stands on {' and '.join(variant.needs)}"


def _transcript(subject: Subject, case: str) -> dict[str, bytes]:
    opened = subject.opened
    if "parties" in subject.parameters:
        opened = opened.worker.open(subject.built, {**subject.parameters, "parties": int(case)})
    stream = ByteStream(hashlib.shake_256(case.encode()).digest(STREAM_BYTES))
    return {name: b"".join(items) for name, items in opened.call("run", stream.draw).data.items()}
