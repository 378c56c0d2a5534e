"""The known answers of a MAC."""

import hashlib
from collections.abc import Iterator

from kembench.checks.answers.subject import Subject, expect_digests


def check_mac(subject: Subject) -> Iterator[str]:
    answers = subject.model_answers()
    for length, expected in answers.items():
        given = hashlib.shake_256(length.encode()).digest(32 + int(length))
        tag = subject.opened.call("tag", key=given[:32], message=given[32:])["tag"]
        expect_digests(f"message of {length} bytes", {"tag": tag}, expected)
    yield f"model ({len(answers)} lengths)"
