"""Whole reports, through the command."""

import re
import shutil

import pytest
from click.testing import CliRunner
from kembench.analysis.papers import load_papers
from kembench.cli.report import report
from kembench.errors import InputError
from kembench.runs.model import Failure
from support.csv_files import read_csv
from support.paths import EXAMPLES
from support.synthetic_runs import decaps_costs, mac_costs, write_run

ONE = {("kyber512/fo", "decaps", ""): 50_000}


def run_report(*arguments):
    return CliRunner().invoke(report, list(map(str, arguments)), catch_exceptions=False)


def contents(folder):
    return {one.relative_to(folder): one.read_bytes() for one in folder.rglob("*") if one.is_file()}


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a run")
    costs = {**decaps_costs(0.25, ["512", "768"]), **mac_costs(1000, 2000, 4000, 8000)}
    message = "<script>boom"
    failure = Failure(variant="ml-kem-512/fo", target="ref", stage="worker", message=message)
    write_run(folder, costs, noise=0, failures=[failure])
    assert run_report(folder).stdout == f"{folder / 'index.html'}\n"
    return folder


def test_the_same_run_gives_the_same_bytes_anywhere(reported, tmp_path):
    copy = shutil.copytree(reported, tmp_path / "elsewhere")
    run_report(copy / "run.json")
    assert contents(copy) == contents(reported)


def test_our_figure_stands_beside_the_papers(reported):
    rows = read_csv(reported / "tables/etm-mlkem-table-1-ref.csv")
    rows = {(row["variant"], row["operation"]): row for row in rows}
    wanted = {
        "security": "single-use-key",
        "measured": "25000",
        "unit": "ticks",
        "baseline": "ml-kem-768/fo",
        "change_percent": "-75.0",
        "paper": "43315",
        "paper_change_percent": "-76.8",
    }
    assert wanted.items() <= rows["ml-kem-768/plus-poly1305", "decaps"].items()
    assert rows["ml-kem-512/fo", "decaps"]["measured"] == ""
    assert rows["ml-kem-512/plus-poly1305", "decaps"]["change_percent"] == ""


def test_the_page_is_offline_escaped_and_without_dead_links(reported):
    page = (reported / "index.html").read_text()
    assert page.count("<script") == 1
    assert "&lt;script&gt;boom" in page
    # Only a reader's click follows the link of a cited work.
    local = re.sub(r'<a href="https?://', "", page)
    links = re.findall(r'(?:href|src)="(?!data:,)([^"#]+)"', local)
    assert links
    assert all((reported / link).is_file() for link in links)


@pytest.mark.parametrize(
    ("name", "label"),
    [("etm-mlkem-change", "change in ticks (%)"), ("etm-mlkem-mac-cost", "ticks")],
)
def test_axes_name_the_unit_that_was_measured(reported, name, label):
    assert f">{label}</text>" in (reported / f"figures/{name}-ref.svg").read_text()


def test_pdf_fonts_are_truetype(reported):
    assert b"/FontFile2" in (reported / "figures/etm-mlkem-change-ref.pdf").read_bytes()


@pytest.mark.parametrize(("costs", "processes"), [(ONE, 1), (ONE, 0), ({}, 0)])
def test_the_smallest_runs_are_reported(tmp_path, costs, processes):
    write_run(tmp_path, costs, processes=processes)
    run_report(tmp_path)
    # A size needs no samples.
    claims = [one for one in read_csv(tmp_path / "claims.csv") if one["claim"] != "kem-sizes"]
    assert {claim["verdict"] for claim in claims} == {"not measured"}
    assert all(claim["reason"] for claim in claims)
    assert (tmp_path / "figures/all-kem-cost-ref.png").exists() == bool(processes)


def test_runs_stand_side_by_side_in_their_own_units(tmp_path):
    write_run(tmp_path / "a", ONE, noise=0)
    write_run(tmp_path / "b", dict.fromkeys(ONE, 70), noise=0, unit="instructions", emulated=True)
    run_report(tmp_path / "a", tmp_path / "b", "--out", tmp_path / "both")
    for name, column in (("tables", "measured"), ("figures", "value")):
        rows = read_csv(tmp_path / "both" / name / "all-kem-cost-ref.csv")
        assert [(row["run"], row[column], row["unit"]) for row in rows] == [
            ("a", "50000", "ticks"),
            ("b", "70", "emulated instructions"),
        ]


def test_an_earlier_report_is_replaced_and_other_files_stay(tmp_path):
    out = tmp_path / "out"
    for target in ("ref", "avx2"):
        write_run(tmp_path / target, ONE, targets=[target], processes=0)
    run_report(tmp_path / "ref", "--out", out)
    (out / "tables/mine.tex").write_text("mine")
    run_report(tmp_path / "avx2", "--out", out)
    assert not list(out.glob("tables/*-ref.*"))
    assert (out / "tables/mine.tex").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a b", "needs --out"),
        ("a a --out new", "named twice"),
        ("absent", "not a run folder"),
        ("a --out b", "only takes its own report"),
        ("a b --out a", "only takes its own report"),
        ("a --out site", "something other than"),
        ("a --out site/index.html", "something other than"),
        ("a --out site/index.html/below", "is not a folder"),
    ],
)
def test_bad_input_changes_nothing(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        write_run(tmp_path / name, ONE, processes=0)
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=message):
        run_report(*arguments.split())
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("headline =", "headlne =", "did you mean headline"),
        ("[-90, -50]", "[-50, -90]", "lowest, highest"),
        ("[-90, -50]", "[-2, 7]", "one side of 0"),
        ('"mac-gain"', '"sizes"', "used twice"),
    ],
)
def test_a_mistake_in_a_paper_is_named(tmp_path, old, new, message):
    text = (EXAMPLES / "toy-paper.toml").read_text()
    (tmp_path / "paper.toml").write_text(text.replace(old, new))
    with pytest.raises(InputError, match=f"paper.toml.*{message}"):
        load_papers(tmp_path)
