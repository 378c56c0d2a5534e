"""Writes that leave either the old file or the whole new one."""

import os
from pathlib import Path

from kembench.errors import MachineError

PARTIAL_SUFFIX = ".partial"


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace `path` in one step, so that a kill or a full disk cannot leave half a file."""
    partial = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as stream:
                stream.write(content.encode() if isinstance(content, str) else content)
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise MachineError(f"cannot write {path}: {error.strerror}") from error
