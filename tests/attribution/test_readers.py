"""The readers of traces and symbol tables, and the rule for what counts as hashing."""

from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kembench.attribution.elf import CodeListing, CodeSection, CodeSymbol, parse_listing
from kembench.attribution.hashing import is_hashing
from kembench.attribution.model import CostProfile, Owner, changes_between, named_alike
from kembench.attribution.symbols import SymbolTable, without_clone_suffix
from kembench.attribution.trace import read_trace
from kembench.errors import MachineError

TEXT = CodeSection(".text", 0x100, 0x200)
SECTION_LINE = "  [11] .text   PROGBITS   0000000000000100 000100 000100 00  AX  0   0 16\n"

names = st.from_regex(r"[A-Za-z_][A-Za-z0-9_.]{0,12}", fullmatch=True)
binaries = st.sampled_from([None, "/a folder/core.so", "/lib/ob=0x1 2.so"])
trace_lines = st.tuples(binaries, st.integers(0, 2**48), st.integers(1, 2**40), st.booleans())


@given(st.lists(trace_lines))
def test_a_trace_gives_own_costs_and_not_those_of_calls(rows):
    lines, expected = ["events: Ir\n"], Counter()
    for binary, address, count, calls in rows:
        lines += [f"ob={binary or '???'}\n", "fn=f\n", f"{address:#x} {count}\n"]
        if calls:
            lines += ["cob=/other.so\n", "cfn=g\n", "calls=1 0x10\n", f"{address:#x} 999\n"]
        lines.append(f"totals: {count}\n")
        expected[binary, address] += count
    assert read_trace(lines) == expected


@given(st.lists(st.builds(str.__add__, st.sampled_from(["0x", "ob=", "totals:", ""]), st.text())))
def test_a_damaged_trace_raises_only_our_error(lines):
    with suppress(MachineError):
        assert all(count > 0 for count in read_trace(lines).values())


def test_a_trace_that_is_cut_short_is_refused():
    with pytest.raises(MachineError, match="lists 5 instructions, and says 0"):
        read_trace(["0x10 5\n"])


@given(st.lists(st.tuples(names, st.integers(0x100, 0x1FF), st.integers(0, 10**6), st.booleans())))
def test_symbols_are_read_as_readelf_writes_them(rows):
    text = SECTION_LINE + "     1: 0000000000000000     0 FILE    LOCAL  DEFAULT  ABS a b.c\n"
    for name, start, size, static in rows:
        shown = f"{size:5}" if size < 100_000 else f"{size:#x}"
        binding = "LOCAL " if static else "GLOBAL"
        text += f"    7: {start:016x} {shown} FUNC    {binding} DEFAULT   11 {name}\n"
        text += f"    8: {start:016x}     0 NOTYPE  LOCAL  DEFAULT   11 $x\n"
        text += f"    9: {start:016x}     8 OBJECT  LOCAL  DEFAULT   11 {name}\n"
        text += f"   10: {0:016x}     0 FUNC    GLOBAL DEFAULT  UND {name}@GLIBC_2.2.5 (2)\n"
    assert parse_listing(text).symbols == [
        CodeSymbol(name, start, size, TEXT, "a b.c" if static else "")
        for name, start, size, static in rows
    ]


@given(st.text())
def test_other_text_holds_no_symbols(text):
    assert parse_listing(SECTION_LINE + text) == CodeListing([TEXT], [])


def test_assembly_without_sizes_runs_to_the_next_function():
    symbols = [
        CodeSymbol("sized", 0x100, 0x10, TEXT),
        CodeSymbol("inner_entry", 0x108, 0, TEXT, typed=False),
        CodeSymbol("helper", 0x120, 0, TEXT, "ntt.o", typed=False),
        CodeSymbol("_ntt", 0x140, 0, TEXT, typed=False),
        CodeSymbol("ntt", 0x140, 0, TEXT, typed=False),
        CodeSymbol("loop", 0x150, 0, TEXT, "ntt.o", typed=False),
    ]
    table = SymbolTable(CodeListing([TEXT], symbols), lambda: {0x120})
    expected = {0xFF: None, 0x10F: "sized", 0x110: None, 0x13F: "helper", 0x1FF: "ntt", 0x200: None}
    assert {at: (one := table.function_at(at)) and one.name for at in expected} == expected


@pytest.mark.parametrize("name", ["ntt", "ntt.constprop.0", "ntt.isra.0.part.1", "ntt.cold"])
def test_a_compilers_copies_are_one_function(name):
    assert without_clone_suffix(name) == "ntt"


@pytest.mark.parametrize(
    ("function", "source", "expected"),
    [
        ("KeccakF1600_StatePermute", "", True),
        ("PQCLEAN_KYBER768_AARCH64_shake128x2_absorb", "", True),
        ("crypto_hashblocks_sha512", "", True),
        ("OQS_SHA3_sha3_256", "", True),
        ("br_aes_ct64_bitslice_Sbox", "", True),
        ("aesni_encrypt4", "", True),
        ("kb_masked_prf", "", True),
        ("permute", "benes.c", False),
        ("load64", "fips202.c", True),
        ("load64", "cbd.c", False),
        ("handshake", "handshake.c", False),
        ("shared_secret", "", False),
        ("PQCLEAN_FRODOKEM640AES_OPT_mul_add_as_plus_e", "", False),
        ("oqs_kem_frodokem_640_shake_sample_n", "frodo640shake.c", False),
    ],
)
def test_hashing_is_told_by_name(function, source, expected):
    assert is_hashing(function, source) is expected


def test_static_functions_of_one_name_stay_apart_in_both_profiles():
    scalar, fourfold = Owner("permute", "one.c"), Owner("permute", "four.c")
    profiles = [CostProfile(2, {scalar: 10, fourfold: 6}), CostProfile(2, {scalar: 14})]
    assert list(profiles[1].functions) == ["permute"]
    assert changes_between(*named_alike(profiles)) == {"permute (one.c)": 2, "permute (four.c)": -3}
