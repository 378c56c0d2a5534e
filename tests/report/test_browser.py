"""A reviewer's tasks in Chromium, on the page that today's code makes of the published samples."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kembench.analysis.claims.outcomes import Outcome
from kembench.analysis.papers import load_papers
from kembench.base.patterns import Pattern
from kembench.report import assembly
from kembench.report.figures import pool
from kembench.report.html.page import templates
from kembench.runs.folder import RunFolder
from kembench.runs.model import Failure
from playwright.sync_api import expect
from support.browser import PATIENCE, chromium, readable_folder, visited
from support.csv_files import read_csv
from support.paths import PUBLISHED
from support.synthetic_runs import write_run

DESK = {"viewport": {"width": 1920, "height": 1080}, "color_scheme": "light"}
PHONE = {"viewport": {"width": 375, "height": 667}, "color_scheme": "dark", "has_touch": True}
WIDE_FIGURE = b'<svg xmlns="http://www.w3.org/2000/svg" width="900pt" viewBox="0 0 900 300"/>'
MARKUP = "</script><img src=x onerror=boom()>"

expect.set_options(timeout=PATIENCE)


def write_report(run, out):
    """Drawing takes most of a report's time, so one blank picture stands for every figure."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pool, "usable_cores", lambda: 1)
        patch.setattr(pool, "_draw", lambda chart, style: ({"svg": WIDE_FIGURE}, False))
        return assembly.write_report([run], out).index


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def folder():
    with readable_folder() as name:
        yield Path(name)


@pytest.fixture(scope="module")
def index(folder):
    return write_report(RunFolder(PUBLISHED), folder / "published")


@pytest.fixture(scope="module")
def summary(index):
    return read_csv(index.with_name("summary.csv"))


@pytest.fixture(params=[DESK, PHONE], ids=["desk", "phone"])
def page(request, browser, index):
    with visited(browser, index, **request.param) as opened:
        expect(opened.locator("#results tbody tr")).to_have_count(50)
        yield opened


def go_to(page, section):
    if page.viewport_size == PHONE["viewport"]:
        page.get_by_role("button", name="Sections").click()
    page.locator("nav").get_by_role("link", name=section, exact=True).click()


def cells(table, heading):
    return table.locator(f'td[data-heading="{heading}"]')


def numbers(table, heading):
    texts = cells(table, heading).all_text_contents()
    return [float(text.split()[0].replace(",", "")) for text in texts]


def test_the_first_screen_has_each_paper_and_what_became_of_its_headline(page, index):
    is_desk = page.viewport_size == DESK["viewport"]
    claims = read_csv(index.with_name("claims.csv"))
    headlines = {one["paper"]: one for one in claims if one["headline"] == one["judged"] == "yes"}
    expect(page.locator("header")).to_contain_text("sets what papers claim")
    expect(page.get_by_text("Nothing failed.").first).to_be_in_viewport()
    for paper in load_papers():
        row, headline = page.locator(f"#headline-{paper.name}-1"), headlines[paper.name]
        for text in (paper.title, paper.citation.authors[0].split(",")[0], headline["published"]):
            expect(row).to_contain_text(text)
        expect(row.locator(".verdict")).to_have_text(headline["outcome"])
        brief = page.locator(".at-a-glance li", has_text=re.compile(f"^{paper.name} "))
        expect(row if is_desk else brief).to_be_in_viewport(ratio=0.99)
    for outcome in Outcome:
        expect(page.locator(".meanings")).to_contain_text(f"{outcome} {outcome.meaning}")
    expect(page.locator(".meanings")).to_be_in_viewport()
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (background == "rgb(255, 255, 255)") == is_desk
    assert page.locator("*").count() < 8000
    assert index.stat().st_size < 2_500_000


