"""The known answers of a MAC."""

import hashlib
from collections.abc import Iterator

from kembench.checks.answers.forgeries import check_any_mac, check_unmodelled
from kembench.checks.answers.under_test import VariantUnderTest, expect_digests


def check_mac(tested: VariantUnderTest) -> Iterator[str]:
    if not tested.variant.answers.model:
        yield from check_unmodelled(tested, check_any_mac)
        return
    answers = tested.model_answers()
    for length, expected in answers.items():
        given = hashlib.shake_256(length.encode()).digest(32 + int(length))
        tag = tested.opened.call("tag", key=given[:32], message=given[32:])["tag"]
        expect_digests(f"message of {length} bytes", {"tag": tag}, expected)
    yield f"model ({len(answers)} lengths)"
