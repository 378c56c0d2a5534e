"""Groups and round trips: rankings, caveats, costs per party and long measurements."""

import re

import pytest
from kembench.analysis.charts import exhibit_chart
from kembench.analysis.exhibits import view_exhibits
from kembench.analysis.papers import load_papers
from kembench.base.locations import data_root
from kembench.errors import InputError
from kembench.report.assembly import write_report
from kembench.report.figures.files import draw
from kembench.report.styles import STYLES
from support.csv_files import read_csv
from support.pages import page_text
from support.papers import PAPERS
from support.synthetic_runs import target_results_of, write_run

LARGE = "parties=2048;sampled=2"
ESTIMATE = "estimate: round 4 timed on 2 of 2048 parties"
KYBER = "kyber512/fo/gake-fsxy"


def group_run(path, costs):
    return write_run(path, costs, targets=["avx2"], noise=0)


def totals(setting, costs):
    return {(f"{kem}/fo/gake-fsxy", "total", setting): cost for kem, cost in costs.items()}


@pytest.mark.parametrize(
    ("costs", "verdict"),
    [
        ({"kyber768": 100, "ntruhrss701": 900, "saber": 200}, "reproduced"),
        ({"kyber768": 900, "ntruhrss701": 100, "saber": 200}, "reproduced"),
        ({"kyber768": 300, "ntruhrss701": 900, "saber": 200}, "not reproduced"),
        ({"kyber768": 100, "saber": 200}, "reproduced"),
        ({"kyber768": 300, "saber": 200}, "not measured"),
        ({"kyber768": 300, "ntruhrss701": 900}, "not measured"),
    ],
)
def test_the_fastest_is_one_of_two(verdict_of, tmp_path, costs, verdict):
    found = verdict_of(group_run(tmp_path, totals(LARGE, costs)), "fastest-group-level-3", "avx2")
    assert found.verdict == verdict
    assert (ESTIMATE in found.measured) == (verdict != "not measured")


@pytest.mark.parametrize(("cost", "verdict"), [(900, "reproduced"), (150, "not reproduced")])
def test_the_slowest(verdict_of, tmp_path, cost, verdict):
    costs = totals("parties=2", {"mceliece348864f-2019": cost, "kyber512": 100, "lightsaber": 200})
    found = verdict_of(group_run(tmp_path, costs), "slowest-group-level-1", "avx2")
    assert found.verdict == verdict


def test_groups_are_compared_however_they_were_sampled(verdict_of, tmp_path):
    costs = totals("parties=2", {"kyber512": 100, "lightsaber": 200})
    costs |= totals("parties=2;sampled=1", {"mceliece348864f-2019": 900})
    found = verdict_of(group_run(tmp_path, costs), "slowest-group-level-1", "avx2")
    assert found.verdict == "reproduced"
    assert "on 1 of 2 parties" in found.measured


def test_an_estimate_is_labelled_and_stands_beside_the_published_figure(table_of, tmp_path):
    costs = {(KYBER, "total", LARGE): 2048 * 500, (KYBER, "round3", LARGE): 9}
    folder = group_run(tmp_path, costs | {("kyber512/fo/gake-fo-ake", "total", LARGE): 2048 * 400})
    table = table_of(folder, "gake", "table-18", "avx2")
    assert table["Measured"] == ["500 [500, 500]", "400 [400, 400]"]
    assert table["Unit"] == ["ticks per party"] * 2
    assert table["Change"] == ["", "-20.0% [-20.0, -20.0]"]
    assert table["Paper's change"] == ["", "-30.7%"]
    assert (table["Samples"], table["Caveat"]) == (["14"] * 2, [ESTIMATE] * 2)
    assert "Caveat" not in table_of(folder, "gake", "table-14", "avx2")


def test_a_sweep_joins_estimates_and_prefers_full_timings(tmp_path):
    settings = ["parties=2", "parties=64;sampled=2", "parties=64", LARGE]
    folder = group_run(tmp_path, {(KYBER, "total", setting): 1000 for setting in settings})
    results = target_results_of(folder, "avx2")
    views = [view for view in PAPERS["gake"].figures if view.name == "figure-10-level-1"]
    (chart,) = map(exhibit_chart, view_exhibits("paper", views, [results], PAPERS["gake"]))
    assert [mark.point.caveat_text for mark in chart.marks] == ["", "", ESTIMATE]
    picture = draw(chart, STYLES["screen"])[0]["svg"].decode()
    assert picture.count(">Kyber512") == 1
    assert "Hollow points are extrapolated from two parties." in picture


def test_a_cost_beyond_32_bits_is_intact_everywhere(tmp_path):
    cost = 47 * 2**32 + 12_345
    write_report([group_run(tmp_path, {(KYBER, "total", LARGE): cost})], tmp_path)
    table = "tables/gake-table-15-avx2"
    for name in (f"{table}.md", f"{table}.tex", "index.html"):
        text = page_text(tmp_path / name) if name == "index.html" else (tmp_path / name).read_text()
        assert "201.9" in text
        assert ESTIMATE in text.lower()
    for name, column in (
        (f"{table}.csv", "measured"),
        ("figures/gake-figure-10-level-1-avx2.csv", "value"),
    ):
        (row,) = read_csv(tmp_path / name)
        assert (row[column], row["caveat"]) == (str(cost), ESTIMATE)


def test_a_separate_server_is_named(verdict_of, tmp_path):
    costs = {
        (f"ml-kem-768/{construction}/ke", "handshake", "key_checks=0"): cost
        for construction, cost in (("fo", 1000), ("plus-poly1305", 750))
    }
    folder = write_run(tmp_path, costs, unit="ns")
    run = folder.read_run()
    machine = run.environments[0].machine.model_copy(update={"cpu": "Distant CPU"})
    server = run.environments[0].model_copy(update={"machine": machine})
    folder.write_run(run.model_copy(update={"server": server}))
    assert "separate server" in verdict_of(folder, "ke-round-trip").measured
    assert "Distant CPU" in write_report([folder], tmp_path).index.read_text()
    for name in ("tables/etm-mlkem-table-2-ref.md", "figures/etm-mlkem-round-trips-ref.svg"):
        text = re.sub(r"<[^>]*>", " ", (tmp_path / name).read_text())  # A figure wraps its lines.
        assert "separate server" in " ".join(text.split())


def test_two_parts_of_a_paper_cannot_print_one_figure(tmp_path):
    papers = data_root() / "configs/papers"
    (tmp_path / "p.toml").write_text((papers / "gake.toml").read_text())
    for name in ("p.a.toml", "p.b.toml"):
        (tmp_path / name).write_text((papers / "gake.printed-totals.toml").read_text())
    with pytest.raises(InputError, match="two figures"):
        load_papers(tmp_path)
