"""The lines of a vector file that is text."""

from collections.abc import Iterator
from pathlib import Path

from kembench.base.documents import encoding_of
from kembench.errors import InputError

MAX_LINE_CHARACTERS = 32 << 20


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each with its number, without comments and blank lines."""
    try:
        with path.open("rb") as raw:
            encoding = encoding_of(raw.read(2))
        with path.open(encoding=encoding, errors="replace") as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS), ""), 1):
                if len(line) == MAX_LINE_CHARACTERS:
                    raise InputError(
                        f"{path}: line {number} is longer than {MAX_LINE_CHARACTERS:,} characters"
                    )
                if content := line.partition("#")[0].strip():
                    yield number, content
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def read_assignments(path: Path) -> Iterator[tuple[int, str, str]]:
    """The number, name and value of each line."""
    for number, line in read_lines(path):
        name, equals, value = line.partition("=")
        if not equals:
            raise InputError(f"{path}: line {number} is cut off, or is not NAME = VALUE")
        yield number, name.strip(), value.strip()


def hex_value(path: Path, number: int, name: str, text: str) -> bytes:
    try:
        return bytes.fromhex(text)
    except ValueError:
        raise InputError(f"{path}: line {number}: {name} is cut off, or is not hex") from None
