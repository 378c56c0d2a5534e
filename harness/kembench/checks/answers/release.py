"""The known answers of a yardstick: those of the release of liboqs that it is built from."""

import hashlib
from collections.abc import Iterator
from itertools import chain, islice

from kembench.build.upstream import locate_pinned
from kembench.catalog.liboqs_release import KNOWN_ANSWERS, known_answers
from kembench.checks.answers.drbg import NIST_VECTORS, SEED_BYTES
from kembench.checks.answers.under_test import Depth, VariantUnderTest
from kembench.checks.answers.upstream_digests import Vector, check_digest
from kembench.errors import MachineError

HQC_DOMAINS = (1, 0)
"""HQC's vectors come from SHAKE256 with one of these bytes, or in old releases from NIST's DRBG."""


class HqcGenerator:
    def __init__(self, seed: bytes, domain: int) -> None:
        self._shake = hashlib.shake_256(seed + bytes([domain]))
        self._drawn = 0

    def draw(self, length: int) -> bytes:
        start, self._drawn = self._drawn, self._drawn + length
        return self._shake.digest(self._drawn)[start:]


def check_release(tested: VariantUnderTest, nist_vectors: Iterator[Vector]) -> Iterator[str]:
    catalog, algorithm = tested.build.catalog, tested.variant.answers.release
    own = catalog.additions.sources.get("liboqs")
    digests = known_answers(own or locate_pinned(catalog, "liboqs").folder).get(algorithm, {})
    if "single" not in digests:
        raise MachineError(f"cannot read the known answers of {algorithm} in {KNOWN_ANSWERS}")
    vectors = nist_vectors
    if tested.variant.variables["FAMILY"] == "HQC":
        for domain in HQC_DOMAINS:
            if _digest(next(_hqc_vectors(tested, domain))) == digests["single"]:
                vectors = _hqc_vectors(tested, domain)
    source = "your checkout's own" if own else "upstream"
    first = next(vectors)
    check_digest(tested, [first], digests["single"])
    yield f"{source} (first vector)"
    if tested.depth < Depth.FULL:
        return
    if "all" in digests:
        every = islice(chain([first], vectors), NIST_VECTORS)
        yield f"{source} ({check_digest(tested, every, digests['all'])} vectors)"
    else:
        yield "this release has no further vectors"


def _digest(vector: Vector) -> str:
    return hashlib.sha256(vector.text().encode()).hexdigest()


def _hqc_vectors(tested: VariantUnderTest, domain: int) -> Iterator[Vector]:
    master = HqcGenerator(bytes(range(SEED_BYTES)), domain)
    for count in range(NIST_VECTORS):
        seed = master.draw(SEED_BYTES)
        draw = HqcGenerator(seed, domain).draw
        keys = tested.opened.call("keygen", draw)
        sent = tested.opened.call("encaps", draw, pk=keys["pk"])
        fields = {"pk": keys["pk"], "sk": keys["sk"], "ct": sent["ct"], "ss": sent["ss"]}
        yield Vector(count, {"seed": seed, **fields})
