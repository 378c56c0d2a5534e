"""A user's own tables and figures, the breakdown, and a run as a DataFrame."""

import kembench as package
import pytest
from kembench.analysis.breakdown import breakdowns
from kembench.analysis.exhibits import view_exhibits
from kembench.analysis.papers import load_papers
from kembench.analysis.selector import Selector
from kembench.analysis.views import TableView
from kembench.catalog.load import shipped_catalog
from kembench.errors import InputError
from kembench.profiles.config import read_views
from kembench.report.breakdown import breakdown_table
from support.csv_files import read_csv
from support.synthetic_runs import decaps_costs, target_results_of, write_run

VIEWS = """
[[tables]]
name = "gain"
title = "Gain <& co>"
together = true
compare = "change"
select = [{ variants = ["*/plus-*"], operations = ["decaps"], against = "*/fo" }]

[[figures]]
name = "typo"
title = "Over nothing"
sweep = "shars"
select = [{ variants = ["*/*"], operations = ["decaps"] }]

[[tables]]
name = "typo"
title = "By nothing"
sweep = "shars"
select = [{ variants = ["*/*"], operations = ["decaps"] }]
"""


def exact_results(folder, costs):
    return target_results_of(write_run(folder, costs, noise=0))


def test_a_config_adds_views_to_a_stored_run(kembench, tmp_path):
    write_run(tmp_path / "run", decaps_costs(0.25, ["768"]), targets=["ref", "avx2"], noise=0)
    (tmp_path / "views.toml").write_text(VIEWS)
    errors = kembench("report", tmp_path / "run", "--config", tmp_path / "views.toml").stderr
    assert "nothing that was measured fits 'Over nothing'" in errors
    assert "nothing that was measured fits 'By nothing'" in errors
    rows = read_csv(tmp_path / "run/tables/own-gain.csv")
    assert [(row["target"], row["change_percent"]) for row in rows] == [
        ("ref", "-75.0"),
        ("avx2", "-75.0"),
    ]
    assert "Gain &lt;&amp; co&gt;" in (tmp_path / "run/index.html").read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"gain"', '"../gain"', r"tables\[1\].name"),
        ("together", "cost_model", r"tables\[1\].cost_model: unknown key"),
        ('"*/fo"', f'"{"x" * 201}"', r"select\[1\].against: .* at most 200"),
        ("together", "togther", "did you mean together"),
        ('sweep = "shars"', 'show = "comparison"', "needs a selector with against"),
        ("[[figures]]", '[[figures]]\nacross = "ct"', "give one"),
    ],
)
def test_a_mistake_in_a_view_is_named(tmp_path, old, new, message):
    (tmp_path / "views.toml").write_text(VIEWS.replace(old, new))
    with pytest.raises(InputError, match=message):
        read_views(tmp_path / "views.toml")


@pytest.mark.parametrize(
    ("measured", "shown"),
    [(["512", "768", "1024"], ["768"]), (["512", "1024"], ["512", "1024"])],
)
def test_a_view_shows_other_variants_only_if_it_lacks_the_preferred(tmp_path, measured, shown):
    select = [Selector(variants=["*/fo"], operations=["decaps"])]
    view = TableView(name="some", title="Some", select=select, prefer=["ml-kem-768/*"])
    (exhibit,) = view_exhibits("own", [view], [exact_results(tmp_path, decaps_costs(1, measured))])
    assert [one.quantity.variant for one in exhibit.points] == [f"ml-kem-{n}/fo" for n in shown]


