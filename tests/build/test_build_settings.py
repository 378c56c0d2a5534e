"""A user's library with its own names, macros, languages and build system."""

import json
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kembench.build.outside.catalog import load_catalog
from kembench.build.upstream import locate_crate
from kembench.catalog.additions import Additions
from kembench.errors import InputError
from kembench.profiles.own_code import with_profile
from support.paths import ROOT
from support.repositories import commit_all

REF = ("--target", "ref")
ML_KEM = "crypto_kem/ml-kem-512/clean"
PREFIX = "PQCLEAN_MLKEM512_CLEAN_crypto_kem_"
WORK = "for (volatile int turn = 0; turn < 20000; turn++) {}"


@pytest.fixture(scope="module")
def pqclean():
    return locate_crate("pqcrypto-mlkem", "pqclean").folder


@pytest.fixture
def config(tmp_path):
    """config(keys) gives the options for the implementation `own` in the folder `src`."""

    def written(keys):
        (tmp_path / "src").mkdir(exist_ok=True)
        (tmp_path / "own.toml").write_text(f'[impl.own]\nfolder = "src"\n{keys}\n')
        return "--config", tmp_path / "own.toml"

    return written


@pytest.fixture
def ml_kem(pqclean, tmp_path):
    """ml_kem(old, new) copies PQClean's ML-KEM-512 to `src`, with one change to its kem.c."""

    def copied(old="", new=""):
        folder = shutil.copytree(pqclean / ML_KEM, tmp_path / "src")
        text = (folder / "kem.c").read_text()
        assert old in text
        (folder / "kem.c").write_text(text.replace(old, new))
        return folder

    return copied


@pytest.mark.parametrize(
    ("folder", "target"), [(ML_KEM, "ref"), ("crypto_kem/ml-kem-512/avx2", "avx2")]
)
def test_current_pqclean_passes_its_own_digest(kembench, pqclean, require_target, folder, target):
    own = ("--impl", f"own={pqclean / folder}")
    output = kembench("kat", *own, "--target", require_target(target)).stdout
    assert "the digest of its first vector" in output
    assert "no known answers" not in output
    (listed,) = json.loads(kembench("list", "ext/own", "--json", *own).stdout)
    assert (listed["targets"] == ["avx2"]) == (target == "avx2")


def test_a_wrong_digest_fails_unless_it_is_waived(kembench, ml_kem, config, tmp_path):
    ml_kem()
    (tmp_path / "META.yml").write_text(f"nistkat-sha256: {'0' * 64}\n")
    errors = kembench("kat", *config(""), *REF, exits=1).stderr
    assert 'set waive = "pqclean-digest"' in errors
    assert "no known answers" in kembench("kat", *config('waive = "pqclean-digest"'), *REF).stdout


def test_a_prefix_and_same_as_need_no_header(kembench, ml_kem, config):
    (ml_kem() / "api.h").unlink()
    errors = kembench("kat", *config('same_as = "ML-KEM-512/fo"'), *REF, exits=3).stderr
    assert f'set prefix = "{PREFIX}"' in errors
    options = config(f'same_as = "ml-kem-512/fo"\nprefix = "{PREFIX}"')
    output = kembench("kat", *options, *REF).stdout
    assert "the same bytes as ml-kem-512/fo (10 rounds, with rejection keys)" in output


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("randombytes(coins, KYBER_SYMBYTES);", "&; coins[0] ^= 1;", "encaps gives another ct"),
        ("rkprf(ss, sk", "rkprf(ss, -1 + sk", "ct changed: decaps gives another ss"),
        ("randombytes(coins, 2 * KYBER_SYMBYTES);", "randombytes(coins, 1); &", "it drew 65"),
    ],
    ids=["coins", "rejection key", "draws"],
)
def test_same_as_finds_other_bytes(kembench, ml_kem, config, old, new, message):
    ml_kem(old, new.replace("&", old))
    assert message in kembench("kat", *config('same_as = "ml-kem-512/fo"'), *REF, exits=1).stderr


def test_same_as_names_the_wrong_parameter_set(kembench, ml_kem, config):
    ml_kem()
    errors = kembench("kat", *config('same_as = "ml-kem-768/fo"'), *REF, exits=3).stderr
    assert "CRYPTO_PUBLICKEYBYTES = 800, and the variant that `same_as` names has 1184" in errors


