"""Folders that take code from a SUPERCOP tree, built and run on a miniature one."""

import json
import platform
import subprocess

import pytest
from kembench.runs.supercop_names import ABIS
from support.mini_supercop import MiniSupercop

HASH = '#include "crypto_hash_toy.h"'
BLOCKS = '#include "crypto_hashblocks_toy.h"'
only_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="the code is for x86-64")


@pytest.fixture
def tree(tmp_path):
    return MiniSupercop(tmp_path / "super cop")


@pytest.fixture
def run(kembench, tree):
    def command(name, folder, *options, **expected):
        own = ("--impl", f"toy={folder}", "--supercop", tree.root)
        return kembench(name, "ext/toy", *own, *options, **expected)

    return command


@pytest.fixture
def public_key(run):
    def generated(folder, target="ref"):
        request = json.dumps({"op": "keygen", "random": "00" * 8})
        answer = run("call", folder, "--target", target, given=request).stdout
        return list(bytes.fromhex(json.loads(answer)["pk"]))

    return generated


@pytest.fixture
def refusal(run):
    def failed(folder):
        finished = run("build", folder, "--target", "ref", exits=3)
        return " ".join((finished.stdout + finished.stderr).split())

    return failed


@pytest.fixture
def nested(tree):
    """A KEM over a hash over a block function, which has one implementation for each target."""
    tree.subroutine("crypto_hash/toy/ref", "out[0] = 7; crypto_hashblocks_toy(out + 1);", BLOCKS)
    tree.subroutine("crypto_hashblocks/toy/ref", "*out = 1;")
    tree.subroutine("crypto_hashblocks/toy/avx2", "*out = 2;", architectures="amd64 avx2\n")
    head = f'{HASH}\n#include "crypto_int8.h"\n#include "crypto_kem_toy.h"'
    body = (
        "crypto_hash_toy(pk); pk[2] = crypto_hash_toy_BYTES + crypto_int8_optblocker;"
        "pk[3] = crypto_kem_toy_BYTES * SUPERCOP;"
    )
    return tree.kem(head, body)


@pytest.mark.parametrize(("name", "blocks"), [("ref", 1), ("avx2", 2)])
def test_subroutines_of_subroutines_are_built_for_the_target(
    nested, tree, public_key, require_target, name, blocks
):
    require_target(name)
    before = sorted(tree.root.rglob("*"))
    assert public_key(nested, name)[:4] == [7, blocks, 3, 8]
    assert sorted(tree.root.rglob("*")) == before


@pytest.mark.usefixtures("nested")
def test_the_run_names_the_implementations(toy_kem, run, cost_rows, tmp_path):
    folder = toy_kem(tmp_path / "outside the tree")
    (folder / "hashing.c").write_text(HASH)
    options = ("--op", "decaps", "--budget", "0.01", "--target", "ref", "--out", tmp_path / "run")
    run("bench", folder, *options)
    (row,) = (row for row in cost_rows(tmp_path / "run") if row["operation"] == "decaps")
    assert "SUPERCOP's hash/toy/ref, hashblocks/toy/ref" in row["note"]


def test_a_changed_subroutine_is_built_again(nested, tree, public_key):
    assert public_key(nested)[:3] == [7, 1, 3]
    tree.subroutine("crypto_hashblocks/toy/ref", "*out = 5;")
    tree.write({"crypto_hash/toy/ref/api.h": "#define CRYPTO_BYTES 4\n"})
    assert public_key(nested)[:3] == [7, 5, 4]


@pytest.mark.parametrize(("name", "permutation"), [("ref", 1), ("avx2", 2)])
def test_keccak_comes_in_the_parts_that_are_included(
    tree, public_key, require_target, name, permutation
):
    require_target(name)
    tree.keccak()
    head = "#include <libkeccak.a.headers/Sponge.h>\nint spare(void) { return 4; }"
    folder = tree.kem(head, "pk[0] = sponge(); pk[1] = spare();")
    assert public_key(folder, name)[:2] == [permutation, 4]


def test_a_subroutine_brings_its_system_library(tree, public_key):
    body = 'unsigned char whole[32]; SHA256((const void *)"", 0, whole); *out = *whole;'
    tree.subroutine("crypto_hash/toy/openssl", body, "#include <openssl/sha.h>")
    assert public_key(tree.kem(HASH, "crypto_hash_toy(pk);"))[0] == 0xE3


@only_x86
def test_s2n_bignum_gives_the_functions_that_are_named(tree, public_key):
    assembly = "#define S2N_BN_SYMBOL(x) x\n.globl big_six\nS2N_BN_SYMBOL(big_six):\n"
    files = {
        "include/s2n-bignum.h": "int big_six(void);\n",
        "s2n-bignum/x86/generic/big_six.S": f"{assembly}mov $6, %eax\nret\n",
        "s2n-bignum/x86/generic/big_other.S": "not assembly",
    }
    tree.write(files)
    assert public_key(tree.kem('#include "s2n-bignum.h"', "pk[0] = big_six();"))[0] == 6


