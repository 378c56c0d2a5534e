"""The page of a long history: its size, and a maintainer's tasks in Chromium."""

import random
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import pytest
from kembench.analysis.numbers import Number
from kembench.report.history import assembly
from kembench.runs.folder import RunFolder
from kembench.runs.model import Provenance
from kembench.stats.summary import Results, summary_csv
from playwright.sync_api import expect
from support.browser import PATIENCE, chromium, readable_folder, visited
from support.csv_files import read_csv
from support.stored_runs import plan_of, write_run

WEEKS, NEW_MACHINE, SLOWER = 52, 15, 35
MARKUP = "mac/</script><img src=x onerror=boom()>"
BASELINE = "ml-kem-768/fo"
NAMED = {"ml-kem-768/etm-gmac": BASELINE, BASELINE: None, MARKUP: BASELINE}
PUBLISHED_CURVES = 8000
"""Of timed figures. The published run has fewer."""

expect.set_options(timeout=PATIENCE)


def noisy(row, factor, generator):
    def figure(value):
        value *= factor * generator.lognormvariate(0, 0.02)
        return value, *(value * (1 + side * generator.uniform(0.001, 0.02)) for side in (-1, 1))

    row = replace(row, **dict(zip(("estimate", "low", "high"), figure(row.estimate), strict=True)))
    if row.ratio is None:
        return row
    ratio, low, high = figure(row.ratio)
    return replace(row, ratio=ratio, ratio_low=low, ratio_high=high)


def write_year(root, others):
    """All variants with GMAC double their cost in one week. A history reads no samples."""
    plan = plan_of(NAMED | {f"mac/gmac{number}": BASELINE for number in range(others)})
    rows = Results.read(write_run(root / "first", plan, {}, processes=3)).rows
    generator, folders = random.Random(1), []
    for week in range(WEEKS):
        folder = write_run(
            root / f"week{week}",
            plan,
            {},
            processes=0,
            cpu="New" if week >= NEW_MACHINE else "Old",
            created=str(date(2025, 1, 1) + timedelta(weeks=week)),
            provenance=Provenance(version="1", commit=f"{week:02}" * 20, source_digest="0"),
        )
        slower = [one.variant for one in rows if week >= SLOWER and "gmac" in one.variant]
        weekly = [noisy(one, 2 if one.variant in slower else 1, generator) for one in rows]
        (folder.path / "summary.csv").write_text(summary_csv(weekly))
        folders.append(RunFolder(folder.path))
    return assembly.write_history(folders, root / "out").index


@pytest.fixture(scope="module")
def year():
    with readable_folder() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(assembly, "MAX_LISTED_STEPS", 4)
        yield write_year(Path(folder), others=60)


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(params=[1440, 375])
def page(request, browser, year):
    with visited(browser, year, viewport={"width": request.param, "height": 800}) as opened:
        expect(opened.locator("#count")).to_have_text("63 of 63 measurements")
        yield opened


def test_a_year_of_the_published_run_fits_five_megabytes(year, tmp_path):
    small = write_year(tmp_path, others=0).stat().st_size
    per_curve = (year.stat().st_size - small) / (2 * 60)
    assert 0 < per_curve * PUBLISHED_CURVES < 4e6


def test_every_measurement_can_be_shown(page):
    sections = page.locator("#tracks section")
    expect(sections).to_have_count(20)
    for _ in range(3):
        page.click("#more")
    expect(sections).to_have_count(63)
    expect(page.locator("#more")).to_be_hidden()
    expect(sections.filter(has_text=MARKUP)).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_pattern_finds_a_curve_with_its_marks_and_figures(page, year):
    page.fill("[name=words]", "*/etm-*")
    expect(page.locator("#tracks h3")).to_contain_text(["ML-KEM-768 with EtM (GMAC)"])
    rows = read_csv(year.parent / "history.csv")
    own = [row for row in rows if row["variant"] == "ml-kem-768/etm-gmac"][::-1]
    columns = [("ratio", "ratio_low", "ratio_high"), ("estimate", "low", "high")]
    for figure, names in zip(page.locator("#tracks figure").all(), columns, strict=True):
        expect(figure.locator("text.step")).to_contain_text("at 35353535")
        expect(figure.locator("text.break")).to_have_text("machine")
        figure.locator("summary").click()
        texts = [str(Number(*(float(row[name]) for name in names))) for row in own]
        expect(figure.locator("td:nth-child(2)")).to_have_text(texts)


def test_links_lead_to_one_step_and_to_all_of_a_run(page):
    links = page.locator("#steps-table a[href^='#track-']")
    expect(links).to_have_count(4)
    links.first.click()
    expect(page.locator("#tracks h3")).to_have_text([links.first.inner_text()])
    page.click(f"#run-{SLOWER} a")
    expect(page.locator("#count")).to_have_text("61 of 63 measurements")
