"""Faults of the kinds that real KEMs have shipped, planted in the example KEM."""

import hashlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kembench.checks.answers.tampering import SOME_BITS, ChangedBit, judge_changes
from kembench.errors import CheckError

COMPARISON = "difference |= ct[i] ^ again[i];"
SELECTION = "for (int i = 0; i < CRYPTO_BYTES; i++)\n        ss[i] ^="
REJECTION = "shake256(rejection, sizeof rejection, input, sizeof input);"
DECRYPTION = "lwe_decrypt(m, ct, sk);"
DRAW = "randombytes(m, sizeof m);"

LAST_LINES = "ss[i] ^= rejected & (ss[i] ^ rejection[i]);\n"
HASHES_CT = (
    ("pk);\n    return 0;", "pk);\n    bind(ss, ct);\n    return 0;"),
    (LAST_LINES, f"{LAST_LINES}    bind(ss, ct);\n"),
    (
        "static void encapsulate",
        "static void bind(uint8_t *ss, const uint8_t *ct) { uint8_t both[32 + 4096];\n"
        "memcpy(both, ss, 32); memcpy(both + 32, ct, CRYPTO_CIPHERTEXTBYTES);\n"
        "shake256(ss, 32, both, 32 + CRYPTO_CIPHERTEXTBYTES); }\nstatic void encapsulate",
    ),
)
"""As in round-3 Kyber, the ciphertext goes into the key even when it is accepted."""
SKIPS_A_BYTE = (COMPARISON, f"if (i != 77) {COMPARISON}")
REFUSES = ("    volatile uint8_t rejected", "if (difference) return -1;\nint rejected")

FAULTS = {
    "skips-a-byte": (COMPARISON, f"if (i != 77) {COMPARISON}", r"byte 77 of ct, .* accepted"),
    "weak-mask": ("-difference >> 8", "-difference >> 31", r"shares 2\d\d of 256 bits"),
    "keeps-a-byte": (SELECTION, SELECTION.replace("i = 0", "i = 1"), r"of byte 0 of the rejection"),
    "constant-rejection": (
        REJECTION,
        REJECTION.replace("sizeof input", "CRYPTO_BYTES"),
        "does not depend on the whole ciphertext",
    ),
    "short-hash": (
        REJECTION,
        REJECTION.replace("sizeof input", "sizeof input - 1"),
        "does not depend on the whole ciphertext",
    ),
    "needs-alignment": (
        DECRYPTION,
        f"if ((uintptr_t)ct % 2) __builtin_trap(); {DECRYPTION}",
        "decaps, with its buffers at odd addresses: it seems that it needs aligned buffers",
    ),
    "reads-too-far": (
        DECRYPTION,
        f"(void)((volatile const uint8_t *)ct)[CRYPTO_CIPHERTEXTBYTES]; {DECRYPTION}",
        "decaps, with its buffers at the end of a page: it seems that it reads beyond a buffer",
    ),
    "never-frees": (
        DRAW,
        f"void *volatile kept = __builtin_malloc(100); {DRAW}",
        # glibc takes 112 bytes for each, or all of a free block of 128, which it cannot split.
        "never frees some of its heap, which grows by (11[2-9]|12[0-8]) bytes",
    ),
    "frees-only-on-success": (
        "    volatile uint8_t rejected",
        "void *volatile p = __builtin_malloc(100); if (!difference) __builtin_free(p);\n"
        "volatile uint8_t rejected",
        "never frees some of its heap",
    ),
    "reads-the-stack": (
        DRAW,
        f"volatile uint8_t old[8192]; {DRAW} m[0] ^= old[4000];",
        "the same random bytes gave another ct",
    ),
}
FAULTS_OF_FULL = {
    "skips-a-bit": (
        COMPARISON,
        "difference |= (ct[i] ^ again[i]) & (i == 76 ? 0xfd : 0xff);",
        "byte 76 of ct, with bit 1 changed: it is accepted",
    ),
    "rarely-wrong": (
        DECRYPTION,
        f"{DECRYPTION} if (m[0] == 7 && m[1] < 64) m[2] ^= 1;",
        r"further round trip \d+: it disagrees with itself",
    ),
}
SOUND = {
    "sound": (DRAW, DRAW),
    "sets-up-once": (DRAW, f"static void *p; if (!p) p = __builtin_malloc(100); {DRAW}"),
    "rejects-explicitly": REFUSES,
}