def test_code_with_its_own_randomness_must_work_both_ways(kembench, ml_kem, config, tmp_path):
    source = "#include <sys/random.h>\n#define randombytes(x, n) (void)!getrandom(x, n, 0)"
    ml_kem('#include "randombytes.h"', source)
    assert "or set `same_as`" in kembench("kat", *config(""), *REF, exits=1).stderr
    options = config('same_as = "ml-kem-512/fo"')
    assert "works with ml-kem-512/fo in both directions" in kembench("kat", *options, *REF).stdout
    commit_all(tmp_path)
    gate = ("regress", "--base=HEAD", "--op=decaps", "--counter=instructions", "--threshold=20%")
    assert "Outputs: 1 the same" in type(kembench)(tmp_path)(*gate, *options, *REF).stdout


def test_sources_includes_and_macros_for_one_target(kembench, toy_kem, config, tmp_path):
    folder = toy_kem(tmp_path / "src" / "code", '_Static_assert(BOTH + ONE == 5, "");')
    (folder / "wrong.c").write_text("this is not C")
    api = (folder / "api.h").read_text().replace("800", "(400 * BOTH)")
    (folder / "api.h").unlink()
    (tmp_path / "src" / "include").mkdir()
    (tmp_path / "src" / "include" / "api.h").write_text(api)
    keys = 'sources = "code/k*.c"\nincludes = ["include"]\ndefines = { BOTH = 2, ONE = true }\n'
    assert "compiling kem.c" in kembench("kat", *config(keys), *REF, exits=3).stderr
    kembench("kat", *config(f"{keys}[impl.own.on.ref]\ndefines.ONE = 3"), *REF)


def test_its_own_compiler_and_flags_and_cpp(kembench, toy_kem, config, tmp_path):
    planted = "#if !defined __clang__ || defined __OPTIMIZE__\n#error\n#endif\nhelp(m);"
    folder = toy_kem(tmp_path / "src", f"void help(uint8_t *);\n{planted}")
    (folder / "help.cpp").write_text(
        '#include <vector>\nextern "C" void help(unsigned char *m) { *m = std::vector(1, *m)[0]; }'
    )
    kembench("kat", *config('cc = "clang"\nflags = ["-O0", "-std=c++17"]'), *REF)
    errors = kembench("kat", *config('cc = "no-such-compiler"'), *REF, exits=3).stderr
    assert "no-such-compiler is missing" in errors


def compile_object(folder, output):
    includes = [f"-I{ROOT}/impls/{one}" for one in ("outside/include", "shims/pqclean", "shims")]
    command = ["gcc", "-O1", "-fPIC", "-c", f"-I{folder}", *includes, folder / "kem.c"]
    subprocess.run([*command, "-o", output], check=True)


def test_an_archive_is_linked_and_a_change_to_it_is_seen(kembench, toy_kem, config, tmp_path):
    options = config('link = ["lib own.a", "-lm"]')
    shutil.copy(toy_kem(tmp_path / "code") / "api.h", tmp_path / "src")
    assert "build the library first" in kembench("kat", *options, *REF, exits=3).stderr
    for planted, exits in (("", 0), ("m[0] ^= 1;", 1)):
        compile_object(toy_kem(tmp_path / "code", planted), tmp_path / "kem.o")
        subprocess.run(["ar", "rcs", tmp_path / "src/lib own.a", tmp_path / "kem.o"], check=True)
        kembench("kat", *options, *REF, exits=exits)


def test_two_shared_libraries_of_one_name_stay_apart(kembench, pqclean, cost_rows, tmp_path):
    tables = []
    for name, planted in (("quick", ""), ("slow", WORK)):
        folder = shutil.copytree(pqclean / ML_KEM, tmp_path / name)
        text = (folder / "kem.c").read_text().replace("int fail;", f"int fail; {planted * 10}")
        (folder / "kem.c").write_text(text)
        sources = [*folder.glob("*.c"), pqclean / "common" / "fips202.c"]
        flags = ["-O1", "-shared", "-fPIC", "-Wl,-soname,libkem.so.1", f"-I{pqclean}/common"]
        subprocess.run(["gcc", *flags, *sources, "-o", folder / "libkem.so.1"], check=True)
        tables.append(f'[impl.{name}]\nfolder = "{name}"\nsources = []\nlink = "libkem.so.1"\n')
    (tmp_path / "own.toml").write_text("".join(tables))
    chosen = ("ext/slow", "--baseline", "ext/quick", "--config", tmp_path / "own.toml")
    counted = ("--op", "decaps", "--counter", "instructions", "--out", tmp_path / "run")
    kembench("bench", *chosen, *REF, *counted)
    costs = {row["variant"]: float(row["estimate"]) for row in cost_rows(tmp_path / "run")}
    assert costs["ext/slow"] - costs["ext/quick"] > 10 * 20000


