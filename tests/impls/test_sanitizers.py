"""Our C without warnings, under AddressSanitizer and UBSan."""

import pytest

SANITIZED = {
    "KEMBENCH_OWN_CFLAGS": "-Werror -fsanitize=address,undefined -fno-sanitize-recover=all",
    # What a piece allocates at set-up is kept until the worker exits.
    "ASAN_OPTIONS": "detect_leaks=0",
}
VARIANTS = (
    "ml-kem-768/fo",
    "ml-kem-768/etm-poly1305",
    "ml-kem-768/plus-kmac256",
    "kyber512/fo",
    "elgamal-p256/fo",
    "elgamal-p256/etm-cmac",
    "lightsaber/fo",
    "mceliece348864/etm*-gmac",
)
MACS = ("mac/poly1305", "mac/gmac", "mac/cmac", "mac/kmac256")


def test_known_answers_and_timing_are_clean(kembench, cost_rows, target, tmp_path):
    sanitized = kembench.using(**SANITIZED)
    sanitized("kat", *VARIANTS, *MACS, "--target", target)
    options = ("--set", "bytes=0,33", "--budget", "0.001", "--out", tmp_path)
    sanitized("bench", VARIANTS[1], *MACS, "--target", target, *options)
    assert [bool(row["estimate"]) for row in cost_rows(tmp_path)] == [True] * (2 * 4 + 8 * 2)


def test_protocols_are_clean(kembench, cost_rows, target, tmp_path):
    sanitized = kembench.using(**SANITIZED)
    sanitized("kat", "kyber512/fo/*", "--target", target)
    options = ("--set", "parties=3", "--set", "sampled=0,2", "--budget", "0.001", "--out", tmp_path)
    sanitized("bench", "kyber512/fo/*", "--target", target, *options)
    costs = cost_rows(tmp_path)
    assert [bool(row["estimate"]) for row in costs] == [True] * (3 + 2 * 3 + 2 + 2 * 2 * 5)


def test_signatures_and_masking_are_clean(kembench, cost_rows, target, tmp_path):
    sanitized = kembench.using(**SANITIZED)
    signed = ("sig/falcon512", "sig/ml-dsa-44", "kyber512/ets-dilithium2")
    masked = ("kyber512/ets-dilithium2-masked", "kyber512/fo-masked", "ml-kem-1024/fo-masked")
    sanitized("kat", *signed, *masked, "--target", target)
    options = ("--set", "shares=7", "--set", "spa=1", "--budget", "0.001", "--out", tmp_path)
    sanitized("bench", signed[1], masked[0], "--target", target, *options)
    costs = cost_rows(tmp_path)
    assert [bool(row["estimate"]) for row in costs] == [True] * (3 + 2 * 4)


@pytest.mark.parametrize(
    ("mistake", "exposed_by"),
    [
        ("((volatile uint8_t *)message)[length + 1] = 0;", "heap-buffer-overflow"),
        ("volatile int big = 2147483647; big += 1;", "signed integer overflow"),
        ("int unused;", "-Werror=unused-variable"),
    ],
)
def test_planted_mistake_is_caught(private_copy, mistake, exposed_by):
    private_copy.plant("impls/drivers/mac.c", "free(message);", f"{mistake} free(message);")
    sanitized = private_copy.kembench.using(**SANITIZED).using(
        ASAN_OPTIONS="detect_leaks=0:print_legend=0"
    )
    assert exposed_by in sanitized("kat", "mac/gmac", "--target", "ref", exits=3).stderr
