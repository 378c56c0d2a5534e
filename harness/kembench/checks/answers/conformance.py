"""What any KEM must do, for one that the independent model does not know.

In every call the driver checks guard bytes and unchanged inputs. It also fills the outputs and the
stack with other bytes, so that a result that depends on either differs between two calls.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from kembench.catalog.additions import Waiver
from kembench.catalog.model import Variant
from kembench.checks.answers.drbg import NistDrbg, vector_seeds
from kembench.checks.answers.under_test import Depth, VariantUnderTest, flip
from kembench.checks.answers.waivers import waivable
from kembench.errors import CheckError
from kembench.worker.session import Rejection

SLOW_ROUNDS = 2
ROUND_TRIPS = {Depth.STANDARD: 5, Depth.FULL: 100}


def check_conformance(tested: VariantUnderTest) -> Iterator[str]:
    rounds = SLOW_ROUNDS if tested.variant.slow_keygen else ROUND_TRIPS.get(tested.depth, 2)
    earlier = None
    for count, seed in enumerate(islice(vector_seeds(), rounds)):
        made = _exchange(tested, seed)
        expect_repeatable(tested, f"round trip {count}", made, partial(_exchange, tested, seed))
        if _decapsulate(tested, made, made["ct"]) != made["ss"]:
            raise CheckError(
                f"round trip {count}: it disagrees with itself: decapsulation gives another ss"
            )
        if earlier and _decapsulate(tested, made | {"sk": earlier["sk"]}, made["ct"]) == made["ss"]:
            raise CheckError(f"round trip {count}: another secret key gives the same ss")
        earlier = made
        for place in (0, len(made["ct"]) // 2, len(made["ct"]) - 1):
            changed = flip(made["ct"], place)
            secret = _decapsulate(tested, made, changed)
            case = f"round trip {count}, byte {place} of ct changed"
            if secret != _decapsulate(tested, made, changed):
                raise CheckError(f"{case}: it disagrees with itself: ss differs between two calls")
    yield f"{rounds} round trips, with guard bytes, unchanged inputs and wrong keys"


def may_have_own_randomness(variant: Variant) -> bool:
    """`same_as` finds that out, and then holds the code to its model in another way."""
    return variant.same_as is not None or variant.waived == Waiver.RANDOM_SOURCE


def expect_repeatable(
    tested: VariantUnderTest,
    case: str,
    made: dict[str, bytes],
    make: Callable[[], dict[str, bytes]],
) -> None:
    again = made if may_have_own_randomness(tested.variant) else make()
    for name, value in made.items():
        if again[name] != value:
            message = (
                f"{case}: it disagrees with itself: the same random bytes gave another {name}. "
                "Write all of it, and take randomness only from randombytes, or set `same_as`"
            )
            raise waivable(tested, Waiver.RANDOM_SOURCE, message)


def _exchange(tested: VariantUnderTest, seed: bytes) -> dict[str, bytes]:
    draw = NistDrbg(seed).draw
    made = tested.opened.call("keygen", draw)
    keys = {name: made[name] for name in made.data}
    sent = tested.opened.call("encaps", draw, **tested.inputs("encaps", keys))
    return keys | {"ct": sent["ct"], "ss": sent["ss"]}


def _decapsulate(tested: VariantUnderTest, keys: dict[str, bytes], ct: bytes) -> bytes | None:
    """None if it rejects explicitly."""
    try:
        return tested.opened.call("decaps", **tested.inputs("decaps", keys | {"ct": ct}))["ss"]
    except Rejection:
        return None
