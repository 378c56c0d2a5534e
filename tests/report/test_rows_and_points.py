"""What figures of rows and of points say: names, colours, security labels and captions."""

import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kembench.analysis.captions import caption_of, compared_text
from kembench.analysis.charts import exhibit_chart
from kembench.analysis.exhibits import Exhibit, view_exhibits
from kembench.analysis.numbers import Number
from kembench.analysis.point import Point
from kembench.analysis.quantity import Quantity
from kembench.analysis.row_layout import RowLayout
from kembench.analysis.series_names import SeriesNames
from kembench.analysis.views import FigureView, Views
from kembench.base.documents import read_toml
from kembench.report.figures.files import draw, drawn
from kembench.report.figures.labels import explanations
from kembench.report.latex.floats import figure_float
from kembench.report.styles import STYLES
from pydantic import ValidationError
from support.crowding import crowding
from support.paths import ROOT
from support.synthetic_runs import MACS, decaps_costs, target_results_of, write_run

SELECT = {"variants": ["*/*"], "operations": ["decaps"]}


def point(variant, cost=1000.0, security="ind-cca", ct=768, label=None, **parameters):
    quantity = Quantity.of(variant, "decaps", parameters, "cost")
    value = Number(cost, 0.99 * cost, 1.01 * cost)
    return Point("", "avx2", quantity, security, "cycles", value, sizes=(("ct", ct),), label=label)


def view_of(**keys):
    return FigureView.model_validate({"name": "a", "title": "Title", "select": [SELECT]} | keys)


def chart_of(points, view=None):
    return exhibit_chart(Exhibit("a", view or view_of(), "avx2", tuple(points)))


def named_points(axes):
    """Each name with the point at which its leader begins."""
    leaders = [line for line in axes.lines if (line.get_gid() or "").startswith("leader")]
    return {
        text.get_text().replace("\n", " "): tuple(line.get_xydata()[0])
        for text, line in zip(axes.texts, leaders, strict=True)
    }


@pytest.mark.parametrize("style", ["screen", "ieee", "tches", "slides"])
def test_with_every_kem_each_name_leads_to_its_own_point(catalog, style):
    kems = [one for one in catalog.variants.values() if "decaps" in one.operations]
    points = {
        one.name: point(
            one.name,
            {"fo": 30, "etm-poly1305": 10, "plus-poly1305": 4}.get(one.name.split("/")[1], 20)
            * math.sqrt(one.sizes["pk"] * one.sizes["ct"]),
            one.security,
            one.sizes["ct"],
        )
        for one in kems
    }
    assert len(points) > 250
    lead = read_toml(ROOT / "configs/views/overview.toml", Views).figures[0]
    with drawn(chart_of(points.values(), lead), STYLES[style]) as sheet:
        named = named_points(sheet.subplots[0].axes)
        assert crowding(sheet.figure) == []
        legend = [text.get_text() for text in sheet.figure.legends[0].texts]
    assert named["ML-KEM-768"] == (1088, points["ml-kem-768/fo"].value.value)
    assert named["ML-KEM-768+ (Poly1305)"] == (1104, points["ml-kem-768/plus-poly1305"].value.value)
    assert legend[:3] == ["IND-CCA", "single-use key", "insecure"]


def test_a_plot_across_sizes_shows_every_build():
    points = [point("ext/mine", cost, build=name) for name, cost in (("gcc", 900), ("clang", 500))]
    with drawn(chart_of(points, view_of(across="ct")), STYLES["ieee"]) as sheet:
        named = named_points(sheet.subplots[0].axes)
    assert named == {"mine, gcc build": (768, 900), "mine, clang build": (768, 500)}


def test_macs_share_a_row_and_a_heading_carries_the_warning():
    chart = chart_of(
        point(f"mceliece{size}/{transform}-{mac}", security=security)
        for transform, security in (("etm", "conjectured"), ("etm-unchecked", "insecure"))
        for size in (348864, 460896)
        for mac in MACS
    )
    layout = RowLayout(chart.marks)
    assert layout.lanes == ["Poly1305", "GMAC", "CMAC", "KMAC256"]
    assert {heading: [row.label for row in own] for heading, own in layout.sections.items()} == {
        heading: ["McEliece-348864", "McEliece-460896"]
        for heading in ("EtM (conjectured security)", "Unchecked EtM (insecure)")
    }


def test_a_gap_beside_other_values_of_its_row_is_counted():
    points = [point(f"ml-kem-{size}/etm-{mac}") for size in (512, 768) for mac in MACS]
    assert not any("Not measured" in one for one in explanations(chart_of(points)))
    points[0] = replace(points[0], value=None, unit=None)
    assert "Not measured: 1 of the 8 selected values." in explanations(chart_of(points))


VARIANTS = ["ml-kem-512/fo", "kyber512/fo-masked", "ext/Kyber512", "kyber512/fo", "mac/gmac"] + [
    f"ml-kem-{size}/{transform}-{mac}{protocol}"
    for size in (512, 768)
    for transform in ("etm", "plus")
    for mac in MACS[:2]
    for protocol in ("", "/ke")
]


