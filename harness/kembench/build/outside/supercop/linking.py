"""Links a folder's objects as do-part does: from an archive, so that unused ones cannot clash."""

from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from kembench.base.atomic import write_atomically
from kembench.base.digests import file_digest
from kembench.base.locations import cache_root
from kembench.base.programs import run_program
from kembench.build.dependencies import Tools
from kembench.build.records import StepInputs
from kembench.build.steps import KEY_LENGTH, Link


@dataclass(frozen=True)
class ArchivingLink(Link):
    own: int = 0
    """How many of the first inputs are the folder's objects."""
    borrowed: int = 0
    """How many of the next are those of its subroutines."""
    glue: int = 0
    """How many of the next are ours."""

    def run(self, tools: Tools, output: Path) -> StepInputs | None:
        remaining = iter(self.inputs)
        own, borrowed, glue = (
            tuple(islice(remaining, count)) for count in (self.own, self.borrowed, self.glue)
        )
        # The glue draws on the archive. Coming later, a subroutine cannot displace a part of it.
        inputs = (*glue, self._archive(own, output.with_suffix(".a")), *borrowed, *remaining)
        return Link.run(replace(self, inputs=inputs), tools, output)

    def _archive(self, objects: tuple[Path, ...], unfinished: Path) -> Path:
        """It stays in the cache, as the record of the link names it."""
        doing = f"archiving {self.name}"
        archiver = run_program([*self.compiler, "-print-prog-name=ar"], doing=doing).strip()
        run_program([archiver, "qcsD", unfinished, *objects], doing=doing)
        digest = file_digest(unfinished)
        archive = cache_root() / "objects" / f"{digest[:KEY_LENGTH]}.a"
        if not archive.is_file() or file_digest(archive) != digest:
            write_atomically(archive, unfinished.read_bytes())
        return archive
