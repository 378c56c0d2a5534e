"""Which CPUs a SUPERCOP folder is for, going by its `architectures` file and by its code."""

import platform
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from kembench.build.outside.folder import code_of
from kembench.catalog.model import Target
from kembench.runs.supercop_names import ABIS

SIGNS_OF_FEATURES = {
    "sse2": r"mmintrin\.h|x86intrin\.h|%?\bxmm\d|%r[a-d]x",
    "avx2": r"\b_mm256_|\b__m256|\bymm\d",
    "avx512f": r"\b_mm512_|\b__m512|\bzmm\d",
    "aes": r"\b_mm_aes",
    "vaes": r"\b_mm(256|512)_aes",
    "sha_ni": r"\b_mm_sha|\bsha256rnds2\b",
    "adx": r"\bad[co]xq?\b",
    "xop": r"\b_mm_roti?_|\bvprot[dq]\b",
    "neon": r"arm_neon\.h",
    "arm-crypto": r"\bv(aes[ed]|sha(1|256|512)\w+)q_u",
    "sve": r"arm_sve\.h",
}
IMPLIED_BY_ABI = {"amd64": ("sse2",), "aarch64": ("neon",)}
IMPLIED_BY_AVX2 = ("sse3", "ssse3", "sse41", "sse42", "avx")

Architectures = dict[str, frozenset[str]]
"""By ABI, the CPU features that it needs there."""


@dataclass(frozen=True)
class Cpu:
    """A target, in SUPERCOP's words."""

    abi: str
    features: frozenset[str]
    is_portable: bool


def cpu_of(target: Target) -> Cpu:
    machine = platform.machine() if target.is_native else next(iter(target.architectures), "")
    abi = ABIS.get(machine, machine)
    if target.parent is None:
        return Cpu(abi, frozenset(), is_portable=True)
    features = {*target.cpu_features, *IMPLIED_BY_ABI.get(abi, ())}
    if "avx2" in features:
        features.update(IMPLIED_BY_AVX2)
    return Cpu(abi, frozenset(features), is_portable=False)


def parse_architectures(text: str) -> Architectures:
    """A line has ABIs and features, as in `amd64 avx2`. Like do-part, it finds an ABI anywhere."""
    found: Architectures = {}
    for words in filter(None, map(str.split, text.splitlines())):
        abis = [words[0], *(word for word in words[1:] if word in ABIS.values())]
        features = frozenset(words) - {*abis, "x86", "arm", "armeabi"}
        for abi in abis:
            found[abi] = min(found.get(abi, features), features, key=len)
    return found


def read_architectures(folder: Path) -> Architectures | None:
    """None if the folder is for every CPU."""
    path = folder / "architectures"
    return parse_architectures(code_of(path)) if path.is_file() else None


def features_in(texts: Iterable[str]) -> set[str]:
    """It does not follow #if, so it may name more than a build would use."""
    code = "\n".join(texts)
    return {feature for feature, sign in SIGNS_OF_FEATURES.items() if re.search(sign, code)}


def targets_for(listed: Architectures, uses_avx: bool, targets: Iterable[Target]) -> list[str]:
    """Those on which a user's own folder is offered. `ref` turns AVX off."""
    cpus = {target.name: cpu_of(target) for target in targets}
    return [
        name
        for name, cpu in cpus.items()
        if cpu.abi in listed and not (cpu.is_portable and cpu.abi == "amd64" and uses_avx)
    ]
