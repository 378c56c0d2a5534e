"""Reads and writes run folders."""

import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from kembench.base.atomic import PARTIAL_SUFFIX, write_atomically
from kembench.base.documents import describe_problems, read_text
from kembench.errors import InputError
from kembench.runs.migration import migrated
from kembench.runs.model import FORMAT, ProcessSamples, Run

MAX_FILE_BYTES = 256 << 20
MAX_INDENTED_MEASUREMENTS = 1000
LOCK_NAME = ".lock"


@dataclass(frozen=True)
class RunFolder:
    """run.json and samples/ are the record; every other file is derived from them."""

    path: Path

    @classmethod
    def at(cls, path: Path) -> "RunFolder":
        """Accepts the folder or its run.json."""
        return cls(path.parent if path.name == "run.json" else path)

    @property
    def record(self) -> Path:
        return self.path / "run.json"

    def read_run(self) -> Run:
        if not self.record.is_file():
            raise InputError(f"{self.path} is not a run folder: {self.record} is missing")
        try:
            document = json.loads(read_text(self.record, MAX_FILE_BYTES))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{self.record} is damaged: {error}") from error
        stored_format = document.get("format") if isinstance(document, dict) else None
        if not isinstance(stored_format, int):
            raise InputError(f"{self.record} is not a kembench run: it has no format number")
        if stored_format > FORMAT:
            raise InputError(
                f"{self.record} has format {stored_format}, and this kembench reads up to "
                f"{FORMAT}; upgrade kembench"
            )
        try:
            return Run.model_validate(migrated(document))
        except ValidationError as error:
            raise InputError(describe_problems(self.record, Run, error)) from error

    def write_run(self, run: Run) -> None:
        names = [path.name for path in self._sample_files()] if run.complete else []
        run = run.model_copy(update={"sample_files": names})
        indent = 1 if len(run.plan.measurements) <= MAX_INDENTED_MEASUREMENTS else None
        write_atomically(self.record, run.model_dump_json(indent=indent) + "\n")

    def read_samples(self) -> list[ProcessSamples]:
        return list(map(_read_process, self._sample_files()))

    def read_whole(self) -> tuple[Run, list[ProcessSamples]]:
        """Refuses a finished run that has lost samples, as its figures would quietly change."""
        run = self.read_run()
        if lost := sorted({*run.sample_files} - {path.name for path in self._sample_files()}):
            raise InputError(f"{self.path} is damaged: {self.path}/samples/{lost[0]} is missing")
        return run, self.read_samples()

    def _sample_files(self) -> list[Path]:
        return sorted(self.path.glob("samples/*.json.gz"))

    def write_samples(self, samples: ProcessSamples) -> None:
        path = self.path / "samples" / f"{samples.target}-{samples.process:04d}.json.gz"
        write_atomically(path, gzip.compress(samples.model_dump_json().encode(), 4, mtime=0))

    def refuse_foreign(self) -> None:
        """Raise unless the folder is absent, empty or a run."""
        if self.record.exists():
            self.read_run()
        elif self.path.exists() and not (self.path.is_dir() and self._is_empty()):
            raise InputError(
                f"{self.path} holds something other than a kembench run; choose another --out"
            )

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the folder for writing, so that two commands cannot sample into it at once."""
        self.refuse_foreign()
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.path / LOCK_NAME).acquire(timeout=0)
        except Timeout as error:
            raise InputError(f"another kembench is writing to {self.path}") from error
        except OSError as error:
            raise InputError(f"cannot write to {self.path}: {error.strerror}") from error
        with lock:
            yield

    def _is_empty(self) -> bool:
        return all(
            entry.name == LOCK_NAME or entry.match(f".run.json.*{PARTIAL_SUFFIX}")
            for entry in self.path.iterdir()
        )


def _read_process(path: Path) -> ProcessSamples:
    try:
        with gzip.open(path) as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} is damaged: {error}") from error
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path} unpacks to more than the limit of {MAX_FILE_BYTES:,} bytes")
    try:
        return ProcessSamples.model_validate_json(content)
    except ValidationError as error:
        raise InputError(describe_problems(path, ProcessSamples, error)) from error