def test_what_do_part_has_built_fills_in_for_missing_sources(tree, public_key):
    abi = ABIS[platform.machine()]
    files = {
        f"include/{abi}/constbranchindex/crypto_hash_toy.h": "int built_toy(void);\n",
        f"include/{abi}/constbranchindex/crypto_core_toy.h": "#error stale\n",
        f"lib/{abi}/toy.c": "int built_toy(void) { return 6; }\n",
    }
    library = tree.write(files, "bench/host") / "lib" / abi
    subprocess.run(["cc", "-fPIC", "-c", "toy.c"], cwd=library, check=True)
    subprocess.run(["ar", "rcs", "libsupercop.a", "toy.o"], cwd=library, check=True)
    tree.subroutine("crypto_core/toy/ref", "*out = 1;")
    head = f'{HASH}\n#include "crypto_core_toy.h"'
    assert public_key(tree.kem(head, "pk[0] = built_toy(); crypto_core_toy(pk + 1);"))[:2] == [6, 1]


def test_a_missing_subroutine_matters_only_if_the_compiler_comes_to_it(tree, public_key, refusal):
    assert public_key(tree.kem(f"#if 0\n{HASH}\n#endif", "pk[0] = 1;"))[0] == 1
    tree.subroutine("crypto_hash/toy/ref", head=BLOCKS)
    assert (
        "crypto_hash_toy.h: crypto_hash/toy/ref cannot be built, as the SUPERCOP tree has no "
        "crypto_hashblocks/toy"
    ) in refusal(tree.kem(HASH))


def test_a_cpp_folder_is_cpp_throughout(tree, public_key):
    folder = tree.kem('#include "api.h"\nint one(void);', "pk[0] = one();")
    (folder / "one.c").write_text("int one(void) { return 1; }\n")
    (folder / "kem.c").rename(folder / "kem.cpp")
    with (folder / "api.h").open("a") as api:
        api.write("int crypto_kem_keypair(unsigned char *pk, unsigned char *sk);\n")
    assert public_key(folder)[0] == 1


def test_a_default_namespace_a_test_and_a_second_kem_do_no_harm(tree, public_key):
    head = (
        "#ifndef CRYPTO_NAMESPACE\n#define CRYPTO_NAMESPACE(name) name\n#endif\n"
        "#define crypto_kem_dec CRYPTO_NAMESPACE(dec)\n"
        "#ifdef TESTING\nint main(void) { return 0; }\n#endif"
    )
    folder = tree.kem(head, "pk[0] = 1;")
    (folder / "cpa.c").write_text("int crypto_kem_keypair(char *pk, char *sk) { return -1; }\n")
    assert public_key(folder)[0] == 1


def test_a_folder_may_spell_out_its_namespace_and_hold_an_unused_twin(tree, public_key):
    head = "int CRYPTO_NAMESPACE(five)(void);\nconst int table[] = {2};"
    folder = tree.kem(head, "pk[0] = CRYPTO_NAMESPACE(five)() + table[0];")
    (folder / "five.c").write_text("int crypto_kem_toy_ref_timingleaks_five(void) { return 5; }\n")
    (folder / "a_twin.c").write_text("const int table[] = {9};\n")
    assert public_key(folder)[0] == 7


def test_a_clash_with_a_subroutine_names_both_files(tree, refusal):
    tree.subroutine("crypto_hash/toy/ref", head="int common = 1;")
    message = refusal(tree.kem(f"{HASH}\nint common = 2;", "crypto_hash_toy(pk);"))
    assert all(part in message for part in ("ref/kem.c", "toy/ref/code.c", "defines common"))


@pytest.mark.parametrize("source", ["kem.c", "kem.cpp"])
def test_nists_generator_gives_only_its_seedexpander(tree, public_key, source):
    folder = tree.kem("int seedexpander(void);", "pk[0] = seedexpander();")
    (folder / "kem.c").rename(folder / source)
    generator = "int randombytes(unsigned char *out, unsigned long long length)"
    (folder / "randombytes.h").write_text(f"{generator};\n")
    (folder / "rng.c").write_text(
        f"int seedexpander(void) {{ return 4; }}\n{generator} {{ out[1] = 9; return 0; }}\n"
    )
    assert public_key(folder)[:2] == [4, 0]


def test_a_missing_library_is_named_by_its_package(tree, refusal):
    assert "install libntl-dev" in refusal(tree.kem("#include <NTL/absent.h>"))


@only_x86
def test_absolute_addresses_are_traced_to_their_file(tree, refusal):
    folder = tree.kem("int fixed(void);", "pk[0] = fixed();")
    (folder / "fixed.s").write_text(".globl fixed\nfixed: movl table, %eax\nret\ntable: .long 1\n")
    assert "fixed.s uses absolute addresses" in refusal(folder)


@only_x86
def test_a_feature_beyond_the_target_is_named(tree, refusal):
    body = "*(volatile __m256i *)pk = _mm256_setzero_si256();"
    message = refusal(tree.kem("#include <immintrin.h>", body))
    assert "_mm256_setzero_si256 needs a CPU feature that the flags of ref leave off" in message


def test_a_folder_for_another_cpu_is_refused(tree, run):
    folder = tree.kem()
    (folder / "architectures").write_text("sparcv9\n")
    message = run("build", folder, "--target", "ref", exits=2).stderr
    assert "`architectures` file names sparcv9" in " ".join(message.split())
