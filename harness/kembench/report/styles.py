"""The media that figures and LaTeX tables are made for. Lengths are in inches."""

from dataclasses import dataclass

POINTS_PER_INCH = 72.27
MM_PER_INCH = 25.4


@dataclass(frozen=True)
class Style:
    widths: tuple[float, ...]
    """The column, then the whole page if it has two. With none, a figure takes what it needs."""
    font_size: float
    max_height: float = 8.0
    titled: bool = False
    """In print the caption holds the title."""
    png_pixels_per_em: int = 27
    png_colours: int = 256

    @property
    def scale(self) -> float:
        """For markers and lines."""
        return self.font_size / 8


STYLES = {
    # Its page shows the SVG files, so its PNG files can be small.
    "screen": Style((), 8, titled=True, png_pixels_per_em=13, png_colours=64),
    # \columnwidth and \textwidth of IEEEtran, llncs and acmart's sigconf.
    "ieee": Style((252 / POINTS_PER_INCH, 516 / POINTS_PER_INCH), 7),
    "lncs": Style((347.12 / POINTS_PER_INCH,), 7, max_height=6.6),
    "acm": Style((241.14 / POINTS_PER_INCH, 506.29 / POINTS_PER_INCH), 7, max_height=7.6),
    # iacrtrans takes 65% of the width of an A4 page, and 75% of its height.
    "tches": Style((0.65 * 210 / MM_PER_INCH,), 7, max_height=7.4),
    "slides": Style((13.33,), 13, max_height=7.5, titled=True),
}
DEFAULT_STYLE = "screen"
