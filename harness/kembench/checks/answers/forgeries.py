"""What any MAC or signature must do, for one that the independent model does not know."""

import hashlib
import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from kembench.catalog.additions import Waiver
from kembench.checks.answers.conformance import expect_repeatable
from kembench.checks.answers.drbg import NistDrbg, vector_seeds
from kembench.checks.answers.same_as import check_same_as
from kembench.checks.answers.under_test import Depth, VariantUnderTest, flip
from kembench.checks.answers.waivers import unless_waived
from kembench.errors import CheckError

MESSAGE_BYTES = 1600
"""Longer than any ciphertext that a construction authenticates with it."""
MAC_LENGTHS = (0, 1, 15, 16, 17, 64, 65, 1088)
SIGNING_ROUNDS = {Depth.STANDARD: 3, Depth.FULL: 20}

Fields = dict[str, bytes]


def check_unmodelled(
    tested: VariantUnderTest, check_any: Callable[[VariantUnderTest], Iterator[str]]
) -> Iterator[str]:
    same_as = tested.variant.same_as
    yield check_same_as(tested, same_as) if same_as else "no known answers"
    yield from check_any(tested)


def check_any_mac(tested: VariantUnderTest) -> Iterator[str]:
    def tag(key: bytes, message: bytes) -> bytes:
        return tested.opened.call("tag", key=key, message=message)["tag"]

    key, other_key, message = _bytes("key", 32), _bytes("other", 32), _bytes("m", MESSAGE_BYTES)
    for length in MAC_LENGTHS:
        part, case = message[:length], f"a message of {length} bytes"
        if tag(key, part) != tag(key, part):
            raise CheckError(f"{case}: it disagrees with itself: two calls give different tags")
        if tag(key, part) == tag(other_key, part):
            raise CheckError(f"{case}: another key gives the same tag")
    yield f"{len(MAC_LENGTHS)} lengths, with guard bytes and wrong keys"

    def changed_messages() -> str:
        right = tag(key, message)
        for length in MAC_LENGTHS:
            if tag(key, message[:length]) == tag(key, message[:length] + b"\0"):
                raise CheckError(
                    f"a zero after a message of {length} bytes leaves its tag the same"
                )
        changed = 0
        for place in _while_there_is_time(tested, len(message)):
            if tag(key, _changed(message, place)) == right:
                raise CheckError(f"byte {place} of the message does not change the tag")
            changed += 1
        return _extent(changed, len(message), "message")

    if tested.depth >= Depth.BEFORE_TIMING:
        yield unless_waived(tested, Waiver.CHANGED_MESSAGES, changed_messages)


def check_any_signature(tested: VariantUnderTest) -> Iterator[str]:
    rounds, earlier = SIGNING_ROUNDS.get(tested.depth, 2), None
    for count, seed in enumerate(islice(vector_seeds(), rounds)):
        signed, case = _sign(tested, seed), f"round {count}"
        if count == 0:
            expect_repeatable(tested, case, signed, partial(_sign, tested, seed))
        if not _verifies(tested, signed):
            raise CheckError(f"{case}: it disagrees with itself: its signature is not accepted")
        if earlier and _verifies(tested, signed | {"pk": earlier["pk"]}):
            raise CheckError(f"{case}: another public key accepts the signature")
        earlier = signed
    yield f"{rounds} signatures, with guard bytes and wrong keys"
    if tested.depth >= Depth.BEFORE_TIMING:
        waivers = {"message": Waiver.CHANGED_MESSAGES, "signature": Waiver.CHANGED_SIGNATURES}
        for name, waiver in waivers.items():
            yield unless_waived(tested, waiver, partial(_check_changes, tested, signed, name))


def _sign(tested: VariantUnderTest, seed: bytes) -> Fields:
    draw, message = NistDrbg(seed).draw, _bytes(seed.hex(), MESSAGE_BYTES)
    keys = tested.opened.call("keygen", draw)
    signature = tested.opened.call("sign", draw, sk=keys["sk"], message=message)["signature"]
    return {"pk": keys["pk"], "sk": keys["sk"], "message": message, "signature": signature}


def _verifies(tested: VariantUnderTest, signed: Fields) -> bool:
    return tested.opened.call("verify", **tested.inputs("verify", signed))["valid"] == b"\1"


def _check_changes(tested: VariantUnderTest, signed: Fields, name: str) -> str:
    changed = 0
    for place in _while_there_is_time(tested, len(signed[name])):
        if _verifies(tested, signed | {name: _changed(signed[name], place)}):
            raise CheckError(f"byte {place} of the {name} was changed, and it is accepted")
        changed += 1
    return _extent(changed, len(signed[name]), name)


def _extent(changed: int, length: int, name: str) -> str:
    amount = "every byte" if changed == length else f"{changed} of {length} bytes"
    return f"{amount} of the {name} changed"


def _while_there_is_time(tested: VariantUnderTest, length: int) -> Iterator[int]:
    """Both ends first, and then the other bytes in a random order."""
    inner = random.Random(length).sample(range(length), length)
    deadline = tested.cpu_seconds() + tested.seconds_for_a_series / 2
    for tried, place in enumerate(dict.fromkeys([0, length - 1, *inner])):
        if tried % 32 == 31 and tested.depth < Depth.FULL and tested.cpu_seconds() > deadline:
            return
        yield place


def _changed(data: bytes, place: int) -> bytes:
    return flip(data, place, bit=place % 8)


def _bytes(label: str, length: int) -> bytes:
    return hashlib.shake_256(label.encode()).digest(length)
