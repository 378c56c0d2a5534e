"""The known answers of a signature scheme."""

import hashlib
from collections.abc import Iterator
from typing import Any

from kembench.checks.answers.acvp import acvp_tests
from kembench.checks.answers.drbg import NIST_VECTORS, SEED_BYTES, NistDrbg
from kembench.checks.answers.forgeries import check_any_signature, check_unmodelled
from kembench.checks.answers.under_test import (
    Depth,
    VariantUnderTest,
    expect_bytes,
    expect_digests,
    flip,
)
from kembench.errors import CheckError
from kembench.worker.streams import ByteStream


def check_signature(tested: VariantUnderTest) -> Iterator[str]:
    name = tested.variant.answers.liboqs
    if not name:
        yield from check_unmodelled(tested, check_any_signature)
        return
    expected = tested.liboqs_file("tests/KATs/sig/kats.json")[name]
    full = tested.depth >= Depth.FULL
    master, digest = NistDrbg(bytes(range(SEED_BYTES))), hashlib.sha256()
    for count in range(NIST_VECTORS if full else 1):
        text = _vector(tested, count, master.draw(SEED_BYTES), master.draw(33 * (count + 1)))
        digest.update((f"\n{text}" if count else text).encode())
        if count == 0 and digest.hexdigest() != expected["single"]:
            raise CheckError("vector 0: the digest of pk, sk and sm differs from upstream's")
    yield "upstream (first vector, and a changed signature)"
    if full:
        if digest.hexdigest() != expected["all"]:
            raise CheckError("vectors 1 to 99: the digest of pk, sk and sm differs from upstream's")
        yield f"upstream ({NIST_VECTORS} vectors)"
    if name.startswith("ML-DSA") and tested.depth >= Depth.STANDARD:
        tests = acvp_tests(tested, "ML-DSA-{}-FIPS204", name, ("keyGen", "sigGen", "sigVer"))
        # Pre-hashing and the internal interface are outside the scheme's public functions.
        pure = [test for test in tests if test.get("preHash", "pure") == "pure"]
        for test in pure:
            _check_acvp(tested, test)
        yield f"ACVP ({len(pure)} tests)"


def _vector(tested: VariantUnderTest, count: int, seed: bytes, message: bytes) -> str:
    call, draw = tested.opened.call, NistDrbg(seed).draw
    keys = call("keygen", draw)
    pk, sk = keys["pk"], keys["sk"]
    signature = call("sign", draw, sk=sk, message=message)["signature"]
    case = f"vector {count}"
    if stored := tested.model_answers().get(str(count)):
        expect_digests(case, {"pk": pk, "sk": sk, "signature": signature}, stored)
    for tried, valid in ((signature, b"\1"), (flip(signature, 50), b"\0")):
        found = call("verify", pk=pk, message=message, signature=tried)["valid"]
        expect_bytes(case if tried == signature else f"{case}, changed", "valid", found, valid)
    signed = signature + message
    fields = {
        "count": count,
        "seed": seed,
        "mlen": len(message),
        "msg": message,
        "pk": pk,
        "sk": sk,
    }
    return "".join(
        f"{name} = {value.hex().upper() if isinstance(value, bytes) else value}\n"
        for name, value in (fields | {"smlen": len(signed), "sm": signed}).items()
    )


def _check_acvp(tested: VariantUnderTest, test: dict[str, Any]) -> None:
    def given(*names: str) -> dict[str, bytes]:
        return {name: bytes.fromhex(test[name]) for name in names}

    call = tested.opened.call
    if test["mode"] == "keyGen":
        answer = call("keygen", ByteStream(bytes.fromhex(test["seed"])).draw)
        expected = given("pk", "sk")
    elif test["mode"] == "sigGen":
        rnd = ByteStream(bytes.fromhex(test.get("rnd", "00" * 32)))
        answer, expected = (
            call("sign", rnd.draw, **given("sk", "message", "context")),
            given("signature"),
        )
    else:
        answer = call("verify", **given("pk", "message", "context", "signature"))
        expected = {"valid": bytes([test["testPassed"]])}
    for name, value in expected.items():
        expect_bytes(f"ACVP {test['mode']} test {test['tcId']}", name, answer[name], value)
