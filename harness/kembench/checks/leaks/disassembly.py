"""Reads from a binary what Valgrind does not see: divisions, and what the code asks the system."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from kembench.base.programs import run_program
from kembench.checks.leaks.observations import Frame, Observation, without_intrinsics

SYMBOL = re.compile(r"[0-9a-f]+ <(.+)>:")
FUNCTION = re.compile(r"([\w.]+)\(\):")
INLINER = re.compile(r"inlined by (.+):(\d+) \((.*)\)")
PLACE = re.compile(r"(\S.*):(\d+)(?: \(discriminator \d+\))?")
INSTRUCTION = re.compile(r"\s+[0-9a-f]+:\t(.*)")

DIVISIONS = {
    "division": re.compile(
        r"[ius]?divr?[bwlq]?\s|.*<(?:__u?(?:div|mod|divmod)ti[34]|(?:l|ll|imax)?div@.*)>"
    ),
    "floating-point division": re.compile(
        r"(?:v?div[sp][sdh]|fi?divr?[psl]?|fprem1?)\b"
        r"|.*<(?:__div[sdtx][fc]3|(?:fmod|remainder)[fl]?@.*)>"
    ),
    "square root": re.compile(r"(?:v?sqrt[sp][sdh]|fsqrt)\b|.*<sqrt[fl]?@.*>"),
}
"""Instructions of x86-64 and AArch64, then calls. The time of each depends on its operands."""

RANDOM_INSTRUCTION = re.compile(r"(rdrand|rdseed|syscall|sysenter|svc|int)\b|mrs\s.*\b(rndr\w*)")
RANDOM_IMPORT = re.compile(
    r"getrandom|getentropy|arc4random\w*|rand(?:om)?(?:_r)?|[dejlmn]rand48(?:_r)?|syscall|dlv?sym"
    r"|(?:__)?(?:f?open|openat|[fp]?read)(?:64)?(?:_2|_chk|_unlocked)?"
    r"|RAND_\w*bytes\w*|BN_\w*rand\w*|BN_generate_\w+|EVP_RAND_generate|\w+_generate_key\w*"
    r"|EVP_PKEY_(?:Q_keygen|keygen|generate|encapsulate)"
)
"""A file may be /dev/urandom, and a system call or a name that is looked up may be anything."""

CPU_INSTRUCTION = re.compile(r"(cpuid|xgetbv)\b|mrs\s.*\b(id_aa64\w+|midr_el1)")
CPU_IMPORT = re.compile(r"_*getauxval|__x86_get_cpu\w+|__cpu_model|sigaction|(?:__sysv_)?signal")
"""With a handler for SIGILL, code can try an instruction out."""


@dataclass(frozen=True)
class Disassembly:
    divisions: tuple[Observation, ...]
    """All of them, as no secret is followed here."""
    random_sources: frozenset[str]
    cpu_queries: frozenset[str]
    uses_openssl: bool


@cache
def disassemble(binary: Path) -> Disassembly:
    doing = "disassembling the code"
    options = ("--disassemble", "--line-numbers", "--inlines", "--no-show-raw-insn")
    return read_disassembly(
        binary.name,
        run_program(["objdump", *options, binary], doing=doing),
        run_program(["readelf", "--wide", "--dyn-syms", "--relocs", "-d", binary], doing=doing),
    )


def read_disassembly(binary: str, code: str, tables: str) -> Disassembly:
    """`code` is from objdump, and `tables` from readelf."""
    imports = re.findall(r"\sUND (\w+)", tables)
    random = set(filter(RANDOM_IMPORT.fullmatch, imports))
    queries = set(filter(CPU_IMPORT.fullmatch, imports))
    if re.search(r"\sR_\w+_IRELATIVE?\s", tables):
        queries.add("ifunc")
    function, path, line = "?", binary, None
    inliners: list[Frame] = []
    divisions = []
    for text in code.splitlines():
        if instruction := INSTRUCTION.fullmatch(text):
            for kind, pattern in DIVISIONS.items():
                if pattern.match(instruction[1]) and not function.endswith("@plt"):
                    frames = (Frame(function.partition(".")[0], path, line, binary), *inliners)
                    divisions.append(Observation(kind, without_intrinsics(frames)))
            for found, pattern in ((random, RANDOM_INSTRUCTION), (queries, CPU_INSTRUCTION)):
                if used := pattern.match(instruction[1]):
                    found.add(used[1] or used[2])
            inliners = []
        elif symbol := SYMBOL.fullmatch(text):
            function, path, line = symbol[1], binary, None
        elif named := FUNCTION.fullmatch(text):
            function = named[1]
        elif inliner := INLINER.fullmatch(text):
            inliners.append(Frame(inliner[3], inliner[1], int(inliner[2]), binary))
        elif place := PLACE.fullmatch(text):
            path, line = place[1], int(place[2])
    return Disassembly(
        tuple(divisions), frozenset(random), frozenset(queries), "[libcrypto." in tables
    )
