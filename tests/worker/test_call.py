"""`call` against the independent model, and on bad requests."""

import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from model import macs
from model.variants import kem

KEMS = ["ml-kem-512/fo", "ml-kem-768/etm-poly1305", "ml-kem-1024/plus-kmac256", "kyber512/fo"]
SEEDS = st.binary(min_size=64, max_size=64)


def flip_bit(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


@pytest.mark.parametrize("name", KEMS)
def test_kem_gives_the_bytes_of_the_model(call, target, name):
    ask, model = call(name, target), kem(name)

    @settings(max_examples=6)
    @given(SEEDS, SEEDS, st.integers(0, 8 * 752 - 1), st.integers(1, 128))
    def check(seed, coins, body_bit, bit_from_end):
        pk, sk = model.keygen(io.BytesIO(seed).read)
        ct, ss = model.encaps(pk, io.BytesIO(coins).read)
        for key_checks in (0, 1):
            setting = {"key_checks": key_checks}
            assert ask("keygen", random=seed, **setting) == {"pk": pk, "sk": sk}
            assert ask("encaps", pk=pk, random=coins, **setting) == {"ct": ct, "ss": ss}
            assert ask("decaps", sk=sk, ct=ct, **setting) == {"ss": ss}
            for altered in (flip_bit(ct, body_bit), flip_bit(ct, 8 * len(ct) - bit_from_end)):
                rejection = model.rejection_key(sk, altered)
                assert ask("decaps", sk=sk, ct=altered, **setting) == {"ss": rejection}

    check()


@pytest.mark.parametrize("name", KEMS[:3])
def test_fo_and_etm_refuse_the_same_bad_keys(call, target, name):
    ask = call(name, target)
    keys = ask("keygen", random=bytes(64))
    pk, sk, ct = keys["pk"], keys["sk"], ask("encaps", pk=keys["pk"])["ct"]
    for place in (0, (len(pk) - 32) * 8 - 12):
        for coefficient in (3328, 3329, 4095):
            changed = int.from_bytes(pk, "little") & ~(0xFFF << place) | coefficient << place
            key = changed.to_bytes(len(pk), "little")
            assert ("error" in ask("encaps", pk=key, key_checks=1)) == (coefficient >= 3329)
            assert "ct" in ask("encaps", pk=key, key_checks=0)
    for byte_from_end, refused in ((65, True), (64, True), (33, True), (32, False)):
        key = flip_bit(sk, 8 * (len(sk) - byte_from_end))
        assert ("error" in ask("decaps", sk=key, ct=ct, key_checks=1)) == refused
        assert "ss" in ask("decaps", sk=key, ct=ct, key_checks=0)


@pytest.mark.parametrize("mac", macs.NAMES)
def test_mac_at_any_length(call, target, mac):
    ask = call(f"mac/{mac}", target)

    @settings(max_examples=30)
    @given(st.binary(min_size=32, max_size=32), st.binary(max_size=300), st.integers(1, 300))
    def check(key, part, repeats):
        for message in (part, part * repeats):
            assert ask("tag", key=key, message=message) == {"tag": macs.tag(mac, key, message)}

    check()


def test_without_random_each_key_is_new(call, target):
    ask = call("ml-kem-512/fo", target)
    ask("keygen", random=bytes(64))
    assert ask("keygen")["pk"] != ask("keygen")["pk"]


BAD_LINES = {
    "keygen": "the line is not JSON",
    "[" * 5000: "the line is not JSON",
    "[]": "must be a JSON object",
    '{"op": "sign"}': "op must be one of keygen, encaps, decaps",
    '{"op": "encaps"}': "encaps needs the field pk",
    '{"op": "encaps", "pk": "00"}': "pk must have 800 bytes, not 1",
    '{"op": "encaps", "pk": 7}': "pk must be a string of hex digits",
    '{"op": "keygen", "random": "abc"}': "random must be a string of hex digits",
    '{"op": "keygen", "randon": ""}': "unknown field 'randon'",
    '{"op": "keygen", "key_checks": true}': "key_checks must be a whole number",
    '{"op": "keygen", "random": ""}': "random ran out: it has 0 bytes, and keygen drew 64",
    json.dumps({"op": "keygen", "random": "00" * 63}): "random ran out: it has 63 bytes",
}


def test_bad_lines_get_errors_and_the_next_is_served(kembench):
    good = json.dumps({"op": "keygen", "random": "00" * 64})
    given_text = "\ufeff" + "\r\n".join([*BAD_LINES, "", good])
    output = kembench("call", "ml-kem-512/fo", given=given_text, exits=2).stdout
    *errors, last = map(json.loads, output.splitlines())
    for answer, message in zip(errors, BAD_LINES.values(), strict=True):
        assert list(answer) == ["error"]
        assert message in answer["error"]
    pk, sk = kem("ml-kem-512/fo").keygen(bytes)
    assert last == {"pk": pk.hex(), "sk": sk.hex()}


def test_a_surplus_of_random_bytes_is_counted_and_changes_nothing(kembench):
    pk, sk = kem("ml-kem-512/fo").keygen(bytes)
    keys = {"pk": pk.hex(), "sk": sk.hex()}
    requests = [{"op": "keygen", "random": "00" * 64 + "ff" * surplus} for surplus in (0, 1, 36)]
    given_text = "\n".join(map(json.dumps, requests))
    output = kembench("call", "ml-kem-512/fo", "--target", "ref", given=given_text).stdout
    assert list(map(json.loads, output.splitlines())) == [
        keys,
        keys | {"unused_random": 1},
        keys | {"unused_random": 36},
    ]
