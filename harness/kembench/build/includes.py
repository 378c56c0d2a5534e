"""What a user's sources include, wherever those files are and whatever they are called."""

import re
from collections.abc import Sequence
from pathlib import Path

from kembench.base.digests import digest_of, file_digest
from kembench.base.programs import run_program
from kembench.errors import MachineError


def included_digest(compiler: Sequence[str], sources: Sequence[Path]) -> str:
    """Of the contents of the sources and of all but the system's headers."""
    try:
        rules = run_program([*compiler, "-MM", *sources], doing="listing included files")
    except MachineError as error:
        return str(error)  # Compiling says why, and must not find an older object.
    words = re.findall(r"(?:\\.|[^\s\\])+", rules)
    paths = dict.fromkeys(re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words)
    return digest_of([file_digest(path) for path in paths if Path(path).is_file()])
