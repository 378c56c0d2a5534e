"""Draws a chart, and saves it so that equal charts give equal bytes."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style

from kembench.analysis.charts import Chart
from kembench.report.figures.compact_png import compact_png
from kembench.report.figures.compact_svg import compact_svg
from kembench.report.figures.rows import draw_rows
from kembench.report.figures.scatter import draw_scatter
from kembench.report.figures.sheet import Sheet
from kembench.report.figures.sweep import draw_sweep
from kembench.report.figures.typeface import WHOLE, small_families
from kembench.report.styles import Style

_METADATA: dict[str, dict[str, None]] = {
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "png": {"Software": None},
}
_SETTINGS = {
    "axes.axisbelow": True,
    "axes.edgecolor": ".8",
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.labelcolor": ".15",
    "axes.titlesize": "medium",
    "font.sans-serif": [WHOLE],
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.6,
    "lines.solid_capstyle": "round",
    "patch.edgecolor": "white",
    "patch.force_edgecolor": True,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "kembench",
    "text.color": ".15",
    "text.hinting": "no_hinting",
    "text.parse_math": False,
    "xtick.bottom": False,
    "xtick.color": ".15",
    "xtick.major.size": 0,
    "ytick.color": ".15",
    "ytick.left": False,
    "ytick.major.size": 0,
}


@contextmanager
def drawn(chart: Chart, style: Style) -> Iterator[Sheet]:
    """The finished figure. The user's matplotlibrc has no say."""
    own = {
        # Other characters fall back to the whole font, and an SVG to the viewer's sans-serif.
        "font.family": [*small_families(), "sans-serif"],
        "font.size": style.font_size,
        "figure.dpi": round(style.png_pixels_per_em * 72 / style.font_size),
    }
    settings: list[Any] = ["default", _SETTINGS, own]
    with matplotlib.style.context(settings):
        view = chart.view
        yield (draw_scatter if view.across else draw_sweep if view.sweep else draw_rows)(
            chart, style
        )


def draw(chart: Chart, style: Style) -> tuple[dict[str, bytes], bool]:
    """The figure by file suffix, and whether it spans both columns of a page."""
    files = {}
    with drawn(chart, style) as sheet:
        for suffix, metadata in _METADATA.items():
            content = io.BytesIO()
            sheet.figure.savefig(content, format=suffix, metadata=metadata)
            files[suffix] = content.getvalue()
    files["svg"] = compact_svg(files["svg"])
    files["png"] = compact_png(files["png"], style.png_colours)
    return files, sheet.spans_page
