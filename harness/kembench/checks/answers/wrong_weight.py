"""Forges McEliece ciphertexts with one error too few or too many.

A decoder that is not checked lets the sender of one predict the plaintext, and so the tag.
"""

import hashlib
import random
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kembench.base.metrics import ACCEPTED
from kembench.checks.answers.under_test import Depth, VariantUnderTest
from kembench.errors import CheckError

WEIGHTS = {"missing-error": -1, "extra-error": +1}
TRIALS_FOR_RATE = 100
TRIALS_ON_SLOW_DECODER = 10


@dataclass(frozen=True)
class _Forgery:
    c: bytes
    errors: bytes


class _Forger:
    def __init__(self, tested: VariantUnderTest, pk: bytes, sk: bytes) -> None:
        self._call, self._sk = tested.opened.call, sk
        self.length, self.weight = map(int, tested.variant.answers.wrong_weight.split(","))
        self._rows = self.weight * (self.length - 1).bit_length()
        self._matrix = np.frombuffer(pk, np.uint8).reshape(self._rows, -1)
        self._random = random.Random(0)
        self._z = self._call("decode", sk=sk, c=self.forge(0).c)["z"]

    def forge(self, surplus: int) -> _Forgery:
        """c = (I | T) e, where the public key holds the rows of T."""
        errors = np.zeros(self.length, np.uint8)
        errors[self._random.sample(range(self.length), self.weight + surplus)] = 1
        columns = np.flatnonzero(errors[self._rows :])
        picked = self._matrix[:, columns // 8] >> (columns % 8).astype(np.uint8) & 1
        syndrome = errors[: self._rows] ^ np.bitwise_xor.reduce(picked, axis=1)
        return _Forgery(
            *(np.packbits(bits, bitorder="little").tobytes() for bits in (syndrome, errors))
        )

    def decoded(self, forgery: _Forgery) -> bytes:
        return self._call("decode", sk=self._sk, c=forgery.c)["m"]

    def is_accepted(self, c: bytes, plaintext: bytes, case: str) -> bool:
        """Tag `c` for `plaintext`. The answer must be that plaintext's key or the rejection key."""
        keys = _shake(plaintext, 64)
        tag = self._call("tag", key=keys[32:], c=c)["tag"]
        secret = self._call("decaps", sk=self._sk, ct=c + tag)["ss"]
        if secret not in (_shake(keys[:32] + tag), _shake(self._z + c + tag)):
            raise CheckError(f"{case}: ss is neither the accepted key nor the rejection key")
        return secret == _shake(keys[:32] + tag)


def _shake(data: bytes, length: int = 32) -> bytes:
    return hashlib.shake_256(data).digest(length)


def check_wrong_weights(tested: VariantUnderTest, pk: bytes, sk: bytes) -> Iterator[str]:
    forger = _Forger(tested, pk, sk)
    control = tested.variant.security == "insecure"
    slow = tested.built.backend.partition("+")[0] == "portable"
    honest = forger.forge(0)
    if not forger.is_accepted(honest.c, honest.errors, "t errors"):
        raise CheckError("t errors, tagged for the true vector: ss is the rejection key")
    zero = bytes(len(honest.errors))
    for surplus in [*WEIGHTS.values()] * (1 if slow or tested.depth < Depth.STANDARD else 8):
        forgery = forger.forge(surplus)
        output = forger.decoded(forgery)
        guesses = {zero: "the zero vector", forgery.errors: "the true vector"}
        for guess, label in ({output: "the decoder's output"} | guesses).items():
            case = f"t {'+' if surplus > 0 else '-'} 1 errors, tagged for {label}"
            accepted = forger.is_accepted(forgery.c, guess, case)
            if accepted and not control:
                raise CheckError(f"{case}: ss is not the rejection key")
            if control and accepted != (guess == output):
                raise CheckError(f"{case}: ss shows a check, which this variant must not have")
    yield "wrong weights accepted, as the control must" if control else "wrong weights rejected"

    if tested.variant.answers.rate:
        trials = TRIALS_ON_SLOW_DECODER if slow else TRIALS_FOR_RATE
        for operation, surplus in WEIGHTS.items():
            case = f"{operation}, tagged for the zero vector"
            count = sum(
                forger.is_accepted(forger.forge(surplus).c, zero, case) for _ in range(trials)
            )
            if count and not control:
                raise CheckError(f"{case}: ss is not the rejection key")
            tested.record_share(operation, ACCEPTED.name, count, trials, {"trials": trials})
            yield f"{operation} accepted {count} of {trials} times"
