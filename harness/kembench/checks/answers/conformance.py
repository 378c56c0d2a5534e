"""What any KEM must do, for one that the independent model does not know.

In every call the driver checks guard bytes and unchanged inputs. It also fills the outputs and the
stack with other bytes, so that a result that depends on either differs between two calls.
"""

from collections.abc import Iterator
from itertools import islice

from kembench.checks.answers.drbg import NistDrbg, vector_seeds
from kembench.checks.answers.under_test import Depth, VariantUnderTest, flip
from kembench.errors import CheckError
from kembench.worker.session import Rejection

SLOW_ROUNDS = 2

ROUND_TRIPS = {Depth.STANDARD: 5, Depth.FULL: 100}


def check_conformance(tested: VariantUnderTest) -> Iterator[str]:
    rounds = ROUND_TRIPS.get(tested.depth, 2)
    earlier_sk = None
    for count, seed in enumerate(islice(vector_seeds(), rounds)):
        made, again = _exchange(tested, seed), _exchange(tested, seed)
        for name, value in made.items():
            if again[name] != value:
                raise CheckError(
                    f"round trip {count}: it disagrees with itself: the same random bytes gave "
                    f"another {name}. Write all of it, and take randomness only from randombytes"
                )
        if _decapsulate(tested, made["sk"], made["ct"]) != made["ss"]:
            raise CheckError(
                f"round trip {count}: it disagrees with itself: decapsulation gives another ss"
            )
        if earlier_sk and _decapsulate(tested, earlier_sk, made["ct"]) == made["ss"]:
            raise CheckError(f"round trip {count}: another secret key gives the same ss")
        earlier_sk = made["sk"]
        for place in (0, len(made["ct"]) // 2, len(made["ct"]) - 1):
            changed = flip(made["ct"], place)
            secret = _decapsulate(tested, made["sk"], changed)
            case = f"round trip {count}, byte {place} of ct changed"
            if secret != _decapsulate(tested, made["sk"], changed):
                raise CheckError(f"{case}: it disagrees with itself: ss differs between two calls")
    yield f"{rounds} round trips, with guard bytes, unchanged inputs and wrong keys"


def _exchange(tested: VariantUnderTest, seed: bytes) -> dict[str, bytes]:
    draw = NistDrbg(seed).draw
    keys = tested.opened.call("keygen", draw)
    sent = tested.opened.call("encaps", draw, pk=keys["pk"])
    return {"pk": keys["pk"], "sk": keys["sk"], "ct": sent["ct"], "ss": sent["ss"]}


def _decapsulate(tested: VariantUnderTest, sk: bytes, ct: bytes) -> bytes | None:
    """None if it rejects explicitly."""
    try:
        return tested.opened.call("decaps", sk=sk, ct=ct)["ss"]
    except Rejection:
        return None
