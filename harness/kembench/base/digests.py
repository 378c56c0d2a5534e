"""Content digests. A build depends on what its files hold, never on their dates or places."""

import hashlib
import json
import os
from functools import cache
from pathlib import Path


def digest_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def file_digest(path: Path | str) -> str:
    with open(path, "rb") as stream:  # noqa: PTH123
        return hashlib.file_digest(stream, "sha256").hexdigest()


class FolderDigests:
    """Remembers each answer, so make a new one for each build."""

    def __init__(self) -> None:
        self.of = cache(self._digest)

    @staticmethod
    def _digest(folder: Path, suffix: str | tuple[str, ...] = "") -> str:
        """Of the names and contents of all files below `folder` that end in `suffix`.

        A dangling link is no file.
        """
        entries = []
        for parent, children, names in os.walk(folder):
            children[:] = [child for child in children if not child.startswith(".")]
            inside = parent.removeprefix(str(folder))
            entries += [
                (inside, name, file_digest(f"{parent}/{name}"))
                for name in names
                if name.endswith(suffix)
                and not name.startswith(".")
                and Path(parent, name).is_file()
            ]
        return digest_of(sorted(entries))
