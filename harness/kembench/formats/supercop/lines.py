"""Streams the `crypto_kem` lines out of a `data` file of any size."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from kembench.base.documents import encoding_of
from kembench.errors import InputError

CHUNK_CHARACTERS = 1 << 22
MAX_LINE_CHARACTERS = 1 << 24
LEADING_FIELDS = 6
"""Version, host, ABI, date, operation and primitive."""

_MARK = "crypto_kem"
_START = re.compile(r"\s*\d{8}\s+\S+\s+\S+\s+\d{8}\s")


@dataclass(frozen=True)
class DataLine:
    number: int
    fields: list[str]
    is_last: bool
    """It ends the file with no newline, so it may have been cut."""


def kem_lines(path: Path) -> Iterator[DataLine]:
    before, rest, seen = 0, "", False
    try:
        with _opened(path) as text:
            while chunk := text.read(CHUNK_CHARACTERS):
                whole, newline, rest = (rest + chunk).rpartition("\n")
                if len(rest) > MAX_LINE_CHARACTERS:
                    raise InputError(
                        f"{path}: line {before + 1} has over {MAX_LINE_CHARACTERS:,} characters"
                    )
                seen = seen or _holds_data(path, whole, before)
                yield from _within(whole, before)
                before += whole.count("\n") + len(newline)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is cut off or damaged after line {before}: {error}") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if not seen and not _holds_data(path, rest, before):
        raise InputError(f"{path} is empty: it holds no data line")
    if fields := _fields(rest):
        if len(fields) < LEADING_FIELDS + 2:
            raise InputError(f"{path}: line {before + 1} is cut off")
        if fields[4] == _MARK:
            yield DataLine(before + 1, fields, is_last=True)


@contextmanager
def _opened(path: Path) -> Iterator[io.TextIOWrapper]:
    """Without seeking, so that a pipe works."""
    with ExitStack() as files:
        raw: io.BufferedReader | gzip.GzipFile = files.enter_context(path.open("rb"))
        if raw.peek(2)[:2] == b"\x1f\x8b":
            raw = files.enter_context(gzip.GzipFile(fileobj=raw))
        yield io.TextIOWrapper(raw, encoding_of(raw.peek(2)), errors="replace")


def _fields(line: str) -> list[str]:
    return re.split(r"(?:^|\s)#", line, maxsplit=1)[0].split()


def _holds_data(path: Path, text: str, before: int) -> bool:
    """Looks at the first line that is no comment, so that another kind of file fails at once."""
    first = re.search(r"^[^\S\n]*[^\s#].*", text, re.MULTILINE)
    if first and not _START.match(first[0]):
        number = before + 1 + text.count("\n", 0, first.start())
        raise InputError(
            f"{path}: line {number} is cut off, or is not SUPERCOP's data, plain or gzipped: "
            "expected VERSION HOST ABI DATE OPERATION PRIMITIVE ..."
        )
    return first is not None


def _within(text: str, before: int) -> Iterator[DataLine]:
    """Jumps from one mention to the next, as most of a real file is of other operations."""
    number, counted, end = before + 1, 0, 0
    while (found := text.find(_MARK, end)) >= 0:
        start = text.rfind("\n", 0, found) + 1
        if (end := text.find("\n", found)) < 0:
            end = len(text)
        number, counted = number + text.count("\n", counted, start), start
        fields = _fields(text[start:end])
        if fields[4:5] == [_MARK]:
            yield DataLine(number, fields, is_last=False)