@pytest.fixture(scope="module")
def kat_lines(kembench, toy_kem, tmp_path_factory):
    """kat_lines(changes, *options) gives the line of `kat` for each changed copy of the KEM."""

    def run(changes, *options):
        arguments = []
        for name, own in changes.items():
            source = toy_kem(tmp_path_factory.mktemp(name)) / "kem.c"
            for old, new in [own[:2]] if isinstance(own, tuple) else own:
                assert old in source.read_text()
                source.write_text(source.read_text().replace(old, new))
            arguments.append(f"--impl={name}={source.parent}")
        output = kembench("kat", *arguments, *options, exits=1).stdout
        return {line.split()[1].removeprefix("ext/"): line for line in output.splitlines()}

    return run


@pytest.fixture(scope="module")
def lines(kat_lines):
    return kat_lines(FAULTS | SOUND)


@pytest.mark.parametrize("name", FAULTS)
def test_fault_is_named(lines, name):
    assert re.match(rf"FAIL .*{FAULTS[name][2]}", lines[name])


@pytest.mark.parametrize("name", SOUND)
def test_sound_code_passes_every_check(lines, name):
    assert lines[name].startswith("ok ")
    assert lines[name].endswith(
        "every byte of ct changed; buffers at odd addresses and at the end of a page; heap freed"
    )


def test_acceptance_shows_where_the_key_is_bound_to_the_ciphertext(kat_lines):
    changes = {
        "sound": [*HASHES_CT],
        "implicit": [*HASHES_CT, SKIPS_A_BYTE],
        "explicit": [*HASHES_CT, SKIPS_A_BYTE, REFUSES],
        "no-z": [("memcpy(input, sk + REJECTION_AT, CRYPTO_BYTES);", "memcpy(input, sk, 32);")],
    }
    found = kat_lines(changes)
    assert "; every byte of ct changed; " in found["sound"]
    assert re.match(r"FAIL .*byte 77 .*does not depend on the rejection secret", found["implicit"])
    assert re.match(r"FAIL .*byte 77 .*where most changes are refused", found["explicit"])
    assert "no rejection secret found" in found["no-z"]


def test_full_finds_one_bit_and_a_rare_failure(kat_lines):
    found = kat_lines(FAULTS_OF_FULL, "--full")
    for name, (_, _, message) in FAULTS_OF_FULL.items():
        assert re.match(rf"FAIL .*{message}", found[name])


@pytest.mark.parametrize("width", [4, 5, 10, 11])
def test_each_byte_has_a_change_that_keeps_a_kyber_plaintext(width):
    """It moves a coefficient by at most q/16, or by q/8 in the short half of the ciphertext."""
    highest_harmless = width - (4 if width > 5 else 3)
    for byte in range(width * len(SOME_BITS)):
        weights = [(8 * byte + bit) % width for bit in SOME_BITS[byte % len(SOME_BITS)]]
        assert min(weights) <= highest_harmless


def unrelated_changes(seed):
    def key(byte):
        return hashlib.shake_256(seed + byte.to_bytes(2)).digest(32)

    return key(999), [ChangedBit(byte, 0, key(byte)) for byte in range(200)]


@given(st.binary(max_size=8))
def test_unrelated_keys_pass(seed):
    secret, changes = unrelated_changes(seed)
    judge_changes(changes, secret, range(0))
    with pytest.raises(CheckError, match=r"byte 200 of ct, .* accepted"):
        judge_changes([*changes, ChangedBit(200, 0, secret)], secret, range(0))


@given(st.binary(max_size=8), st.integers(0, 255))
def test_any_one_leaked_bit_is_found(seed, bit):
    secret, changes = unrelated_changes(seed)

    def leaking(change):
        key = bytearray(change.secret)
        key[bit // 8] ^= (key[bit // 8] ^ secret[bit // 8]) & (1 << bit % 8)
        return ChangedBit(change.byte, 0, bytes(key))

    with pytest.raises(CheckError, match=f"bit {bit % 8} of byte {bit // 8} .* 200 of 200"):
        judge_changes(list(map(leaking, changes)), secret, range(0))


def test_a_key_may_repeat_only_where_that_is_documented():
    secret, changes = unrelated_changes(b"")
    changes[5] = ChangedBit(5, 0, changes[4].secret)
    judge_changes(changes, secret, range(4, 6))
    with pytest.raises(CheckError, match="does not depend on the whole ciphertext"):
        judge_changes(changes, secret, range(5, 100))
