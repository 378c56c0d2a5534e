"""Whose Keccak a variant's binaries show."""

import pytest
from kembench.build.outside.catalog import load_catalog
from kembench.build.variants import build_variants
from kembench.catalog.additions import Additions, Implementation
from kembench.measure.variant_code import describe_code

NAMED = """
__attribute__((noinline)) void KeccakF1600_StatePermute(uint8_t *m) { __asm__("" : : "r"(m)); }
#define HASH(m) KeccakF1600_StatePermute(m)
"""
NAMELESS = """
static volatile uint64_t table[] = {0x800000000000808A, 0x8000000080008081, 0x800000008000000A};
#define HASH(m) (void)table[m[0] % 3]
"""


def code_of(catalog, name):
    build = build_variants(catalog, catalog.target("ref"), [catalog.variants[name]])
    return describe_code(build, build.variants[name])


@pytest.mark.parametrize(
    ("name", "owners"),
    [
        ("ml-kem-512/etm-gmac", ["kembench"]),
        ("ml-kem-512/etm-kmac256", ["OpenSSL", "kembench"]),
        ("mac/gmac", []),
        ("portable/kmac256", ["kembench"]),
        ("mac/kmac256-openssl", ["OpenSSL"]),
    ],
)
def test_the_keccak_of_our_variants(catalog, name, owners):
    assert code_of(catalog, name).keccak == owners


@pytest.mark.parametrize(
    ("own", "owners"),
    [
        ("#define HASH(m)\n", ["kembench"]),
        (NAMED, ["kembench", "toy"]),
        (NAMELESS, ["kembench", "toy"]),
    ],
    ids=["none", "by name", "by constants"],
)
def test_a_users_own_permutation_is_found(toy_kem, tmp_path, own, owners):
    source = toy_kem(tmp_path, "    HASH(m);\n") / "kem.c"
    source.write_text(f"#include <stdint.h>\n{own}{source.read_text()}")
    catalog = load_catalog(Additions(implementations={"toy": Implementation(tmp_path)}))
    assert code_of(catalog, "ext/toy").keccak == owners
