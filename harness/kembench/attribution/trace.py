"""Reads a trace: how often each address ran. All emulators write it in Callgrind's format."""

from collections import Counter
from collections.abc import Iterable

from kembench.errors import MachineError

UNKNOWN_FILE = "???"

Place = tuple[str | None, int]
"""A binary's path with an address in that file, or None with an address in the process."""


def read_trace(lines: Iterable[str]) -> Counter[Place]:
    counts: Counter[Place] = Counter()
    binary: str | None = None
    after_call, stated = False, 0
    for line in lines:
        try:
            if line.startswith("0x"):
                address, _, count = line.strip().partition(" ")
                # The line after a call holds the cost of the callee, which has its own lines.
                if count and not after_call:
                    counts[binary, int(address, 16)] += int(count)
            elif line.startswith("ob="):
                name = line.removeprefix("ob=").removesuffix("\n")
                binary = None if name == UNKNOWN_FILE else name
            elif line.startswith("totals:"):
                stated += int(line.removeprefix("totals:"))
        except ValueError:
            raise MachineError(f"the emulator's trace has a bad line: {line[:60]!r}") from None
        after_call = line.startswith("calls=")
    if counts.total() != stated:
        raise MachineError(
            f"the emulator's trace lists {counts.total():,} instructions, and says {stated:,}"
        )
    return +counts
