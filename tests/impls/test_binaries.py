"""What the compiled pieces hold, export, import and execute."""

import re
import shutil
import subprocess
from dataclasses import replace

import pytest
from kembench.worker.process import WorkerFault
from kembench.worker.session import Worker

VARIANTS = ("ml-kem-*/fo", "ml-kem-512/etm-poly1305", "kyber*/fo", "mac/poly1305")
UD2 = b"\x0f\x0b"


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout


def pieces(built):
    return {one.name: one.path for variant in built.variants.values() for one in variant.binaries}


def symbols(path, which):
    return {
        line.split()[-1].split("@")[0]
        for line in output_of("nm", "-D", which, path).split("\n")[:-1]
    }


def wide_instructions(path, functions=""):
    """The file offsets of the instructions on ymm or zmm registers, in matching functions."""
    offsets, shift = [], None
    for line in output_of("objdump", "-dF", "--no-show-raw-insn", path).splitlines():
        if start := re.fullmatch(r"(\w+) <(.*)> \(File Offset: (\w+)\):", line):
            shift = (
                int(start[3], 16) - int(start[1], 16) if re.search(functions, start[2]) else None
            )
        elif shift is not None and ("%ymm" in line or "%zmm" in line):
            offsets.append(int(line.partition(":")[0], 16) + shift)
    return offsets


def test_ref_holds_no_avx(build):
    found = pieces(build("ref", *VARIANTS))
    assert {"core", "etm", "ml-kem-768", "kyber768"} <= found.keys()
    assert [name for name, path in found.items() if wide_instructions(path)] == []


def test_march_native_cannot_bring_avx_into_ref(build, require_target, monkeypatch):
    require_target("avx2")
    monkeypatch.setenv("CFLAGS", "-march=native")
    built = build("ref", "mac/poly1305")
    assert "-march=native" in built.toolchain.flags
    assert [name for name, path in pieces(built).items() if wide_instructions(path)] == []


@pytest.mark.parametrize(
    "name", [f"{scheme}{size}" for scheme in ("ml-kem-", "kyber") for size in (512, 768, 1024)]
)
@pytest.mark.parametrize("part", ["ntt", "keccak"])
def test_avx2_executes_the_vector_code(build, tmp_path, name, part):
    """Only the hand-written routines are trapped: the compiler emits AVX2 elsewhere too."""
    built = build("avx2", f"{name}/fo")
    variant = built.variants[f"{name}/fo"]
    for binary in (built.worker, *variant.binaries):
        shutil.copy(binary.path, tmp_path)
    copied = replace(built, worker=replace(built.worker, path=tmp_path / built.worker.path.name))

    def encapsulate(pk):
        with Worker(copied) as worker:
            opened = worker.open(variant, variant.variant.default_parameters())
            return opened.call("encaps", pk=pk)["ct"]

    pk = bytes(variant.variant.sizes["pk"])
    assert len(encapsulate(pk)) == variant.variant.sizes["ct"]
    piece, functions = (name, "ntt_avx") if part == "ntt" else ("core", "permute_four")
    path = tmp_path / pieces(built)[piece].name
    code = bytearray(path.read_bytes())
    for offset in wide_instructions(path, functions):
        code[offset : offset + len(UD2)] = UD2
    path.write_bytes(code)
    with pytest.raises(WorkerFault, match="Illegal instruction"):
        encapsulate(pk)


def test_each_piece_exports_one_symbol(build, target):
    for name, path in pieces(build(target, *VARIANTS)).items():
        assert symbols(path, "--defined-only") == {"kb_core" if name == "core" else "kb_piece"}


def test_keccak_and_schemes_allocate_only_at_set_up(build, target):
    """memalign is behind kb_allocate, which pieces call while they are being stacked."""
    heap = {"malloc", "calloc", "realloc", "aligned_alloc", "posix_memalign", "free"}
    found = pieces(build(target, *VARIANTS))
    imports = {name: symbols(path, "--undefined-only") for name, path in found.items()}
    assert "free" in imports["kem-driver"]
    assert "memalign" not in imports["core"]
    for name in found.keys() - {"kem-driver", "mac-driver", "mac-openssl"}:
        assert imports[name] & heap == set(), name
