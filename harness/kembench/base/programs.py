"""Runs other programs: from an argument list, with a time limit and a checked status."""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from kembench.errors import MachineError

LINES_SHOWN = 25


def run_program(
    arguments: Sequence[str | Path],
    *,
    doing: str,
    cwd: Path | None = None,
    timeout: float = 900,
    environment: Mapping[str, str] | None = None,
    given: str = "",
) -> str:
    """The program's standard output. `doing` starts the message if it fails."""
    try:
        finished = subprocess.run(
            arguments,
            cwd=cwd,
            env=environment,
            input=given,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
        )
    except subprocess.TimeoutExpired as error:
        raise MachineError(f"{doing} took more than {timeout:g} s") from error
    except OSError as error:
        raise MachineError(
            f"{doing} needs {arguments[0]}: {error.strerror}; run `kembench doctor`"
        ) from error
    if finished.returncode != 0:
        lines = (finished.stderr.strip() or finished.stdout.strip()).splitlines()
        raise MachineError("\n".join([f"{doing} failed:", *lines[:LINES_SHOWN]]).rstrip(":"))
    return finished.stdout
