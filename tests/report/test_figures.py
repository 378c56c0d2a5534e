"""Figures stay bounded and distinct, and the same whichever process draws them."""

import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from kembench.analysis.charts import exhibit_chart
from kembench.analysis.exhibits import MAX_FIGURE_ROWS, run_figures
from kembench.report.figures.compact_png import compact_png
from kembench.report.figures.files import draw
from kembench.report.figures.pool import drawing
from kembench.report.figures.sheet import wrapped
from kembench.report.styles import STYLES
from matplotlib.figure import Figure
from PIL import Image
from support.synthetic_runs import target_results_of, write_run


def figures_of(folder):
    return list(run_figures([target_results_of(folder, "ref")]))


def test_a_pool_draws_the_same_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr("kembench.report.figures.pool.CHARTS_PER_PROCESS", 1)
    costs = {("kyber512/fo", "decaps", ""): 500, ("mac/gmac", "tag", "bytes=768"): 50}
    charts = list(map(exhibit_chart, figures_of(write_run(tmp_path, costs))))
    assert len(charts) == 2
    with drawing(charts, STYLES["ieee"]) as figures:
        assert list(figures) == [draw(one, STYLES["ieee"]) for one in charts]


def test_many_settings_of_one_variant_are_split(tmp_path):
    costs = {("mac/gmac", "tag", f"bytes={length}"): 50 for length in range(MAX_FIGURE_ROWS + 2)}
    figures = figures_of(write_run(tmp_path, costs, processes=1))
    assert [len(figure.points) for figure in figures] == [MAX_FIGURE_ROWS, 2]


@pytest.mark.parametrize(("style", "error"), [("ieee", 8), ("screen", 32)])
def test_a_palette_keeps_the_colours(style, error):
    figure, png = Figure((3, 2)), io.BytesIO()
    axes = figure.add_subplot(facecolor="#f4f4f4", title="Title")
    for slope, colour in enumerate(["#cc6677", "#004488", "#ddaa33", "#44aa99"]):
        axes.plot([0, slope], color=colour, lw=4)
    figure.savefig(png, format="png")
    small = io.BytesIO(compact_png(png.getvalue(), STYLES[style].png_colours))
    before, after = (np.asarray(Image.open(one).convert("RGB"), int) for one in (png, small))
    assert Image.open(small).mode == "P"
    assert abs(before - after).max() < error
    for flat in (0xFF, 0xF4):
        assert (after[(before == flat).all(axis=2)] == flat).all()


@pytest.mark.parametrize("together", ["portable C", "log scale", "* A"])
def test_a_line_never_breaks_within(together):
    text = "Whole exchange on portable C, ticks (thousands, log scale). * A mean of calls."
    for ems in range(8, 45):
        assert any(together in line for line in wrapped([text], ems))


def test_text_in_an_svg_stays_text_in_a_font_that_viewers_have(tmp_path):
    (exhibit,) = figures_of(write_run(tmp_path, {("kyber512/fo", "decaps", ""): 500}))
    files, _ = draw(exhibit_chart(exhibit), STYLES["screen"])
    picture = ElementTree.fromstring(files["svg"])
    classes = {one.text: one.get("class") for one in picture.iter()}
    rules = dict(re.findall(r"\.(\w+)\{(.*?)\}", picture.find(".//{*}style").text))
    styles = {text: rules.get(name) for text, name in classes.items()}
    assert "'DejaVu Sans', sans-serif" in styles["Kyber512"]
