"""Changes a ciphertext bit by bit. Each change must be rejected, with a key that tells nothing."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat

from kembench.checks.answers.drbg import NistDrbg
from kembench.checks.answers.rejection_secret import with_other_rejection_secret
from kembench.checks.answers.under_test import Depth, VariantUnderTest
from kembench.errors import CheckError

SOME_BITS = ((0, 3, 6), (1, 4), (2, 5), (4, 7))
"""The bits of a byte that are changed, in turn. A faulty comparison shows only if the change leaves
the plaintext as it is. Of two bits that lie three apart, one is that low in its coefficient."""
EVERY_BIT = (tuple(range(8)),)
SHARE_IF_TOO_SLOW = 0.03
"""Of the time limit, what a sample of the bytes may take if all of them would not fit."""
MOST_BYTES_IN_A_CALL = 256
SECONDS_IN_A_CALL = 1.0
UNLIKELY_DEVIATIONS = 7.5
"""Fair coins stray this many standard deviations in fewer than one of 10^12 tries."""
SHORTEST_UNIQUE_KEY = 16
SECOND_LOOKS = 60
MOST_BYTES_VALID_BY_CHANCE = 2
"""In NTRU-HRSS, a change of 1 or 2 to the last coefficient can encrypt another plaintext."""


@dataclass(frozen=True)
class ChangedBit:
    byte: int
    bit: int
    secret: bytes | None
    """None if decapsulation rejected the ciphertext explicitly."""
    under_other_z: bytes | None = None
    """The same, under a key that differs in its rejection secret alone, if there is one."""

    def is_accepted(self, *, rejects_explicitly: bool) -> bool:
        return self.secret is not None and (rejects_explicitly or self.secret == self.under_other_z)

    def __str__(self) -> str:
        return f"byte {self.byte} of ct, with bit {self.bit} changed"


def check_changed_ciphertexts(tested: VariantUnderTest, honest: Mapping[str, bytes]) -> str:
    other_sk = with_other_rejection_secret(tested, honest)
    changes = sorted(_changes(tested, honest, other_sk), key=lambda one: (one.byte, one.bit))
    judge_changes(changes, honest["ss"], range(*tested.variant.rejection_ignores))
    refuses = not other_sk and 2 * sum(one.secret is None for one in changes) > len(changes)
    valid = range(*tested.variant.always_valid)
    invalid = (change for change in changes if change.byte not in valid)
    accepted = [change for change in invalid if change.is_accepted(rejects_explicitly=refuses)]
    if accepted and (wrong := _wrongly_accepted(tested, honest, other_sk, accepted)):
        sign = "as ss does not depend on the rejection secret"
        if refuses:
            sign = "where most changes are refused"
        raise CheckError(f"{wrong[0]}: it is accepted, {sign}")
    changed, length = len({change.byte for change in changes}), len(honest["ct"])
    extent = f"every {'bit' if tested.depth >= Depth.FULL else 'byte'} of ct changed"
    if changed < length:
        extent = f"{changed} of {length} bytes of ct changed"
    if other_sk or refuses:
        return extent
    return f"{extent} (no rejection secret found, so only an unchanged ss would show acceptance)"


def _wrongly_accepted(
    tested: VariantUnderTest,
    honest: Mapping[str, bytes],
    other_sk: bytes | None,
    accepted: Sequence[ChangedBit],
) -> list[ChangedBit]:
    """Two kinds of change may be accepted with another key: one to a padding bit, which no honest
    ciphertext uses, and one that now and then gives the honest ciphertext of another plaintext."""
    draw, inputs = NistDrbg(honest["seed"]).draw, tested.inputs("encaps", honest)
    others = [tested.opened.call("encaps", draw, **inputs)["ct"] for _ in range(SECOND_LOOKS)]
    suspects = [one for one in accepted if any(ct[one.byte] >> one.bit & 1 for ct in others)]
    if len({one.byte for one in suspects}) > MOST_BYTES_VALID_BY_CHANCE:
        return suspects
    for ct in others:
        places = [(one.byte, one.bit) for one in suspects]
        again = _changes_at(tested, {**honest, "ct": ct}, other_sk, places) if places else []
        suspects = [one for one in again if one.is_accepted(rejects_explicitly=not other_sk)]
    return suspects


def judge_changes(changes: Sequence[ChangedBit], true_secret: bytes, ignored: range) -> None:
    """`ignored` holds the bytes on which the rejection key is documented not to depend."""
    if accepted := [change for change in changes if change.secret == true_secret]:
        others = len({change.byte for change in accepted}) - 1
        more = f"; so are changes to {others} more bytes" if others else ""
        raise CheckError(f"{accepted[0]}: it is accepted, with the same ss{more}")
    keys: dict[bytes, ChangedBit] = {}
    for change in changes:
        if change.secret is None:
            continue
        _expect_unrelated(change, change.secret, true_secret)
        earlier = keys.setdefault(change.secret, change)
        may_repeat = change.byte in ignored and earlier.byte in ignored
        if earlier is not change and not may_repeat and len(true_secret) >= SHORTEST_UNIQUE_KEY:
            raise CheckError(
                f"the rejection key does not depend on the whole ciphertext: {earlier}, "
                f"gives the same one as {change}"
            )
    _expect_no_bit_follows(list(keys), true_secret)


def _expect_unrelated(change: ChangedBit, key: bytes, true_secret: bytes) -> None:
    bits = 8 * len(true_secret)
    shared = bits - (int.from_bytes(key) ^ int.from_bytes(true_secret)).bit_count()
    if not _is_fair(shared, bits):
        raise CheckError(
            f"{change}: the rejection key shares {shared} of {bits} bits with the true secret, "
            "where an unrelated key would share about half"
        )


def _expect_no_bit_follows(keys: Sequence[bytes], true_secret: bytes) -> None:
    """One leaked bit hardly shows in one key, but it does in the same place of many."""
    bits, secret = 8 * len(true_secret), int.from_bytes(true_secret, "little")
    differences = "".join(f"{int.from_bytes(key, 'little') ^ secret:0{bits}b}" for key in keys)
    for bit in range(bits):
        shared = differences[bits - 1 - bit :: bits].count("0")
        if not _is_fair(shared, len(keys)):
            raise CheckError(
                f"bit {bit % 8} of byte {bit // 8} of the rejection key equals that of the true "
                f"secret in {shared} of {len(keys)} keys, where unrelated keys would in about half"
            )


def _is_fair(heads: int, tosses: int) -> bool:
    return abs(heads - tosses / 2) <= UNLIKELY_DEVIATIONS * math.sqrt(tosses) / 2


def _changes(
    tested: VariantUnderTest, honest: Mapping[str, bytes], other_sk: bytes | None
) -> Iterator[ChangedBit]:
    """Of every byte, or of a sample if that would take too long."""
    waiting, count, spent = _in_trial_order(len(honest["ct"])), 2, 0.0
    limit = math.inf if tested.depth >= Depth.FULL else tested.seconds_for_a_series
    turns = EVERY_BIT if tested.depth >= Depth.FULL else SOME_BITS
    while waiting:
        chosen, waiting = waiting[:count], waiting[count:]
        start = tested.cpu_seconds()
        places = [(byte, bit) for byte in chosen for bit in turns[byte % len(turns)]]
        yield from _changes_at(tested, honest, other_sk, places)
        seconds = tested.cpu_seconds() - start
        spent += seconds
        fits = spent + seconds / len(chosen) * len(waiting) <= limit
        if not fits and spent >= SHARE_IF_TOO_SLOW * limit:
            return
        if seconds < SECONDS_IN_A_CALL:
            count = min(2 * count, MOST_BYTES_IN_A_CALL)


def _in_trial_order(length: int) -> list[int]:
    """Both ends first. Any beginning of the rest is spread over the ciphertext."""
    inner = list(range(1, length - 1))
    random.Random(length).shuffle(inner)
    return list(dict.fromkeys([0, length - 1, *inner]))


def _changes_at(
    tested: VariantUnderTest,
    honest: Mapping[str, bytes],
    other_sk: bytes | None,
    places: Sequence[tuple[int, int]],
) -> list[ChangedBit]:
    bits = b"".join((8 * byte + bit).to_bytes(4) for byte, bit in places)
    secrets = _secrets(tested, honest, bits)
    others = _secrets(tested, {**honest, "sk": other_sk}, bits) if other_sk else repeat(None)
    return [ChangedBit(*one, *keys) for one, *keys in zip(places, secrets, others, strict=False)]


def _secrets(
    tested: VariantUnderTest, known: Mapping[str, bytes], bits: bytes
) -> list[bytes | None]:
    answer = tested.opened.call("decaps-changed", bits=bits, **tested.inputs("decaps", known))
    size, secrets = len(known["ss"]), answer["secrets"]
    return [
        None if refused else secrets[size * index : size * (index + 1)]
        for index, refused in enumerate(answer["refused"])
    ]
