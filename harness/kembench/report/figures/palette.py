"""One colour per construction, the same in every figure. Markers tell them apart in grey."""

import zlib
from collections.abc import Sequence

INK = "#222222"
MARKERS = ("o", "s", "^", "v", "P", "X", "<", ">", "*", "p", "h", "d")

# Paul Tol's muted scheme, whose nine colours stay apart under the common colour blindnesses.
INDIGO, CYAN, TEAL, GREEN, OLIVE = "#332288", "#88CCEE", "#44AA99", "#117733", "#999933"
SAND, ROSE, WINE, PURPLE = "#DDCC77", "#CC6677", "#882255", "#AA4499"
SCHEME = (INDIGO, CYAN, TEAL, GREEN, OLIVE, SAND, ROSE, WINE, PURPLE)

_FIXED = {
    "fo": "#777777",
    "fo-masked": "#222222",
    "fsxy": "#004488",
    "fo-ake": "#B8860B",
    "etm-poly1305": INDIGO,
    "etm-gmac": CYAN,
    "etm-cmac": TEAL,
    "etm-kmac256": GREEN,
    "plus-poly1305": WINE,
    "plus-gmac": ROSE,
    "plus-cmac": SAND,
    "plus-kmac256": OLIVE,
    # Warm colours from outside the scheme, so that none is taken for its checked `etm`.
    "etm-unchecked-poly1305": "#CC3311",
    "etm-unchecked-gmac": "#EE7733",
    "etm-unchecked-cmac": "#EE3377",
    "etm-unchecked-kmac256": "#663300",
}
_MARKERS_BY_PREFIX = {"etm-unchecked": "X", "etm": "s", "plus": "^", "fo-masked": "P", "fo": "o"}
_LIGHTEST_TINT = 0.5


def _construction(variant: str) -> str:
    """A MAC or signature alone counts as its construction, and an exchange over `fo` as itself."""
    primitive, construction, protocol = [*variant.split("/"), "", ""][:3]
    if primitive == "mac":
        return f"etm-{construction.removesuffix('-openssl')}"
    if primitive == "sig":
        return f"ets-{construction}"
    exchange = protocol.removeprefix("gake-")
    return exchange if construction == "fo" and exchange in _FIXED else construction


def colour_of(variant: str) -> str:
    construction = _construction(variant)
    if construction.startswith("ets-"):
        return "#0077BB" if "falcon" in construction else PURPLE
    return _FIXED.get(construction) or SCHEME[zlib.crc32(construction.encode()) % len(SCHEME)]


def marker_of(variant: str) -> str:
    """By family, where a figure has too many constructions for a marker each."""
    construction = _construction(variant)
    if construction.startswith("ets-"):
        return "*" if construction.endswith("-masked") else "v"
    marks = (one for start, one in _MARKERS_BY_PREFIX.items() if construction.startswith(start))
    return next(marks, "d")


def line_colours(variants: Sequence[str]) -> list[str]:
    """Lines of one construction get ever lighter tints of its colour."""
    colours = list(map(colour_of, variants))
    return [
        _tint(
            colour, _LIGHTEST_TINT * colours[:at].count(colour) / max(colours.count(colour) - 1, 1)
        )
        for at, colour in enumerate(colours)
    ]


def _tint(colour: str, white: float) -> str:
    return "#" + bytes(round(one + (255 - one) * white) for one in bytes.fromhex(colour[1:])).hex()
