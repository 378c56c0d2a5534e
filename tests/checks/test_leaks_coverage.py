"""The constant-time check calls nothing clean that it has not checked."""

import platform
import shutil

import pytest
from kembench.base.locations import cache_root
from kembench.build.outside.catalog import load_catalog
from kembench.build.upstream import locate_pinned
from kembench.catalog.additions import Additions, Implementation
from kembench.checks.leaks import coverage
from kembench.checks.leaks.check import check_leaks

BRANCH = 'if (m[0] & 1) __asm__ volatile("nop");\n'
ON_X86 = platform.machine() == "x86_64"
ASKS_THE_CPU = (
    '{ volatile int has = __builtin_cpu_supports("avx512f"); (void)has; }\n'
    if ON_X86
    else "{ unsigned long getauxval(unsigned long); volatile long has = getauxval(16); }\n"
)


def checked(name, additions, cflags=()):
    catalog = load_catalog(additions)
    return check_leaks(catalog, catalog.target("ref"), [catalog.variants[name]], (), cflags)[0]


def checked_folder(folder, cflags=(), **keys):
    own = Additions(implementations={"own": Implementation(folder, **keys)})
    return checked("ext/own", own, cflags)


def found(check):
    return [(one.kind, one.function) for one in check.findings if not one.known]


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_neither_valgrinds_settings_nor_a_folders_name_hide_a_leak(toy_kem, tmp_path, monkeypatch):
    (tmp_path / "all.supp").write_text("{\nall\nMemcheck:Cond\nfun:*\n}\n")
    (tmp_path / ".valgrindrc").write_text(f"--suppressions={tmp_path}/all.supp\n")
    monkeypatch.setenv("KEMBENCH_CACHE", str(cache_root()))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("VALGRIND_OPTS", "--undef-value-errors=no")
    planted = '{ volatile size_t n = 8; if (!memcmp(m, ct, n)) __asm__ volatile("nop"); }\n'
    check = checked_folder(toy_kem(tmp_path / "vg_replace/usr/include/impls/drivers", planted))
    assert (check.outcome, set(found(check))) == ("leak", {("branch", "crypto_kem_dec")})


def test_a_flag_that_turns_the_marking_off_is_caught_by_the_control(toy_kem, tmp_path):
    check = checked_folder(toy_kem(tmp_path, BRANCH), ["-DNVALGRIND", "-O1"])
    assert check.outcome == "not checked"
    assert check.reason.startswith("the check missed a planted leak (branch, address),")


def test_own_randomness_is_not_checked(toy_kem, tmp_path):
    planted = "{ int getentropy(void *, size_t); uint8_t r[8]; getentropy(r, 8); }\n"
    check = checked_folder(toy_kem(tmp_path, planted))
    assert check.outcome == "not checked"
    assert check.reason.startswith("it can draw its own randomness (getentropy),")


def test_secrets_that_were_never_marked_are_not_checked(toy_kem, tmp_path):
    replace_in(toy_kem(tmp_path) / "kem.c", "randombytes(m, sizeof m)", "memset(m, 7, sizeof m)")
    check = checked_folder(tmp_path, public=((0, 800),))
    assert check.outcome == "not checked"
    assert check.reason == f"{coverage.UNMARKED['encaps']}; {coverage.UNMARKED['decaps']}"


def test_asking_the_cpu_is_not_checked_only_if_valgrind_hides_a_feature(
    toy_kem, tmp_path, monkeypatch
):
    toy_kem(tmp_path, ASKS_THE_CPU)
    monkeypatch.setattr(coverage, "real_cpu_features", lambda _: {"future"})
    check = checked_folder(tmp_path)
    assert check.outcome == "not checked"
    assert check.reason.endswith("), and Valgrind's CPU lacks future")
    monkeypatch.setattr(coverage, "real_cpu_features", lambda _: set())
    assert checked_folder(tmp_path).outcome == "clean"


def test_a_built_in_variant_says_which_code_of_openssl_did_not_run(monkeypatch):
    monkeypatch.setattr(coverage, "real_cpu_features", lambda _: {"future"})
    check = checked("mac/poly1305-openssl", Additions())
    assert check.outcome == "clean"
    assert check.notes == [
        "OpenSSL picks its code by the CPU, and Valgrind's CPU lacks future; "
        "its code for those did not run"
    ]


def test_a_leak_outranks_an_instruction_that_valgrind_does_not_know(toy_kem, tmp_path):
    unknown = "vpxord %zmm0, %zmm0, %zmm0" if ON_X86 else ".inst 0"
    check = checked_folder(toy_kem(tmp_path, f'{BRANCH}__asm__ volatile("{unknown}");\n'))
    assert (check.outcome, found(check)) == ("leak", [("branch", "crypto_kem_dec")])
    assert check.notes == [
        "there may be more: it has an illegal instruction, or one that Valgrind does not know"
    ]


def test_floating_point_and_key_generation_are_checked(toy_kem, tmp_path):
    planted = "{ volatile double x = ct[0]; x = 3 / x; x = __builtin_sqrt(x); }\n"
    draw = "randombytes(coins, sizeof coins);\n"
    replace_in(toy_kem(tmp_path, planted) / "kem.c", draw, draw + BRANCH.replace("m[", "coins["))
    assert set(found(checked_folder(tmp_path))) == {
        ("branch", "crypto_kem_keypair"),
        ("floating-point division", "crypto_kem_dec"),
        ("square root", "crypto_kem_dec"),
    }


def test_liboqs_lists_do_not_excuse_a_users_code(toy_kem, tmp_path):
    source = toy_kem(tmp_path, "PQCP_MLKEM_NATIVE_MLKEM1_dec(m);\n") / "kem.c"
    listed = f"""#define KEPT __attribute__((noinline)) void
KEPT PQCP_MLKEM_NATIVE_MLKEM1_check_sk(uint8_t *m) {{ {BRANCH} }}
KEPT PQCP_MLKEM_NATIVE_MLKEM1_dec(uint8_t *m) {{
    PQCP_MLKEM_NATIVE_MLKEM1_check_sk(m);
    __asm__ volatile("nop");
}}
"""
    replace_in(source, "enum {", listed + "enum {")
    assert found(checked_folder(tmp_path)) == [("branch", "PQCP_MLKEM_NATIVE_MLKEM1_check_sk")]


@pytest.fixture
def checkout(catalog, tmp_path):
    """The pinned liboqs as links, with a copy of Kyber."""
    pinned = locate_pinned(catalog, "liboqs").folder
    for folder, copied in ((".", "src"), ("src", "kem"), ("src/kem", "kyber")):
        (tmp_path / folder).mkdir(exist_ok=True)
        for path in (pinned / folder).iterdir():
            if path.name != copied:
                (tmp_path / folder / path.name).symlink_to(path)
    shutil.copytree(pinned / "src/kem/kyber", tmp_path / "src/kem/kyber")
    return tmp_path


def test_a_new_line_of_a_checkout_is_a_leak_even_in_a_listed_function(checkout):
    source = checkout / "src/kem/kyber/pqcrystals-kyber_kyber512_ref/indcpa.c"
    start = "  ctr = pos = 0;\n"
    replace_in(source, start, start + BRANCH.replace("m[", "buf["))
    line = source.read_text().splitlines().index(start.rstrip()) + 2
    check = checked("kyber512/fo", Additions(sources={"liboqs": checkout}))
    assert [str(one) for one in check.findings if not one.known] == [
        f"branch in rej_uniform (indcpa.c:{line})"
    ]
