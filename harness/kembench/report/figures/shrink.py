"""Makes a figure's files small enough to commit, without a visible change."""

import io
import re

import numpy as np
from PIL import Image

FONTS = b"font-family: 'DejaVu Sans',sans-serif"
"""Labels are laid out in the first, which is wider than the usual stand-ins."""
PALETTE_SIZE = 256


def small_svg(svg: bytes) -> bytes:
    """Coordinates to a hundredth of a point, each style stated once, and no bare groups."""
    classes: dict[bytes, int] = {}
    bare: list[bool] = []

    def rounded(attribute: re.Match[bytes]) -> bytes:
        return re.sub(rb"\s+", b" ", re.sub(rb"(\.\d\d)\d+", rb"\1", attribute[0]))

    def shared(style: re.Match[bytes]) -> bytes:
        rules = re.sub(rb"font-family: [^;]*", FONTS, style[1])
        return b' class="s%d"' % classes.setdefault(rules, len(classes))

    def shortened(tag: re.Match[bytes]) -> bytes:
        short = re.sub(rb' [dxy]="[^"]*"|(translate|rotate)\([^)]*\)', rounded, tag[0])
        short = re.sub(rb'(?<=<g) id="[^"]*"| transform="rotate\(-0 [^"]*"', b"", short)
        if re.fullmatch(rb"<g( .*[^/])?>", short):
            bare.append(short == b"<g>")
        if short in (b"<g>", b"<g/>") or (short == b"</g>" and bare.pop()):
            return b""
        return re.sub(rb' style="([^"]*)"', shared, short)

    svg = re.sub(rb">\n\s+<", b">\n<", re.sub(rb"<[^>]*>", shortened, svg))
    sheet = b"".join(b"\n.s%d{%s}" % (number, rules) for rules, number in classes.items())
    return svg.replace(b"</style>", sheet + b"</style>", 1)


def small_png(png: bytes) -> bytes:
    """A figure has few colours, so a palette holds its flat ones exactly, and its edges nearly."""
    image, content = Image.open(io.BytesIO(png)), io.BytesIO()
    packed = np.asarray(image.convert("RGBX")).view("<u4")[..., 0]
    values, places, counts = np.unique(packed, return_inverse=True, return_counts=True)
    colours = values.view(np.uint8).reshape(-1, 4)[:, :3].astype(np.int32)
    commonest = colours[np.argsort(-counts, kind="stable")]
    _, unlike = np.unique(commonest // 8, axis=0, return_index=True)
    palette = commonest[np.sort(unlike)[:PALETTE_SIZE]]
    nearest = ((palette**2).sum(axis=1) - 2 * colours @ palette.T).argmin(axis=1)
    indexed = Image.fromarray(nearest.astype(np.uint8)[places.reshape(packed.shape)])
    indexed.putpalette(palette.astype(np.uint8).tobytes())
    indexed.save(content, "png", dpi=image.info["dpi"])
    return content.getvalue()