def test_a_headline_leads_to_its_cases_its_table_and_the_meaning_of_a_label(page):
    page.locator("#headline-etm-mlkem-1").get_by_role("link", name="evidence").click()
    claim = page.locator("#claim-etm-mlkem-decaps-poly1305")
    expect(claim).to_be_in_viewport()
    claim.get_by_text("Cases: 3", exact=True).click()
    expect(cells(claim, "Case")).to_contain_text(["ML-KEM-512+", "ML-KEM-768+", "ML-KEM-1024+"])
    claim.get_by_role("link", name="Table 1").click()
    table = page.locator("#tables-etm-mlkem-table-1-ref")
    expect(table.locator("tbody tr").first).to_be_in_viewport()
    table.get_by_role("link", name="single-use-key").first.click()
    expect(page.get_by_text("A key pair may decapsulate only once")).to_be_in_viewport()
    go_to(page, "Machine")
    expect(page.locator("#machine")).to_be_in_viewport()


def test_a_result_is_found_and_its_view_passed_on(page, summary):
    go_to(page, "All results")
    results = page.locator("#results")
    results.get_by_label("Filter by Variant").fill("ML-KEM-768/fo")
    for heading, value in {"Operation": "decaps", "Metric": "cost"}.items():
        results.get_by_label(f"Filter by {heading}").select_option(value)
    wanted = sorted(
        float(row["estimate"])
        for row in summary
        if (row["variant"], row["operation"], row["metric"]) == ("ml-kem-768/fo", "decaps", "cost")
    )
    assert any((row["baseline"] or "").startswith("ml-kem-768/fo") for row in summary)
    expect(cells(results, "Variant").locator("small")).to_have_text(["ml-kem-768/fo"] * len(wanted))
    results.get_by_role("button", name="Measured").click()
    assert numbers(results, "Measured") == pytest.approx(wanted, rel=0.05)
    results.get_by_role("button", name="Measured").click()
    descending = numbers(results, "Measured")
    assert descending == sorted(descending, reverse=True)

    colleague = page.context.new_page()
    colleague.goto(page.url)
    theirs = colleague.locator("#results")
    expect(theirs.get_by_label("Filter by Variant")).to_have_value("ML-KEM-768/fo")
    expect(theirs.get_by_label("Filter by Variant")).to_be_in_viewport()
    assert numbers(theirs, "Measured") == descending


def test_settings_match_whole_and_numbers_take_limits(page, summary):
    results = page.locator("#results")
    count = results.locator("output").first
    first = results.locator("tbody tr").first.text_content()
    results.get_by_role("button", name="Next").first.click()
    expect(count).to_contain_text("Rows 51 to 100")
    assert results.locator("tbody tr").first.text_content() != first
    results.get_by_label("Filter by Metric").select_option("cost")
    results.get_by_label("Filter by Parameters").fill("parties=2")
    costs = [row["parameters"].split(";") for row in summary if row["metric"] == "cost"]
    assert any("parties=2048" in one for one in costs)
    expect(count).to_contain_text(f"of {sum('parties=2' in one for one in costs):,} (")
    results.get_by_role("button", name="Clear").click()
    results.get_by_label("Filter by Ratio").fill(">0.2 <= 0.3")
    ratios = numbers(results, "Ratio")
    assert ratios
    assert all(0.2 < one <= 0.3 for one in ratios)
    results.get_by_label("Filter by Variant").fill("ml-kem-769/*")
    expect(count).to_contain_text("None of the")


def test_a_papers_table_takes_the_names_of_the_command_line(page):
    page.evaluate("location.hash = 'tables-gake-table-15-avx2'")
    table = page.locator("#tables-gake-table-15-avx2")
    table.get_by_role("button", name="Filter").click()
    table.get_by_label("Filter by Variant").fill("kyber512/*/*")
    expect(cells(table, "Variant").first).to_contain_text("Kyber512")
    assert {*cells(table, "Variant").locator("small").all_text_contents()} == {
        "kyber512/fo/gake-fsxy"
    }


def test_no_column_is_out_of_view_and_no_link_is_dead(page):
    tables = "details:not(.claims details), #claim-ets-protected-decaps details"
    page.locator(tables).evaluate_all("all => all.forEach(one => { one.open = true })")
    expect(page.locator("details[open] > .grid:empty")).to_have_count(0)
    beyond = """all => all.filter(one => one.getBoundingClientRect().right > innerWidth)
                          .map(one => one.closest("[id]")?.id)"""
    assert page.locator("table, td:last-child, img").evaluate_all(beyond) == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    dead = """all => all.map(link => link.hash.slice(1).split("?")[0])
                        .filter(id => !document.getElementById(id))"""
    assert page.locator("a[href^='#']").evaluate_all(dead) == []
    if page.viewport_size == DESK["viewport"]:
        expect(page.locator(".cards")).to_have_count(0)


