"""The keys of a config that add the user's own code. See docs/own-code.md."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from kembench.base.documents import read_toml
from kembench.base.locations import user_path
from kembench.catalog.additions import Additions, Implementation
from kembench.errors import InputError

MAX_IMPL_TABLES = 200


class ConfigTable(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)


class Impl(ConfigTable):
    """One `[impl.NAME]` table. Paths start from the config's folder."""

    folder: str
    rsp: str | None = None
    public: list[Annotated[list[NonNegativeInt], Field(min_length=2, max_length=2)]] = []
    public_divisions: list[str] = []
    retrying: list[Literal["keygen", "encaps", "decaps", "reject"]] = []


class OwnCode(ConfigTable):
    """The keys that `--config` takes from a file, which may be a whole profile."""

    model_config = ConfigDict(extra="ignore")

    supercop: str | None = None
    impl: dict[str, Impl] = Field(default={}, max_length=MAX_IMPL_TABLES)


def with_profile(additions: Additions, path: Path) -> Additions:
    """Add the config's own code to the command line's, which wins."""
    profile = read_toml(path, OwnCode)

    def find(key: str, text: str) -> Path:
        found = (path.parent / user_path(text)).resolve()
        if not found.exists():
            raise InputError(f"{path}: {key}: there is no {found}")
        return found

    listed = {
        name: Implementation(
            folder=find(f"impl.{name}.folder", one.folder),
            rsp=find(f"impl.{name}.rsp", one.rsp) if one.rsp else None,
            public=tuple((start, end) for start, end in one.public),
            public_divisions=tuple(one.public_divisions),
            retrying=tuple(one.retrying),
        )
        for name, one in profile.impl.items()
    }
    return replace(
        additions,
        implementations={**listed, **additions.implementations},
        supercop=additions.supercop
        or (find("supercop", profile.supercop) if profile.supercop else None),
    )