@given(
    st.dictionaries(
        st.tuples(st.sampled_from(VARIANTS), st.sampled_from([0, 1])),
        st.sampled_from([None, None, "Ours"]),
        min_size=1,
    )
)
def test_no_two_marks_have_one_place(chosen):
    points = [point(name, label=label, key_checks=on) for (name, on), label in chosen.items()]
    layout = RowLayout(chart_of(points).marks)
    assert len({(row, layout.lane_of[mark]) for mark, row in layout.row_of.items()}) == len(points)
    assert all(row.label for row in layout.row_of.values())


def test_a_label_replaces_a_name_unless_it_is_shared():
    points = [
        point("ext/mine", label="This work"),
        point("ml-kem-512/fo"),
        point("kyber512/fo", label="Round 3"),
        point("kyber768/fo", label="Round 3"),
    ]
    names = list(map(SeriesNames(points).name, points))
    assert names == ["This work", "ML-KEM-512", "Round 3, Kyber512", "Round 3, Kyber768"]


def test_a_selectors_label_stays_text_and_the_caption_gives_the_range(tmp_path):
    results = target_results_of(write_run(tmp_path, decaps_costs(0.25), noise=0))
    label = r"$\frac$ & 50%"
    select = SELECT | {"variants": ["ml-kem-512/plus-*"], "against": "*/fo", "label": label}
    view = view_of(select=[select], show="comparison", compare="change")
    (chart,) = map(exhibit_chart, view_exhibits("own", [view], [results]))
    assert r">$\frac$ &amp; 50%<" in draw(chart, STYLES["ieee"])[0]["svg"].decode()
    assert caption_of(chart) == "The measured change is \N{MINUS SIGN}75% for decapsulation."
    assert r"{Title (portable C). The measured change is \ensuremath{-}75\%" in figure_float(
        chart, False
    )


@pytest.mark.parametrize("label", ["", " ", "two\nlines", "x" * 81])
def test_a_label_is_one_short_line(label):
    with pytest.raises(ValidationError, match="label"):
        view_of(select=[SELECT | {"label": label}])


@pytest.mark.parametrize("style", ["slides", "lncs", "ieee"])
def test_many_rows_get_smaller_type_and_fit_the_page(style):
    chart = chart_of(point(f"ext/kem{number}", 200_000 + number) for number in range(70))
    with drawn(replace(chart, title="Title"), STYLES[style]) as sheet:
        assert sheet.figure.get_figheight() <= STYLES[style].max_height
        assert sheet.em < STYLES[style].font_size or style == "ieee"
        assert crowding(sheet.figure) == []
        axes = sheet.subplots[0].axes
        assert axes.get_xlabel() == "cycles (thousands)"
        assert "200" in [tick.get_text() for tick in axes.get_xticklabels()]


@pytest.mark.parametrize(
    ("value", "is_change", "text"),
    [(9.96, True, "+10%"), (1.24, True, "+1.2%"), (0.5, False, "0.500"), (1234.5, False, "1,234")],
)
def test_the_number_at_a_bar(value, is_change, text):
    assert compared_text(value, is_change=is_change) == text


@pytest.mark.parametrize(
    ("baselines", "sentence"),
    [
        ({"ext/mine": "ml-kem-512/fo"}, "Baseline: ML-KEM-512, FO."),
        (
            {"ml-kem-512/etm-gmac": "ml-kem-512/fo", "ml-kem-768/etm-gmac": "ml-kem-768/fo"},
            "Baseline: FO of the same scheme.",
        ),
        (
            {"ext/small": "ml-kem-512/fo", "ext/large": "ml-kem-768/fo"},
            "The figure's CSV file names each baseline.",
        ),
    ],
)
def test_a_comparison_names_its_baseline(baselines, sentence):
    points = [
        replace(point(own), baseline=point(other).quantity, ratio=Number(0.5, 0.4, 0.6))
        for own, other in baselines.items()
    ]
    view = view_of(show="comparison", select=[SELECT | {"against": "*/fo"}])
    assert sentence in explanations(chart_of(points, view))
    assert sentence not in explanations(chart_of(points))


@pytest.mark.parametrize("keys", [{}, {"sweep": "bytes"}])
def test_drift_is_named_under_costs_and_not_under_ratios(keys):
    def says_drift(drifted, **more):
        compared = {"baseline": point("mac/cmac").quantity, "ratio": Number(0.5, 0.4, 0.6)}
        points = [
            replace(point("mac/gmac", bytes=size), drifted=drifted, **compared) for size in (1, 2)
        ]
        view = view_of(select=[SELECT | {"against": "mac/cmac"}], **keys, **more)
        return b"drifted" in draw(chart_of(points, view), STYLES["screen"])[0]["svg"]

    assert says_drift(True, show="value")
    assert not says_drift(False, show="value")
    assert not says_drift(True, show="comparison")
