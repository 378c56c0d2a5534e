"""ElGamal through `call`: honest bytes, scalars out of range, and points that do not decode."""

import io

import model
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from model.answers import flip_bit
from model.elgamal import GENERATOR, ORDER, POINT_BYTES, PRIME, compress, decompress
from model.hashes import shake256, shake256_stream

ETM = "elgamal-p256/etm-poly1305"
KEMS = pytest.mark.parametrize("name", ["elgamal-p256/fo", ETM])
SEEDS = st.binary(max_size=8)
INVALID_POINTS = {
    "zeros": bytes(POINT_BYTES),
    "uncompressed prefix": b"\4" + compress(GENERATOR)[1:],
    "x off the curve": b"\2" + (1).to_bytes(32),
    "x = p, an alias of the valid x = 0": b"\2" + PRIME.to_bytes(32),
}


@KEMS
def test_kem_gives_the_bytes_of_the_model(call, target, name):
    ask, kem = call(name, target), model.kem(name)

    @settings(max_examples=10)
    @given(SEEDS, SEEDS, st.integers(0, 2 * POINT_BYTES - 1))
    def check(seed, coins, offset):
        pk, sk = kem.keygen(shake256_stream(seed))
        ct, ss = kem.encaps(pk, shake256_stream(coins))
        assert ask("keygen", random=shake256(seed, 64)) == {"pk": pk, "sk": sk}
        assert ask("encaps", pk=pk, random=shake256(coins, 64)) == {"ct": ct, "ss": ss}
        assert ask("decaps", sk=sk, ct=ct) == {"ss": ss}
        altered = flip_bit(ct, offset)
        assert ask("decaps", sk=sk, ct=altered) == {"ss": kem.rejection_key(sk, altered)}

    check()


def test_scalars_out_of_range_are_drawn_again(call, target):
    random = b"".join(value.to_bytes(32) for value in (0, ORDER, 2**256 - 1, ORDER - 1, 7))
    pk, sk = model.kem(ETM).keygen(io.BytesIO(random).read)
    assert int.from_bytes(sk[:32]) == ORDER - 1
    assert call(ETM, target)("keygen", random=random) == {"pk": pk, "sk": sk}


@KEMS
@pytest.mark.parametrize("point", INVALID_POINTS.values(), ids=INVALID_POINTS)
def test_invalid_point(call, target, name, point):
    assert decompress(point) is None
    ask, kem = call(name, target), model.kem(name)
    pk, sk = kem.keygen(shake256_stream(b"key"))
    honest, _ = kem.encaps(pk, shake256_stream(b"coins"))
    for start in (0, POINT_BYTES):
        ct = honest[:start] + point + honest[start + POINT_BYTES :]
        assert ask("decaps", sk=sk, ct=ct) == {"ss": kem.rejection_key(sk, ct)}
    assert list(ask("encaps", pk=point)) == ["error"]


@pytest.mark.parametrize("claimed", [bytes(POINT_BYTES), compress(GENERATOR)], ids=["0", "G"])
def test_no_tag_rescues_a_ciphertext_that_does_not_decode(call, target, claimed):
    ask, etm = call(ETM, target), model.kem(ETM)
    pk, sk = etm.keygen(shake256_stream(b"key"))
    at_infinity = compress(GENERATOR) + pk
    for c in (at_infinity, *(point + compress(GENERATOR) for point in INVALID_POINTS.values())):
        ct, _ = etm.seal(pk, claimed, c)
        assert ask("decaps", sk=sk, ct=ct) == {"ss": etm.rejection_key(sk, ct)}


def test_fo_rejects_a_plaintext_at_infinity(call, target):
    name = "elgamal-p256/fo"
    pk, sk = model.kem(name).keygen(shake256_stream(b"key"))
    ct = compress(GENERATOR) + pk
    assert call(name, target)("decaps", sk=sk, ct=ct) == {"ss": shake256(sk[-32:] + ct)}
