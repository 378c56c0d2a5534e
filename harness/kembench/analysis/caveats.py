"""Shortens the caveats of many figures to fit a legend or a verdict."""

import re
from collections.abc import Iterable


def merged(caveats: Iterable[str]) -> list[str]:
    """Those that differ only in the size of the group become one, with the range of sizes."""
    sizes: dict[str, set[int]] = {}
    for caveat in caveats:
        if found := re.fullmatch(r"(.* of) (\d+) parties", caveat):
            sizes.setdefault(found[1], set()).add(int(found[2]))
        else:
            sizes[caveat] = set()
    return [f"{lead} {_span(group)} parties" if group else lead for lead, group in sizes.items()]


def _span(sizes: set[int]) -> str:
    return " to ".join(map(str, sorted({min(sizes), max(sizes)})))
