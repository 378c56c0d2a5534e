"""Which implementation of a subroutine is chosen, and the reading of the tree's small files."""

import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kembench.build.outside.supercop.architectures import (
    Cpu,
    cpu_of,
    parse_architectures,
    targets_for,
)
from kembench.build.outside.supercop.headers import parse_operation, refusing_header
from kembench.build.outside.supercop.keccak import keccak_code
from kembench.build.outside.supercop.subroutines import (
    MAX_NESTING,
    Chooser,
    Primitive,
    primitive_of,
)
from kembench.errors import InputError
from support.mini_supercop import MiniSupercop

PORTABLE = Cpu("amd64", frozenset(), is_portable=True)
AVX2 = Cpu("amd64", frozenset({"sse2", "avx2"}), is_portable=False)
NEON = Cpu("aarch64", frozenset({"neon"}), is_portable=False)
TOY = Primitive("crypto_hash", "toy")
words = st.from_regex(r"[a-z][a-z0-9]{0,8}", fullmatch=True)


@pytest.fixture
def tree(tmp_path):
    return MiniSupercop(tmp_path)


def chosen(tree, cpu):
    chooser = Chooser(tree.root, cpu)
    return chooser.choose(TOY) or chooser.chosen[TOY].code.name


@pytest.mark.parametrize(
    ("cpu", "name"), [(PORTABLE, "portable4"), (AVX2, "someone/amd64-avx2"), (NEON, "neon")]
)
def test_each_cpu_gets_the_fastest_that_fits(tree, cpu, name):
    for plain in ("compact", "ref", "portable4"):
        tree.subroutine(f"crypto_hash/toy/{plain}")
    tree.subroutine("crypto_hash/toy/openssl", head="#include <openssl/sha.h>")
    tree.subroutine("crypto_hash/toy/someone/amd64-avx2", "__m256i wide;")
    tree.subroutine("crypto_hash/toy/avx2", "__m512i wider;", architectures="amd64\n")
    tree.subroutine("crypto_hash/toy/avx", architectures="x86\namd64 xop\n")
    tree.subroutine("crypto_hash/toy/neon", architectures="aarch64\n")
    assert chosen(tree, cpu) == name


def test_constant_time_comes_before_speed(tree):
    tree.subroutine("crypto_hash/toy/avx2", constant_time=False)
    tree.subroutine("crypto_hash/toy/ref")
    assert chosen(tree, AVX2) == "ref"


def test_the_sticky_bit_rules_a_folder_out(tree):
    folder = tree.subroutine("crypto_hash/toy/avx2")
    tree.subroutine("crypto_hash/toy/ref")
    assert chosen(tree, AVX2) == "avx2"
    folder.chmod(0o755 | stat.S_ISVTX)
    assert chosen(tree, AVX2) == "ref"


def test_a_portable_target_takes_no_assembly(tree):
    (tree.subroutine("crypto_hash/toy/fast") / "rounds.S").write_text("")
    assert chosen(tree, PORTABLE) == "crypto_hash/toy has no implementation in portable C"


def test_one_that_cannot_be_built_gives_way_and_leaves_nothing_behind(tree):
    tree.subroutine("crypto_core/extra/ref")
    tree.subroutine("crypto_xof/toy/ref", head='#include "crypto_hash_toy.h"')
    circular = '#include "crypto_core_extra.h"\n#include "crypto_xof_toy.h"'
    tree.subroutine("crypto_hash/toy/usexof", head=circular)
    tree.subroutine("crypto_hash/toy/usekcp", head="#include <libkeccak.a.headers/Sponge.h>")
    tree.subroutine("crypto_hash/toy/ref")
    chooser = Chooser(tree.root, AVX2)
    assert chooser.choose(TOY) == ""
    assert {key: one.code.name for key, one in chooser.chosen.items()} == {TOY: "ref"}


def test_nesting_has_a_limit(tree):
    tree.subroutine("crypto_hash/toy/ref", head='#include "crypto_core_0.h"')
    for depth in range(MAX_NESTING):
        tree.subroutine(f"crypto_core/{depth}/ref", head=f'#include "crypto_core_{depth + 1}.h"')
    assert chosen(tree, PORTABLE).endswith(f"the limit of {MAX_NESTING}")


def test_a_damaged_description_of_keccak_is_named(tree):
    tree.keccak()
    tree.write({"k/lib/LowLevel.build": "<build>"})
    with pytest.raises(InputError, match=r"cannot read .*LowLevel\.build"):
        keccak_code(tree.root, AVX2, ["Sponge.h"])


def test_a_folder_is_offered_where_its_architectures_allow(catalog):
    targets = [catalog.target(name) for name in ("ref", "avx2", "aarch64")]
    here = cpu_of(targets[0]).abi
    assert targets_for(parse_architectures("amd64"), True, targets) == ["avx2"]
    assert "ref" in targets_for(parse_architectures(here), False, targets)
    assert targets_for(parse_architectures("arm\narmeabi"), False, targets) == []


@given(st.dictionaries(words, st.sets(st.sampled_from(["avx2", "sse42"]))), st.booleans())
def test_architectures_are_read_back(listed, from_windows):
    lines = (" ".join([abi, *features]) for abi, features in listed.items())
    assert parse_architectures(("\r\n" if from_windows else "\n\n").join(lines)) == listed


@given(st.text())
def test_any_text_gives_only_its_own_words_as_architectures(text):
    for abi, features in parse_architectures(text).items():
        assert {abi, *features} <= set(text.split())


@given(words, st.sets(words))
def test_an_operation_takes_nothing_from_one_with_a_longer_name(suffix, endings):
    names = [f"crypto_hash{start}_{ending}" for ending in sorted(endings) for start in ("", suffix)]
    prototypes = "\n".join(f"int {name}(void);" for name in names)
    operation = parse_operation("crypto_hash", "\n".join(names), prototypes)
    assert operation.endings == tuple(f"_{ending}" for ending in sorted(endings))
    assert len(operation.prototypes) == len(endings)


@given(st.sampled_from(["hash", "sort", "core"]), words, st.sampled_from(["", "_publicinputs"]))
def test_a_header_names_its_primitive(operation, name, ending):
    header = f"crypto_{operation}_{name}{ending}.h"
    assert primitive_of(header) == Primitive(f"crypto_{operation}", name)
    assert primitive_of(f"../{header}") is None


@pytest.mark.parametrize("header", ["crypto_asm_hidden.h", "crypto_int32.h", "crypto_kem.h"])
def test_other_headers_name_none(header):
    assert primitive_of(header) is None


@given(st.text())
def test_a_refusal_is_one_directive(reason):
    header = refusing_header("some.h", reason)
    assert (header.count("\n"), header.count('"')) == (1, 2)
