"""Where the shipped data and the build cache are."""

import os
from pathlib import Path


def data_root() -> Path:
    """The folder that holds impls/, catalog/ and configs/: in the wheel, or the checkout."""
    package = Path(__file__).resolve().parent.parent
    shipped = package / "data"
    return shipped if shipped.is_dir() else package.parent.parent


def cache_root() -> Path:
    """The folder that holds builds. Anything in it can be made again."""
    if chosen := os.environ.get("KEMBENCH_CACHE"):
        return user_path(chosen).resolve()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "kembench"


def user_path(text: str | os.PathLike[str]) -> Path:
    """With `~` expanded. That of an unknown user stays, and so names nothing."""
    return Path(os.path.expanduser(text))  # noqa: PTH111
