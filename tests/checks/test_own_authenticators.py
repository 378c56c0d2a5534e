"""A user's MAC or signature: its checks, and the constructions that it goes into."""

import json

import pytest
from kembench.build.upstream import locate_crate

REF = ("--target", "ref")
KMAC = """
#include <string.h>
#include "crypto_onetimeauth.h"
#include "fips202.h"
int crypto_onetimeauth(unsigned char *tag, const unsigned char *message, unsigned long long length,
                       const unsigned char *key) {
    shake256incctx sponge;
    shake256_inc_init(&sponge);
    shake256_inc_absorb(&sponge, key, 32);
    shake256_inc_absorb(&sponge, message, length);
    shake256_inc_finalize(&sponge);
    shake256_inc_squeeze(tag, CRYPTO_BYTES, &sponge);
    return 0;
}
"""
SIGNING = """
#include <string.h>
#include "crypto_sign.h"
#include "fips202.h"
#include "randombytes.h"
/* Both keys are the same. A signed message is a nonce, the message, and a tag of two lengths. */
int crypto_sign_keypair(unsigned char *pk, unsigned char *sk) {
    randombytes(sk, 32);
    memcpy(pk, sk, 32);
    return 0;
}
static size_t seal(unsigned char *tag, const unsigned char *in, size_t n, const unsigned char *k) {
    unsigned char all[32 + n];
    memcpy(all, k, 32);
    memcpy(all + 32, in, n);
    size_t length = in[0] & 1 ? 24 : 32;
    shake256(tag, length, all, sizeof all);
    return length;
}
int crypto_sign(unsigned char *sm, unsigned long long *smlen, const unsigned char *m,
                unsigned long long mlen, const unsigned char *sk) {
    randombytes(sm, 8);
    memcpy(sm + 8, m, mlen);
    *smlen = 8 + mlen + seal(sm + 8 + mlen, sm, 8 + mlen, sk);
    return 0;
}
int crypto_sign_open(unsigned char *m, unsigned long long *mlen, const unsigned char *sm,
                     unsigned long long smlen, const unsigned char *pk) {
    unsigned char tag[32];
    size_t length = sm[0] & 1 ? 24 : 32;
    if (smlen < 8 + length) return -1;
    *mlen = smlen - 8 - length;
    seal(tag, sm, 8 + *mlen, pk);
    memcpy(m, sm + 8, *mlen);
    return memcmp(tag, sm + 8 + *mlen, length) ? -1 : 0;
}
"""
TOYS = {
    "mac": (KMAC, {"KEYBYTES": 32, "BYTES": 20}),
    "sig": (SIGNING, {"PUBLICKEYBYTES": 32, "SECRETKEYBYTES": 32, "BYTES": 40}),
}


@pytest.fixture
def toy(tmp_path):
    """toy(kind, old, new) gives the option for that toy, with one change to its code."""

    def written(kind, old="", new="", name="own"):
        code, sizes = TOYS[kind]
        api = "".join(f"#define CRYPTO_{macro} {size}\n" for macro, size in sizes.items())
        assert old in code + api
        (tmp_path / "api.h").write_text(api.replace(old, new))
        (tmp_path / "toy.c").write_text(code.replace(old, new))
        return f"--impl={name}={tmp_path}"

    return written


def listed(kembench, *options):
    return {one["name"]: one for one in json.loads(kembench("list", "--json", *options).stdout)}


