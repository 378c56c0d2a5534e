"""Figures stay bounded and distinct, and the same whichever process draws them."""

import io
from xml.etree import ElementTree

import numpy as np
from kembench.analysis.exhibits import MAX_FIGURE_ROWS, run_figures
from kembench.report.figures.chart import exhibit_chart
from kembench.report.figures.files import draw
from kembench.report.figures.palette import colour_of
from kembench.report.figures.pool import draw_all
from kembench.report.figures.shrink import small_png, small_svg
from kembench.report.styles import STYLES
from matplotlib import rc_context
from matplotlib.figure import Figure
from PIL import Image
from support.synthetic_runs import MACS, source_of, write_run


def figures_of(folder):
    return list(run_figures([source_of(folder, "ref")]))


def test_a_pool_draws_the_same_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr("kembench.report.figures.pool.CHARTS_PER_PROCESS", 1)
    costs = {("kyber512/fo", "decaps", ""): 500, ("mac/gmac", "tag", "bytes=768"): 50}
    charts = list(map(exhibit_chart, figures_of(write_run(tmp_path, costs))))
    assert len(charts) == 2
    assert draw_all(charts, STYLES["ieee"]) == [draw(one, STYLES["ieee"]) for one in charts]


def test_many_settings_of_one_variant_are_split(tmp_path):
    costs = {("mac/gmac", "tag", f"bytes={length}"): 50 for length in range(MAX_FIGURE_ROWS + 2)}
    figures = figures_of(write_run(tmp_path, costs, processes=1))
    assert [len(figure.points) for figure in figures] == [MAX_FIGURE_ROWS, 2]


def test_no_two_constructions_share_a_colour():
    names = ["fo", *(f"{kind}-{mac}" for kind in ("etm", "plus", "etm-unchecked") for mac in MACS)]
    assert len({colour_of(f"kem/{name}") for name in names}) == len(names)


def test_shrinking_keeps_flat_colours_and_text():
    figure, label = Figure((3, 2)), 'x="1.23456" style="a" <g>'
    figure.add_subplot(facecolor="#f4f4f4", title=label).plot([0, 1], color="#cc6677", lw=4)
    png, svg = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png")
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(svg, format="svg")
    small = io.BytesIO(small_png(png.getvalue()))
    before, after = (np.asarray(Image.open(one).convert("RGB"), int) for one in (png, small))
    assert abs(before - after).max() < 8
    for colour in ((255, 255, 255), (244, 244, 244), (204, 102, 119)):
        assert (after[(before == colour).all(axis=2)] == colour).all()
    assert label in ElementTree.fromstring(small_svg(svg.getvalue())).itertext()
