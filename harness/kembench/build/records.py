"""Records of what each build step read and made, by which a later command finds its output."""

import os
import stat
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from kembench.base.digests import digest_of, file_digest

MAX_RECORDS = 32
"""For one key. The oldest is forgotten, and its output is built again if it is needed."""

Group = tuple[int, str]
"""The number of one of a step's places, and the rests of some paths in it, joined by NUL.

Many steps have a group in common, such as the system's headers, and it is looked at only once.
"""
ANYWHERE = -1
"""The place of absolute paths. Place 0 is the folder in which the step runs."""


@dataclass(frozen=True)
class StepInputs:
    """What a tool read, spelled as the tool did, relative to the folder in which it ran."""

    files: frozenset[str]
    folders: frozenset[str]
    """Where it searches."""
    names: frozenset[str]
    """What it searched for. A new file of such a name may shadow one that was read."""
    fixed: tuple[str, ...] = ()
    """Files and folders that stay where they are when the checkout moves."""


@dataclass(frozen=True)
class StepRecord:
    files: tuple[Group, ...]
    folders: tuple[Group, ...]
    names: tuple[str, ...]
    """Those of the system's files, then the others, each joined by NUL."""
    output: str
    """The digest of what was made."""
    seal: str = ""
    """A digest of all the above and of the files' state, so a damaged record matches nothing."""


_RECORDS = TypeAdapter(list[StepRecord])


def read_records(path: Path) -> list[StepRecord]:
    """The newest first. A missing or damaged file has none."""
    try:
        return _RECORDS.validate_json(path.read_bytes())
    except (OSError, ValueError):
        return []


def with_record(path: Path, record: StepRecord) -> bytes:
    """The next content of that file."""
    return _RECORDS.dump_json(list(dict.fromkeys([record, *read_records(path)]))[:MAX_RECORDS])


def unsealed_record(inputs: StepInputs, places: Sequence[str], output: str) -> StepRecord:
    def grouped(paths: Iterable[str]) -> tuple[Group, ...]:
        rests = defaultdict(list)
        for path in sorted(paths):
            if not path.startswith("/"):
                rests[0].append(f"/{path}")
                continue
            moving = [at for at, place in enumerate(places) if at and _is_within(path, place)]
            for at in moving:
                rests[at].append(path[len(places[at]) :])
            if not moving or any(_is_within(path, one) for one in inputs.fixed):
                rests[ANYWHERE].append(path)
        return tuple((at, "\0".join(rests[at])) for at in sorted(rests))

    files = grouped(inputs.files)
    system = {path.rpartition("/")[2] for path in dict(files).get(ANYWHERE, "").split("\0")}
    common = {name for name in inputs.names if name.rpartition("/")[2] in system}
    names = tuple("\0".join(sorted(part)) for part in (common, inputs.names - common))
    return StepRecord(files, grouped(inputs.folders), names, output)


def files_of(record: StepRecord, places: Sequence[str]) -> list[str]:
    groups = _placed(record.files, places)
    return [place + rest for place, rests in groups for rest in rests.split("\0")]


def _placed(groups: Iterable[Group], places: Sequence[str]) -> list[tuple[str, str]]:
    return [(places[at] if 0 <= at < len(places) else "", rests) for at, rests in groups]


def _is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(f"{folder}/")


class FileStates:
    """The state of files. Remembers each answer, so make a new one once files may have changed."""

    def __init__(self) -> None:
        self._digest = cache(self._read_digest)
        self._contents = cache(self._read_contents)
        self._present = cache(self._find_present)
        self._by_head = cache(_by_head)
        self._entries = cache(_entries)
        self._is_file = cache(os.path.isfile)
        self._by_inode: dict[tuple[int, int, int], str] = {}

    def seal(self, key: str, record: StepRecord, places: Sequence[str]) -> str | None:
        """None if no record can be trusted here."""
        folders = _placed(record.folders, places)
        present = [self._present(*group, names) for group in folders for names in record.names]
        if None in present:
            return None
        contents = [self._contents(*group) for group in _placed(record.files, places)]
        return digest_of(key, record.output, record.names, contents, present)

    def _read_contents(self, place: str, rests: str) -> str:
        return digest_of(rests, [self._digest(place + rest) for rest in rests.split("\0")])

    def _find_present(self, place: str, rests: str, names: str) -> str | None:
        """Which of the names each folder holds."""
        by_head, present = self._by_head(names), []
        for rest in rests.split("\0"):
            entries = self._entries(place + rest)
            if entries is None:
                return None
            likely = (name for head in entries.intersection(by_head) for name in by_head[head])
            found = (name for name in likely if self._is_file(f"{place}{rest}/{name}"))
            present += [rest, *sorted(found), ""]
        return "\0".join(present)

    def _read_digest(self, path: str) -> str | None:
        try:
            status = os.stat(path)  # noqa: PTH116
            if not stat.S_ISREG(status.st_mode):
                return None
            inode = (status.st_dev, status.st_ino, status.st_ctime_ns)
            if inode not in self._by_inode:
                self._by_inode[inode] = file_digest(path)
        except (OSError, ValueError):
            return None
        return self._by_inode[inode]


def _by_head(names: str) -> dict[str, list[str]]:
    """By the first part of their path."""
    by_head = defaultdict(list)
    for name in names.split("\0"):
        by_head[name.partition("/")[0]].append(name)
    return by_head


def _entries(folder: str) -> frozenset[str] | None:
    """None if it has a precompiled header, which gcc takes without saying so."""
    try:
        names = os.listdir(folder)  # noqa: PTH208
    except (OSError, ValueError):
        return frozenset()
    if any(name.endswith(".gch") for name in names):
        return None
    return frozenset((*names, ".", ".."))