def test_a_mac_is_timed_alone_and_under_encrypt_then_mac(kembench, toy, cost_rows, tmp_path):
    own = toy("mac", name="my mac")
    variants = listed(kembench, "*/etm-my mac", "ml-kem-512/etm-my mac/ake", own)
    assert variants["ml-kem-768/etm-my mac"]["sizes"]["ct"] == 1088 + 20
    assert variants["ml-kem-768/etm-my mac"]["security"] == "single-use-key"
    assert variants["mceliece348864/etm-my mac"]["security"] == "unassessed"
    assert variants["ml-kem-512/etm-my mac/ake"]["security"] == "insecure"
    brief = ("--budget", "0.001", "--out", tmp_path / "run")
    kembench("bench", "mac/my mac", "ml-kem-512/etm-my mac", own, *REF, *brief)
    rows = {(row["variant"], row["operation"]): row for row in cost_rows(tmp_path / "run")}
    assert "no known answers" in rows["mac/my mac", "tag"]["note"]
    assert rows["ml-kem-512/etm-my mac", "decaps"]["baseline"] == "ml-kem-512/fo"


def test_a_signature_of_varying_length_goes_into_encrypt_then_sign(kembench, toy):
    own = toy("sig")
    signed = listed(kembench, "*/ets-own", own)
    assert len(signed) == 6
    assert signed["kyber512/ets-own"]["sizes"]["ct"] == 768 + 40
    output = kembench("kat", "sig/own", "kyber512/ets-own", "ml-kem-512/ets-own", own, *REF).stdout
    assert "every byte of the signature changed" in output
    assert output.count("every byte of ct changed") == 4


@pytest.mark.parametrize(
    ("kind", "old", "new", "message"),
    [
        ("mac", "message, length)", "message, length & ~1ull)", "leaves its tag the same"),
        (
            "mac",
            "message, length)",
            "message, length > 1500 ? 1500 : length)",
            "not change the tag",
        ),
        ("mac", "key, 32", "key, 0", "another key gives the same tag"),
        ("mac", "tag, CRYPTO_BYTES", "tag, CRYPTO_BYTES + 1", "overran a buffer"),
        ("mac", "tag, CRYPTO_BYTES", "tag, CRYPTO_BYTES - 1", "disagrees with itself"),
        ("sig", "*mlen, length) ?", "*mlen, length - 1) ?", "the signature was changed, and it is"),
        ("sig", "memcpy(all, k, 32)", "memset(all, 0, 32)", "another public key accepts"),
        ("sig", "all, sizeof all", "all, sizeof all - 1", "of the message was changed"),
        ("sig", "memcpy(pk, sk, 32)", "memcpy(pk, sk, 32), pk[32] = 0", "overran a buffer"),
    ],
)
def test_a_flaw_fails_it_and_all_that_stands_on_it(kembench, toy, kind, old, new, message):
    construction = "ml-kem-512/etm-own" if kind == "mac" else "ml-kem-512/ets-own"
    output = kembench("kat", f"{kind}/own", construction, toy(kind, old, new), *REF, exits=1).stdout
    assert message in output
    assert f"it stands on {kind}/own" in output


def test_a_mac_needs_a_key_of_32_bytes_and_a_name_of_its_own(kembench, toy):
    short = toy("mac", "KEYBYTES 32", "KEYBYTES 16")
    assert "CRYPTO_KEYBYTES must be 32" in kembench("list", short, exits=2).stderr
    assert "mac/gmac is given twice" in kembench("list", toy("mac", name="gmac"), exits=2).stderr


def test_pqcleans_signatures_work_as_they_are(kembench, tmp_path):
    schemes = locate_crate("pqcrypto-mlkem", "pqclean/crypto_sign").folder
    config = tmp_path / "own.toml"
    config.write_text(
        f"[impl.own]\nfolder = {json.dumps(str(schemes / 'ml-dsa-44/clean'))}\n"
        'same_as = "sig/ml-dsa-44"'
    )
    falcon = f"--impl=short={schemes / 'falcon-512/clean'}"
    chosen = ("sig/own", "ml-kem-512/ets-own", "sig/short", "--config", config, falcon)
    lines = kembench("kat", *chosen, *REF).stdout
    assert "the same bytes as sig/ml-dsa-44" in lines
    assert "the same bytes as ml-kem-512/ets-ml-dsa-44" in lines
    assert "ok    sig/short ref: no known answers" in lines
