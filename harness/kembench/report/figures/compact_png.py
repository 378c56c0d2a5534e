"""A figure has few colours, so a palette holds it in a fraction of the bytes."""

import io

import numpy as np
from PIL import Image

EXACT_COLOURS = 8
"""The commonest colours fill areas, where the slightest tint would show."""


def compact_png(png: bytes, colours: int) -> bytes:
    original = Image.open(io.BytesIO(png))
    image = original.convert("RGB")
    rough = image.quantize(colours - EXACT_COLOURS, method=Image.Quantize.MAXCOVERAGE)
    pixels, indexes = np.asarray(image), np.array(rough)
    palette = list(rough.getpalette() or ())
    commonest = sorted(image.getcolors(image.width * image.height) or ())[-EXACT_COLOURS:]
    for _, colour in commonest:
        indexes[(pixels == colour).all(axis=2)] = len(palette) // 3
        palette += np.array(colour).tolist()
    indexed, content = Image.fromarray(indexes), io.BytesIO()
    indexed.putpalette(palette)
    indexed.save(content, "png", dpi=original.info["dpi"], optimize=True)
    return content.getvalue()
