"""The command line in a subprocess, on the shipped sources or on a private copy."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

from kembench.catalog.load import Catalog
from kembench.catalog.reading import read_entries

from support.paths import ROOT

TIME_LIMIT = 900
"""Seconds. A command may have to build first."""


@dataclass(frozen=True)
class Kembench:
    """The command line, in a subprocess."""

    folder: Path
    environment: dict[str, str] = field(default_factory=dict)

    def using(self, **environment):
        return replace(self, environment=self.environment | environment)

    def start(self, *arguments):
        return subprocess.Popen(
            [sys.executable, "-m", "kembench", *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | {name: str(value) for name, value in self.environment.items()},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def __call__(self, *arguments, given="", exits=0):
        """Runs to the end, and insists on the exit code and on the absence of a traceback."""
        with self.start(*arguments) as process:
            try:
                output, errors = process.communicate(given, timeout=TIME_LIMIT)
            finally:
                process.kill()
        assert "Traceback" not in errors, errors
        assert process.returncode == exits, output + errors
        return subprocess.CompletedProcess(process.args, exits, output, errors)


class CallClient:
    """Asks a running `kembench call`. Bytes go in and come out as bytes; an error is text."""

    def __init__(self, process):
        self._process = process

    def __call__(self, op, **fields):
        encoded = {key: one.hex() if isinstance(one, bytes) else one for key, one in fields.items()}
        print(json.dumps({"op": op, **encoded}), file=self._process.stdin, flush=True)
        line = self._process.stdout.readline()
        assert line, self._process.stderr.read()
        answer = json.loads(line)
        answer.pop("unused_random", None)  # Tests hand out streams that are long enough for all.
        return answer if "error" in answer else {key: _unhex(one) for key, one in answer.items()}


def _unhex(value):
    return [_unhex(one) for one in value] if isinstance(value, list) else bytes.fromhex(value)


class PrivateCopy:
    """The package and its data, to be changed. It shares the cache, so only changes are built."""

    def __init__(self, root):
        for name in ("harness", "impls", "catalog", "configs"):
            shutil.copytree(ROOT / name, root / name)
        self.root = root
        self.kembench = Kembench(root, {"PYTHONPATH": str(root / "harness")})

    def plant(self, name, old, new):
        path = self.root / name
        text = path.read_text()
        assert old in text, f"{name} no longer holds {old!r}"
        path.write_text(text.replace(old, new))

    def catalog(self):
        return Catalog(read_entries(self.root))
