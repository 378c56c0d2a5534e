"""Ends a command in which some variants failed."""

from collections.abc import Sequence

from kembench.errors import CheckError, MachineError
from kembench.runs.model import Failure, LeakCheck, Stage


def raise_for(failures: Sequence[Failure]) -> None:
    """A wrong answer outranks a fault of the machine. Equal messages are printed once."""
    if not failures:
        return
    names: dict[str, list[str]] = {}
    for failure in failures:
        names.setdefault(failure.message, []).append(f"{failure.subject} on {failure.target}")
    text = "\n".join(f"{', '.join(failed)}: {message}" for message, failed in names.items())
    raise (CheckError if any(one.stage is Stage.CHECK for one in failures) else MachineError)(text)


def whole_target(target: str, reason: str) -> Failure:
    """For a target that was asked for by name, and does not work."""
    return Failure.of("everything", target, Stage.BUILD, reason)


def raise_for_leaks(checks: Sequence[LeakCheck]) -> None:
    if names := [f"{one.subject} on {one.target}" for one in checks if one.outcome == "leak"]:
        raise CheckError(f"leak: {', '.join(names)}")
