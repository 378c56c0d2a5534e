"""Each caveat stands on the row that it is about, wherever that row is shown."""

import pytest
from kembench.analysis.charts import Chart, Mark
from kembench.analysis.papers import Paper
from kembench.analysis.selector import Selector
from kembench.analysis.views import Views
from kembench.cli.measuring import print_results
from kembench.report.assembly import write_report
from kembench.report.figures.labels import explain_hollow
from kembench.report.latex.text import escape_latex
from kembench.runs.model import Fact, VariantCode
from kembench.stats.summary import Results
from support.csv_files import read_csv
from support.pages import packed_rows
from support.synthetic_runs import target_results_of, write_run

MINE, OURS = "ext/mine", "ext/checked"
LABEL = "This <b>work</b> & $5%_"
SETTINGS = "clang -O2 -DX=1"
KECCAK = "different Keccak code: kembench's here, mine's in the baseline"
SELECT = {"variants": [OURS, MINE], "operations": ["decaps"], "against": MINE}
VIEWS = {
    "tables": [
        {"name": "cost", "title": "Cost", "select": [SELECT]},
        {"name": "stack", "title": "Stack", "select": [SELECT | {"metric": "stack"}]},
        {
            "name": "size",
            "title": "Size",
            "select": [SELECT | {"metric": "size", "operations": ["ct"]}],
        },
    ],
    "figures": [{"name": "ratio", "title": "Ratio", "select": [SELECT], "show": "comparison"}],
}
CLAIM = {"name": "gain", "text": "Faster.", "source": "1", "published": "half", "kind": "change"}
PAPER = {
    **{"name": "mine", "title": "Mine", "setup": "None.", "target": "ref"},
    "claims": [CLAIM | {"range": [-60, -40], "select": SELECT}],
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    costs = {(OURS, "decaps", ""): 50_000, (MINE, "decaps", ""): 100_000}
    stack = {"target": "ref", "operation": "decaps", "metric": "stack", "unit": "bytes"}
    facts = [Fact(variant=name, value=800, **stack) for name in (OURS, MINE)]
    folder = write_run(tmp_path_factory.mktemp("labels"), costs, baseline="mine", facts=facts)
    run = folder.read_run()
    flawed = {"answered": False, "waived": "tampering", "label": LABEL}
    variants = run.variants | {MINE: run.variants[MINE].model_copy(update=flawed)}
    code = {
        OURS: VariantCode(keccak=["kembench"]),
        MINE: VariantCode(keccak=["mine"], settings=SETTINGS),
    }
    environments = [run.environments[0].model_copy(update={"code": code})]
    folder.write_run(run.model_copy(update={"variants": variants, "environments": environments}))
    views, papers = Views.model_validate(VIEWS), [Paper.model_validate(PAPER)]
    write_report([folder], folder.path, views=views, given_papers=papers)
    return folder


def column(report, name, heading):
    rows = read_csv(report.path / name)
    return {row["variant"]: row[heading] for row in rows if row.get("metric", "cost") == "cost"}


@pytest.mark.parametrize(
    ("name", "heading"),
    [
        ("summary.csv", "note"),
        ("tables/own-cost-ref.csv", "caveat"),
        ("tables/all-kem-cost-ref.csv", "caveat"),
    ],
)
def test_a_baselines_caveat_is_worded_as_the_baselines(report, name, heading):
    notes = column(report, name, heading)
    assert notes[MINE].startswith(
        "no known answers: it was only checked against itself; "
        f"the check tampering was waived; build settings: {SETTINGS}"
    )
    assert notes[OURS].startswith(
        "the baseline was only checked against itself; the baseline's check tampering was waived; "
        f"{KECCAK}; different builds: the usual flags here, the settings ({SETTINGS}) in the"
    )
    assert "different" not in notes[MINE]


def test_a_figure_of_values_has_no_caveat_of_a_ratio(report):
    assert column(report, "figures/all-kem-cost-ref.csv", "caveat")[OURS] == ""
    assert KECCAK in column(report, "figures/own-ratio-ref.csv", "caveat")[OURS]


def test_a_legend_says_whose_caveat_it_is(report):
    results = target_results_of(report)
    points = results.select(Selector.model_validate(SELECT))
    view = Views.model_validate(VIEWS).figures[0]
    marks = tuple(Mark(point, point.value, None) for point in points)
    lines = list(explain_hollow(Chart("name", "Title", "ref", view, (), None, marks)))
    assert f"Hollow, for checked: {KECCAK}." in lines
    assert f"Hollow, for {LABEL}: the check tampering was waived." in lines


def test_verdicts_and_the_terminal_have_the_labels(report, capsys):
    assert KECCAK in (report.path / "claims.csv").read_text()
    print_results(Results.read(report))
    warnings = capsys.readouterr().err
    assert KECCAK in warnings
    (own,) = (line for line in warnings.splitlines() if line.startswith(f"{MINE} decaps on ref: "))
    assert "no known answers" in own
    assert "the check tampering was waived" in own


def test_a_waiver_goes_with_sizes_stack_and_the_sentences_on_checks(report):
    for name in ("tables/own-stack-ref.csv", "tables/own-size-ref.csv"):
        assert "the check tampering was waived" in column(report, name, "caveat")[MINE]
    assert "Keccak" not in column(report, "tables/own-size-ref.csv", "caveat")[OURS]
    set_up = (report.path / "setup.tex").read_text()
    assert f"The check tampering was waived for {escape_latex(LABEL)}." in set_up
    assert MINE not in set_up


def test_a_label_is_text_for_readers_and_leaves_the_csv_alone(report):
    assert list(column(report, "tables/own-cost-ref.csv", "unit")) == [OURS, MINE]
    page = (report.path / "index.html").read_text()
    assert "<b>work" not in page
    assert "This <b>work</b> & $5%_" in [row.get("Variant") for row in packed_rows(page)]
    assert r"\& \$5\%\_\textsuperscript" in (report.path / "tables/own-cost-ref.tex").read_text()
    assert "&lt;b&gt;work" in (report.path / "figures/all-kem-cost-ref.svg").read_text()
