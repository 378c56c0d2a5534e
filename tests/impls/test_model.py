"""The Python model against published vectors, and the catalog's answers against the model."""

import hashlib
import json
from dataclasses import replace

import model
import pytest
from model import answers, macs, nist, published
from model.answers import flip_bit
from model.ets import ETS
from model.signatures import SIGNATURES
from model.variants import FAMILIES, KEMS, MCELIECE

PUBLISHED_TAGS = [
    pytest.param(
        "poly1305",
        "85d6be7857556d337f4452fe42d506a80103808afb0db2fd4abff6af4149f51b",
        b"Cryptographic Forum Research Group",
        "a8061dc1305136c6c22b8baf0c0127a9",
        id="RFC 8439, 2.5.2",
    ),
    pytest.param("gmac", "00" * 32, b"", "530f8afbc74536b9a963b4f1c4cb738b", id="GCM, case 13"),
    pytest.param(
        "cmac",
        "603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4",
        bytes.fromhex("6bc1bee22e409f96e93d7e117393172a"),
        "28a7023f452e8f82bd4bf28d8c37c35c",
        id="SP 800-38B, example 10",
    ),
    pytest.param(
        "kmac256",
        bytes(range(0x40, 0x60)).hex(),
        bytes(range(200)),
        "75358cf39e41494e949707927cee0af20a3ff553904c86b08f21cc414bcfd691"
        "589d27cf5e15369cbbff8b9a4c2eb17800855d0235ff635da82533ec6b759b69",
        id="SP 800-185, sample 5",
    ),
]


@pytest.mark.parametrize("file", [*FAMILIES, "mac", "sig", "ets"])
def test_stored_answers_are_the_models(file):
    stored = (answers.FOLDER / f"{file}.json").read_text()
    assert stored.splitlines() == answers.render(file).splitlines(), "run `make answers`"


@pytest.mark.parametrize("primitive", ["mceliece348864", "mceliece348864-2019"])
def test_stored_mceliece_answers_are_the_models(primitive):
    """Each set needs a build and a key pair, so the smallest stands for its generation."""
    stored = json.loads((answers.FOLDER / "mceliece.json").read_text())
    assert list(stored) == [name for variants in MCELIECE.values() for name in variants]
    rebuilt = answers.mceliece_answers(primitive)
    assert {name: stored[name] for name in rebuilt} == rebuilt, "run `make answers`"


@pytest.mark.parametrize("kem", [one for one in answers.PROTOCOL_KEMS if one in KEMS])
def test_stored_protocol_answers_are_the_models(kem):
    stored = json.loads((answers.FOLDER / "protocols.json").read_text())
    over_kem = {name: cases for name, cases in stored.items() if name.startswith(f"{kem}/")}
    assert over_kem == answers.protocol_answers(kem), "run `make answers`"


def test_a_mceliece_key_pair_that_is_not_upstreams_is_refused(monkeypatch):
    name = "mceliece348864/fo"
    fo = model.kem(name)
    blank = replace(fo.pke, key_pair=lambda seed: (bytes(261120), bytes(6492)))
    monkeypatch.setitem(MCELIECE, "mceliece348864", {name: replace(fo, pke=blank)})
    with pytest.raises(ValueError, match="upstream's digest"):
        answers.mceliece_answers("mceliece348864")


def test_a_signature_scheme_that_is_not_upstreams_is_refused(monkeypatch):
    monkeypatch.setitem(SIGNATURES, "dilithium2", SIGNATURES["ml-dsa-44"])
    with pytest.raises(ValueError, match="upstream's digest"):
        answers.signature_case("dilithium2")


@pytest.mark.parametrize("name", ["kyber512/ets-dilithium2", "ml-kem-512/ets-ml-dsa-44"])
def test_ets_gives_the_fo_secret_only_for_what_the_sender_signed(name):
    ets, draw = ETS[name], nist.drbg(nist.kem_seed(0))
    keys = ets.keygen(draw)
    ct, ss = ets.encaps(keys.pk, keys.sign_sk, draw)
    assert ets.decaps(keys.sk, keys.sign_pk, ct) == ss
    for altered in (flip_bit(ct, 0), flip_bit(ct, -100)):
        assert ets.decaps(keys.sk, keys.sign_pk, altered) == ets.rejection_key(keys.sk, altered)


def test_every_stored_file_comes_from_the_model():
    assert {path.stem for path in answers.FOLDER.glob("*.json")} == set(answers.FILES)


@pytest.mark.parametrize(("name", "key", "message", "tag"), PUBLISHED_TAGS)
def test_mac_gives_the_published_tag(name, key, message, tag):
    assert macs.tag(name, bytes.fromhex(key), message, len(tag) // 2).hex() == tag


def test_mac_refuses_sizes_that_it_does_not_have():
    with pytest.raises(ValueError, match="32 bytes, not 16"):
        macs.tag("cmac", bytes(16), b"")
    with pytest.raises(ValueError, match="16 bytes, not 24"):
        macs.tag("cmac", bytes(32), b"", 24)


@pytest.mark.parametrize("primitive", [one for one in published.DIGESTS if one not in MCELIECE])
def test_fo_gives_the_known_answer_of_upstream(primitive):
    assert nist.vector(model.kem(f"{primitive}/fo"), 0).digest() == published.DIGESTS[primitive]


@pytest.mark.parametrize("name", KEMS)
def test_only_the_honest_ciphertext_is_accepted(name):
    kem = model.kem(name)
    vector = nist.vector(kem, 0)
    assert kem.decaps(vector.sk, vector.ct) == vector.ss
    for offset in (0, -1):
        altered = flip_bit(vector.ct, offset)
        assert kem.decaps(vector.sk, altered) == kem.rejection_key(vector.sk, altered) != vector.ss


def test_etm_rejects_with_the_whole_ciphertext_and_plus_with_the_tag():
    etm, plus = model.kem("ml-kem-512/etm-gmac"), model.kem("ml-kem-512/plus-gmac")
    vector = nist.vector(etm, 0)
    z, altered = vector.sk[-32:], flip_bit(vector.ct, 0)
    assert etm.decaps(vector.sk, altered) == hashlib.shake_256(z + altered).digest(32)
    assert plus.decaps(vector.sk, altered) == hashlib.sha3_256(z + altered[-16:]).digest()
