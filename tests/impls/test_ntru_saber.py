"""NTRU and Saber through `call`, against the independent model."""

import model
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from model.answers import flip_bit
from model.hashes import shake256, shake256_stream

SEEDS = st.binary(max_size=8)
RANDOM_BYTES = 4096
"""More than any one operation draws."""


@pytest.mark.parametrize("name", ["lightsaber/fo", "ntruhps2048509/fo"])
def test_kem_gives_the_bytes_of_the_model(call, target, name):
    ask, kem = call(name, target), model.kem(name)

    @settings(max_examples=6)
    @given(SEEDS, SEEDS, st.integers(0, 698))
    def check(seed, coins, offset):
        pk, sk = kem.keygen(shake256_stream(seed))
        ct, ss = kem.encaps(pk, shake256_stream(coins))
        assert ask("keygen", random=shake256(seed, RANDOM_BYTES)) == {"pk": pk, "sk": sk}
        assert ask("encaps", pk=pk, random=shake256(coins, RANDOM_BYTES)) == {"ct": ct, "ss": ss}
        assert ask("decaps", sk=sk, ct=ct) == {"ss": ss}
        # NTRU's last bit is padding.
        for altered in (flip_bit(ct, offset), ct[:-1] + bytes([ct[-1] ^ 0x80])):
            assert ask("decaps", sk=sk, ct=altered) == {"ss": kem.rejection_key(sk, altered)}

    check()
