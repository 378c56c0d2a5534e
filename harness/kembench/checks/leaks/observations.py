"""What Valgrind or the disassembly shows, before it is judged."""

from collections.abc import Sequence
from dataclasses import dataclass

SYSTEM_HEADERS = ("/usr/include/", "/usr/lib/gcc/", "/lib/clang/")


@dataclass(frozen=True)
class Frame:
    function: str
    path: str
    """Of the source file, or else of the binary."""
    line: int | None
    binary: str
    """Its file name. This, and never a source's path, says whose code it is."""


@dataclass(frozen=True)
class Observation:
    kind: str
    frames: tuple[Frame, ...]
    """Innermost first, without the C library's and the compiler's own."""


def without_intrinsics(frames: Sequence[Frame]) -> tuple[Frame, ...]:
    """Starts at the code into which a system header was inlined, but never leaves its binary."""
    for place, frame in enumerate(frames):
        if frame.binary != frames[0].binary:
            break
        if not any(folder in frame.path for folder in SYSTEM_HEADERS):
            return tuple(frames[place:])
    return tuple(frames)
