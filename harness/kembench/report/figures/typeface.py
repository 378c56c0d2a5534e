"""A cut-down copy of the figures' font, which makes a PDF several times faster to write."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

import matplotlib
from fontTools import subset  # type: ignore[import-untyped]
from matplotlib.font_manager import FontEntry, fontManager

from kembench.report.figures.labels import FOOTNOTE_SIGNS

WHOLE = "DejaVu Sans"
SMALL = "kembench Sans"
FILES = {400: "DejaVuSans.ttf", 700: "DejaVuSans-Bold.ttf"}
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
SYMBOLS = "\N{MICRO SIGN}\N{MINUS SIGN}" + FOOTNOTE_SIGNS + SUPERSCRIPTS
CHARACTERS = (*range(0x20, 0x7F), *map(ord, SYMBOLS))


@cache
def small_families() -> list[str]:
    """Matplotlib parses the whole font for every PDF. Empty if no copy can be written."""
    try:
        folder = tempfile.mkdtemp(prefix="kembench-font-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        paths = {weight: _cut_down(name, Path(folder)) for weight, name in FILES.items()}
    except OSError:
        return []
    for weight, path in paths.items():
        fontManager.ttflist.append(
            FontEntry(fname=str(path), name=SMALL, weight=weight, size="scalable")
        )
    return [SMALL]


def _cut_down(name: str, folder: Path) -> Path:
    options = subset.Options(layout_features=[], hinting=False, legacy_kern=True, glyph_names=True)
    options.drop_tables += ["FFTM", "GDEF", "GPOS", "GSUB", "MATH"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=CHARACTERS)
    with subset.load_font(Path(matplotlib.get_data_path(), "fonts/ttf", name), options) as font:
        subsetter.subset(font)
        font.save(folder / name)
    return folder / name
