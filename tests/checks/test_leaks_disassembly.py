"""Divisions, random sources and questions to the CPU, as binutils prints them for both CPUs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kembench.checks.leaks.disassembly import read_disassembly
from kembench.checks.leaks.observations import Frame

FLOATING = "floating-point division"
KINDS = {
    "div    %ecx": "division",
    "idivl  0x8(%rsp)": "division",
    "udiv\tw0, w1, w2": "division",
    "call   1040 <__udivti3>": "division",
    "call   1040 <ldiv@plt>": "division",
    "divsd  %xmm1,%xmm0": FLOATING,
    "vdivps %ymm1,%ymm0,%ymm0": FLOATING,
    "fdivrp %st,%st(1)": FLOATING,
    "fdiv\tv0.2d, v0.2d, v1.2d": FLOATING,
    "bl\t400 <__divtf3>": FLOATING,
    "vsqrtpd %ymm0,%ymm0": "square root",
    "fsqrt\td0, d0": "square root",
    "bl\t400 <sqrt@plt>": "square root",
    "call   1040 <divide>": None,
    "mulsd  %xmm1,%xmm0": None,
    "int3": None,
}


def read(*instructions, tables=""):
    code = "".join(f"/a b/k.c:{n}\n  4000{n}:\t{one}\n" for n, one in enumerate(instructions, 1))
    return read_disassembly("k.so", f"0000000000400000 <f.part.0>:\n{code}", tables)


@given(st.lists(st.sampled_from(sorted(KINDS))))
def test_each_division_is_found_at_its_line(instructions):
    code = read(*instructions)
    assert [(one.kind, one.frames) for one in code.divisions] == [
        (KINDS[one], (Frame("f", "/a b/k.c", line, "k.so"),))
        for line, one in enumerate(instructions, 1)
        if KINDS[one]
    ]
    assert not code.random_sources | code.cpu_queries


def test_an_intrinsic_is_placed_where_it_was_inlined():
    code = (
        "_mm256_div_pd():\n/usr/lib/gcc/x/avxintrin.h:9\ninlined by /k.c:5 (f)\n"
        "  40:\tvdivpd %ymm1,%ymm0,%ymm0\n"
    )
    assert read_disassembly("k.so", code, "").divisions[0].frames == (
        Frame("f", "/k.c", 5, "k.so"),
    )


@pytest.mark.parametrize("name", ["getrandom", "rand", "fopen64", "__read_chk", "RAND_priv_bytes"])
def test_an_imported_random_source_is_named(name):
    tables = (
        f" 1: 0 0 FUNC GLOBAL DEFAULT  UND {name}@V_1 (2)\n 2: 0 0 FUNC WEAK DEFAULT UND free\n"
    )
    assert read(tables=tables).random_sources == {name}


def test_instructions_that_draw_or_ask_are_named():
    code = read(
        *("rdrand %rax", "syscall", "svc\t#0x0", "mrs\tx0, rndr", "mrs\tx0, tpidr_el0"),
        *("cpuid", "mrs\tx0, id_aa64isar0_el1"),
        tables="0020 0408 R_AARCH64_IRELATIVE   6a0\n",
    )
    assert code.random_sources == {"rdrand", "syscall", "svc", "rndr"}
    assert code.cpu_queries == {"cpuid", "id_aa64isar0_el1", "ifunc"}