def test_errors_speak_of_the_users_files(kembench, toy_kem, tmp_path):
    lacking = toy_kem(tmp_path / "a")
    (lacking / "api.h").write_text((lacking / "api.h").read_text().replace("CIPHERTEXT", "CT"))
    headers = toy_kem(tmp_path / "b", '#include "first.h"\n#include <second/one.h>\n')
    (headers / "other.c").write_text('#include "third.h"')
    calling = toy_kem(tmp_path / "c", "void absent(void); absent();")
    (calling / "try.c").write_text("int main(void) {}")
    (calling / "fast.S").write_text("#ifdef FAST\n.globl fast\nfast: ret\n#endif\n")
    own = [f"--impl={one.name}={one}" for one in (lacking, headers, calling)]
    errors = kembench("kat", *own, *REF, exits=3).stderr
    assert "api.h lacks CRYPTO_CIPHERTEXTBYTES;" in errors
    assert "first.h, second/one.h, third.h are missing" in errors
    assert "no source file or library defines absent" in errors
    assert "c: try.c is left out: it is a program" in errors
    assert "fast.S gave no code" in errors


def test_a_waived_flaw_is_timed_and_every_row_says_so(kembench, toy_kem, config, summary, tmp_path):
    source = toy_kem(tmp_path / "src") / "kem.c"
    source.write_text(source.read_text().replace("difference |= ct[i] ^ again[i];", ";"))
    brief = (*REF, "--budget", "0.001", "--out", tmp_path / "run")
    assert 'set waive = "changed-ciphertexts"' in kembench("kat", *config(""), exits=1).stderr
    kembench("kat", *config('waive = "heap"'), *REF, exits=1)
    kembench("bench", "ext/own", "ext/own/ke", *config('waive = "changed-ciphertexts"'), *brief)
    rows = summary(tmp_path / "run")
    assert {"reject", "handshake"} <= {row["operation"] for row in rows if row["estimate"]}
    assert all("changed-ciphertexts" in row["note"] for row in rows)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('waive = "all"', "impl.own.waive"),
        ('prefix = "a b"', "impl.own.prefix"),
        ('defines = { "A B" = 1 }', "a name in C"),
        ("defines = { A = 1.5 }", "impl.own.defines.A"),
        ('cc = "\'"', "impl.own.cc"),
        ('sources = ["*.rs"]', "*.rs matches no C, C++ or assembly file"),
        ('sources = ["/*.c"]', "is no glob from the folder"),
        ('includes = ["none"]', "includes: there is no folder"),
        ('same_as = "ml-kem-*/fo"', "impl.own.same_as: 'ml-kem-*/fo' matches 3 variants"),
        ('same_as = "kyber512/fo/ke"', "is no plain KEM, signature or MAC"),
        ("[impl.own.on.sparc]", "impl.own.on: no target 'sparc'"),
        ("[impl.own.on.ref]\nsame_as = 'x'", "impl.own.on.ref.same_as: unknown key"),
    ],
)
def test_a_bad_key_is_named(toy_kem, config, tmp_path, keys, message):
    toy_kem(tmp_path / "src")
    with pytest.raises(InputError) as raised:
        load_catalog(with_profile(Additions(), config(keys)[1]))
    assert message in str(raised.value)


VALUES = st.recursive(st.text(max_size=8) | st.integers(-1, 9) | st.booleans(), st.lists)
KEYS = ["sources", "includes", "defines", "cc", "flags", "link", "prefix", "label", "waive", "on"]


@given(st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=3))
def test_any_values_are_read_or_refused(tmp_path_factory, table):
    path = tmp_path_factory.getbasetemp() / "any values.toml"
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in table.items())
    path.write_text(f'[impl.own]\nfolder = "."\n{"".join(lines)}')
    try:
        settings = with_profile(Additions(), path).implementations["own"].settings
    except InputError as error:
        settings, refusal = None, str(error)
    if settings:
        assert not set("".join((*settings.cc, *settings.flags, *settings.link))) & {"\0", "\n"}
    else:
        assert refusal.startswith(str(path))