def test_other_targets_come_on_demand_and_a_figure_opens_full_size(page):
    judged, other = (page.locator(f"#figures-etm-mlkem-change-{one}") for one in ("ref", "avx2"))
    expect(judged).to_be_visible()
    expect(other).to_be_hidden()
    page.evaluate("location.hash = 'figures-etm-mlkem-change-avx2'")
    expect(other).to_be_in_viewport()
    other.get_by_role("link", name="Open full size").click()
    expect(page).to_have_url(re.compile(r"figures/etm-mlkem-change-avx2\.svg$"))


def test_every_measured_claim_links_to_what_is_behind_it(browser, index):
    with visited(browser, index, java_script_enabled=False) as page:
        measured = page.locator(".claims article", has_text="Ours:")
        assert measured.count() > 50
        assert measured.filter(has_not=page.locator(".evidence a")).count() == 0


def test_without_scripts_the_page_points_to_the_data(browser, index):
    with visited(browser, index, java_script_enabled=False, **PHONE) as page:
        expect(page.locator("noscript a")).to_have_attribute("href", "summary.csv")
        expect(page.locator("noscript a")).to_be_in_viewport()


def test_own_code_comes_first_and_its_text_stays_text(browser, folder):
    name = f"ext/{MARKUP.replace('/', '')}"
    costs = {(one, "decaps", ""): 50_000 for one in ("ml-kem-768/fo", name, "ext/broken")}
    failure = Failure(variant="ext/broken", target="ref", stage="worker", message=MARKUP)
    run = write_run(folder / "own", costs, noise=0, failures=[failure])
    with visited(browser, write_report(run, run.path), **DESK) as page:
        expect(page.locator("h2").first).to_have_text("Your results")
        expect(page.locator("tbody tr", has_text=name[4:]).first).to_be_in_viewport()
        expect(page.locator("#overview")).to_be_hidden()
        expect(page.locator("td.message")).to_have_text(MARKUP)
        expect(page.locator("header")).to_contain_text("This run has failures: 1")
        expect(page.get_by_text("Nothing failed")).to_have_count(0)
        expect(page.locator("img[src=x]")).to_have_count(0)


PIECES = [
    "*",
    "-",
    "_",
    "/",
    "a",
    "B",
    "É",
    "ml",
    "kem",
    "KEM",
    "saber",
    "classic",
    "2019",
    ".",
    "(",
]
NAMES = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@st.composite
def pattern_and_name(draw):
    """The pattern is mostly the name with some of it replaced, so that many pairs match."""
    name = pattern = draw(NAMES)
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(0, len(pattern)))
        inserted = draw(st.sampled_from(["*", "*", "-", "_", "", "classic-", "_kem", " "]))
        pattern = pattern[:at] + inserted + pattern[at + draw(st.integers(0, 3)) :]
    return draw(st.sampled_from([pattern, pattern.swapcase()])), name


def test_the_script_matches_patterns_as_the_command_line_does(browser):
    pairs = [("Classic-McEliece-348864/fo", "mceliece348864/fo"), ("Saber-KEM/fo", "saber/fo")]
    pairs += [("mceliece*-2019/fo", "mceliece3482019/fo"), ("ml-kem-*/fo", "mlkem768/fo")]

    @settings(max_examples=600, derandomize=True, deadline=None, database=None)
    @given(pattern_and_name())
    def collect(pair):
        pairs.append(pair)

    collect()
    wanted = [Pattern.parse(pattern).matches(name) for pattern, name in pairs]
    assert 0.2 < sum(wanted) / len(wanted) < 0.8
    with browser.new_page() as page:
        page.add_script_tag(content=templates().get_template("patterns.js").render())
        found = page.evaluate("pairs => pairs.map(pair => patternMatches(...pair))", pairs)
    assert [pair for pair, a, b in zip(pairs, wanted, found, strict=True) if a != b] == []