def test_a_check_costs_round_4_over_all_checks_and_prepared_is_asked_for(tmp_path):
    costs = {("k/fo/commit", "check", ""): 1000}
    costs["k/fo/gake-fsxy", "round4", "parties=5"] = 20 * 1000
    costs["k/fo/gake-fsxy", "round4", "parties=5;prepared=1"] = 20 * 400
    results = exact_results(tmp_path, costs)
    select = {"variants": ["*/*/gake-*"], "operations": ["round4"], "metric": "cost_per_check"}
    select |= {"against": "*/fo/commit", "share_of": "check"}
    (plain,) = results.select(Selector(**select))
    (prepared,) = results.select(Selector(**select, parameters={"prepared": [1]}))
    assert (plain.value.value, plain.ratio.value) == (1000, 1)
    assert (prepared.value.value, prepared.ratio.value) == (400, pytest.approx(0.4))


def test_the_breakdown_needs_every_part_and_shows_the_excess(tmp_path):
    parts = {"decaps": 1100, "part-decrypt": 500, "part-g": 100, "part-kdf": 100, "part-mac": 300}
    costs = {
        ("ml-kem-768/plus-gmac", operation, f"key_checks={checks}"): cost
        for operation, cost in parts.items()
        for checks in (0, 1)
    }
    folder, name = write_run(tmp_path, costs, noise=0), "ml-kem-768/plus-gmac"
    variants = {name: shipped_catalog().variants[name].record()}
    folder.write_run(folder.read_run().model_copy(update={"variants": variants}))
    table = breakdown_table("ref", breakdowns([target_results_of(folder)])["ref"])
    (row,) = (
        dict(zip((one.heading for one in table.columns), row, strict=True)) for row in table.rows
    )
    assert row["Hashing, ticks"] == "200"
    assert row["Parameters"] == "no key checks"
    assert row["Above the sum"].startswith("+10.0%")


def test_every_counterpart_names_a_view_or_a_reason():
    for paper in load_papers():
        views = {view.name for view in (*paper.tables, *paper.figures)}
        assert paper.counterparts
        for one in paper.counterparts:
            assert set(one.views) <= views
            assert one.views or one.remark


def test_load_gives_typed_rows_and_gaps(tmp_path):
    write_run(tmp_path, decaps_costs(0.25, ["768"]), noise=0)
    frame = package.load(str(tmp_path)).query("key_checks == 0").set_index("variant")
    assert frame.loc["ml-kem-768/plus-poly1305", "ratio"] == 0.25
    assert frame["ratio"].isna()["ml-kem-768/fo"]
    assert not frame["emulated"].any()


def test_a_sweep_keeps_targets_and_methods_apart(kembench, tmp_path):
    costs = {
        ("kyber512/fo/gake-fsxy", "round4", f"parties={parties}{method}"): cost * parties
        for parties in (2, 4)
        for method, cost in (("", 1000), (";prepared=1", 400))
    }
    write_run(tmp_path / "run", costs, targets=["ref", "avx2"], noise=0)
    (tmp_path / "views.toml").write_text(
        """figures = [{ name = "a", title = "A", sweep = "parties", together = true, select = [
        { variants = ["*/*/*"], operations = ["round4"], parameters = { prepared = [0, 1] } }] }]"""
    )
    kembench("report", tmp_path / "run", "--config", tmp_path / "views.toml")
    rows = read_csv(tmp_path / "run/figures/own-a.csv")
    assert {(row["target"], row["parameters"]) for row in rows} == {
        (target, f"parties={parties};prepared={method}")
        for target in ("ref", "avx2")
        for parties in (2, 4)
        for method in (0, 1)
    }
    assert ">no prepared keys<" in (tmp_path / "run/figures/own-a.svg").read_text()


def test_two_views_never_share_a_file(kembench, tmp_path):
    write_run(tmp_path / "run", decaps_costs(0.25, ["768"]))
    gain = VIEWS.partition("[[figures]]")[0]
    both = gain.replace('"gain"', '"gain-ref"') + gain.replace("together = true", "")
    (tmp_path / "views.toml").write_text(both)
    refused = kembench("report", tmp_path / "run", "--config", tmp_path / "views.toml", exits=2)
    assert "tables/own-gain-ref" in refused.stderr
