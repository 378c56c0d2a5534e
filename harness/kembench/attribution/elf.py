"""What `readelf` and `objdump` say about the code in a binary."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from kembench.base.programs import run_program

DEBUG_FILES = Path("/usr/lib/debug/.build-id")

SECTION = re.compile(
    r"\s*\[\s*(?P<number>\d+)\] (?P<name>\S+) +\S+ +(?P<start>[0-9a-f]+) [0-9a-f]+ "
    r"(?P<size>[0-9a-f]+) [0-9a-f]+ +[A-Za-z]*X"
)
SYMBOL = re.compile(
    r"\s*\d+: (?P<value>[0-9a-f]+) +(?P<size>0x[0-9a-f]+|\d+) (?P<type>\w+) +(?P<binding>\w+) +"
    r"(?P<visibility>\w+)(?: +\[[^]]*\])? +(?P<section>\w+) ?(?P<name>.*)"
)
BUILD_ID = re.compile(r"Build ID: ([0-9a-f]{2})([0-9a-f]+)")
DIRECT_CALL = re.compile(r"\t(?:callq?|blx?)\s+([0-9a-f]+) <")


@dataclass(frozen=True)
class CodeSection:
    name: str
    start: int
    end: int


@dataclass(frozen=True)
class CodeSymbol:
    name: str
    start: int
    size: int
    """0 if it is not known, as is usual in assembly."""
    section: CodeSection
    source: str = ""
    """The file in which it is static. Empty if other files can see it."""
    typed: bool = True
    """False unless it is declared to be a function."""


@dataclass(frozen=True)
class CodeListing:
    sections: list[CodeSection]
    symbols: list[CodeSymbol]


def list_code(binary: Path) -> CodeListing:
    """The symbols come from the system's separate debug file, if it has one for the binary."""
    text = _readelf(binary)
    if found := BUILD_ID.search(text):
        debug_file = DEBUG_FILES / found[1] / f"{found[2]}.debug"
        if debug_file.is_file():
            text = _readelf(debug_file)
    return parse_listing(text)


def parse_listing(text: str) -> CodeListing:
    thumb = re.search(r"Machine: +ARM\n", text) is not None
    sections: dict[str, CodeSection] = {}
    symbols, source = [], ""
    for line in text.splitlines():
        if found := SECTION.match(line):
            start = int(found["start"], 16)
            end = start + int(found["size"], 16)
            sections[found["number"]] = CodeSection(found["name"], start, end)
        elif not (found := SYMBOL.match(line)):
            continue
        elif found["type"] == "FILE":
            source = found["name"]
        elif found["section"] in sections and _names_code(found):
            symbols.append(_symbol(found, sections[found["section"]], source, thumb))
    return CodeListing(list(sections.values()), symbols)


def _names_code(found: re.Match[str]) -> bool:
    """ARM's assemblers mark where code and data begin with names such as `$x`."""
    is_name = found["name"] != "" and not found["name"].startswith("$")
    return is_name and found["type"] in ("FUNC", "IFUNC", "NOTYPE")


def _symbol(found: re.Match[str], section: CodeSection, source: str, thumb: bool) -> CodeSymbol:
    start = int(found["value"], 16)
    # The linker lists a file's static symbols after its name, and those that it hid after none.
    is_static = found["binding"] == "LOCAL" and found["visibility"] == "DEFAULT"
    return CodeSymbol(
        name=found["name"].partition("@")[0],
        start=start & ~1 if thumb else start,
        size=int(found["size"], 16 if found["size"].startswith("0x") else 10),
        section=section,
        source=source if is_static else "",
        typed=found["type"] != "NOTYPE",
    )


def called_addresses(binary: Path, objdump: str) -> set[int]:
    code = _run([objdump, "--disassemble", "--no-show-raw-insn"], binary)
    return {int(address, 16) for address in DIRECT_CALL.findall(code)}


def _readelf(binary: Path) -> str:
    return _run(["readelf", "--wide", "--file-header", "--sections", "--syms", "--notes"], binary)


def _run(command: list[str], binary: Path) -> str:
    return run_program(
        [*command, binary],
        doing=f"reading the symbols of {binary.name}",
        environment=os.environ | {"LC_ALL": "C"},
        timeout=60,
    )
