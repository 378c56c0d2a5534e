"""Finds division instructions, whose time depends on their operands. Valgrind does not see them."""

import re
from functools import cache
from pathlib import Path

from kembench.base.programs import run_program
from kembench.checks.leaks.memcheck import Frame, Observation

FUNCTION = re.compile(r"[0-9a-f]+ <(.+)>:|(\w+)\(\):")
PLACE = re.compile(r"(\S.*):(\d+)(?: \(discriminator \d+\))?")
DIVISION = re.compile(r"\s*[0-9a-f]+:\s+(?:[ius]?div[bwlq]?\s|.*<__u?(?:div|mod)ti3)")


@cache
def divisions_in(binary: Path) -> list[Observation]:
    """All of them, as no secret is followed here."""
    command = ["objdump", "--disassemble", "--line-numbers", "--no-show-raw-insn", str(binary)]
    function, path, line, found = "?", binary.name, None, []
    for text in run_program(command, doing="looking for divisions").splitlines():
        if DIVISION.match(text):
            found.append(Observation("division", (Frame(function.partition(".")[0], path, line),)))
        elif named := FUNCTION.fullmatch(text):
            function = named[1] or named[2]
            if named[1]:
                path, line = binary.name, None
        elif place := PLACE.fullmatch(text):
            path, line = place[1], int(place[2])
    return found
