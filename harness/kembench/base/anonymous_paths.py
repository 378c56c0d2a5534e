"""Keeps the paths of this machine out of text that is stored or published."""

import re
from pathlib import Path

from kembench.base.locations import cache_root, data_root

CUT_PATH = ".../"
"""What stands for the folders of an absolute path."""


def without_paths(text: str) -> str:
    """Cut each absolute path down to its last part, as it may name a user or a host."""
    for known in (data_root(), cache_root(), Path.home()):  # These may hold spaces.
        if known.name:
            text = text.replace(f"{known}/", "/.../")
    return re.sub(
        r"(?:(?<![\w./*-])|(?<=-[A-Z])|(?<=-isystem)|(?<=-include))/(?:[^\s/:'\"]+/)+",
        CUT_PATH,
        text,
    )
