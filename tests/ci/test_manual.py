"""The README and the docs agree with the published run and with each other."""

import re
import subprocess

import pytest
from kembench.analysis.claim_summaries import headlines
from kembench.analysis.labelled_runs import LabelledRun
from kembench.analysis.papers import load_papers
from kembench.analysis.verdicts import judge_claims
from kembench.report.csv_files import claims_csv
from kembench.runs.folder import RunFolder
from kembench.stats.summary import Results
from support.paths import PUBLISHED, ROOT

README = (ROOT / "README.md").read_text()
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)[1]


@pytest.fixture(scope="module")
def verdicts():
    return judge_claims(load_papers(), [LabelledRun("", Results.read(RunFolder(PUBLISHED)))])


def test_the_stored_claims_are_those_of_the_stored_samples(verdicts):
    assert claims_csv(verdicts) == (PUBLISHED / "claims.csv").read_text()


def test_the_readme_gives_each_headline_as_it_was_measured(verdicts):
    rows = re.findall(r"^\| \[.*?references.md#([\w-]+)\) \| .*? \| (.*) \|$", README, re.M)
    found = {one.verdict.paper: one for one in headlines(verdicts)}
    assert sorted(paper for paper, _ in rows) == sorted(found)
    for paper, cells in rows:
        verdict = found[paper].verdict
        assert re.match(r"\*\*([\w ]+)", cells)[1].lower() == verdict.outcome
        spans = re.findall(r"[\d.]+(?:% less)? to [\d.]+% (?:less|more)", cells)
        counts = re.findall(r"(\d+) of (\d+) cases", cells)
        counts += [(all_, all_) for all_ in re.findall(r"All (\d+)", cells)]
        assert spans or counts
        for span in spans:
            assert f" {span}" in f"{found[paper].found} {verdict.context}"
        matching = sum(case.outcome == "matches" for case in verdict.cases)
        assert set(counts) <= {(str(matching), str(len(verdict.cases)))}


def test_the_published_run_is_whole():
    run = RunFolder(PUBLISHED).read_run()
    assert (run.complete, run.failures, run.provenance.modified) == (True, [], False)


def test_the_published_run_has_every_target():
    targets = [one.target for one in RunFolder(PUBLISHED).read_run().environments]
    assert targets == ["ref", "avx2", "aarch64", "cortex-m4"]


def test_the_stored_results_are_small():
    files = [one for one in (ROOT / "results").rglob("*") if one.is_file()]
    assert sum(one.stat().st_size for one in files) <= 20_000_000


@pytest.mark.parametrize(
    "document",
    [
        block("README.md", "latex"),
        rf"\documentclass{{article}}{block('docs/latex.md', 'latex')}\end{{document}}",
    ],
    ids=["readme", "report"],
)
def test_the_latex_examples_compile(tmp_path, document):
    (tmp_path / "runs").mkdir()
    for name in ("runs/first", "REPORT"):
        (tmp_path / name).symlink_to(PUBLISHED)
    (tmp_path / "paper.tex").write_text(document)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert log.returncode == 0, log.stdout[-2000:]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert page.name == "README.md" or f"(docs/{page.name}" in README
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
