"""Headlines and counts by kind, in the terminal, the page, claims.csv and the macros."""

import csv
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kembench.analysis.claim_slips import slips_in
from kembench.analysis.claim_summaries import counts_by_kind, headlines
from kembench.analysis.numbers import Number
from kembench.analysis.verdicts import judge_claims
from kembench.report.assembly import write_report
from kembench.report.terminal import verdict_table
from rich.console import Console
from support.claims import CIPHERTEXT, DECAPS, NEW, OTHER, claim, costs, judged, paper, runs_of
from support.synthetic_runs import write_run

CAUSE = "Our <b>masks</b> are [red]cheap."
LIMIT = {"scale": "ratio", "under": 0.1, "part_of": "whole"}
CLAIMS = (
    claim("bound", DECAPS, "first", **LIMIT),
    claim("bound", None, "whole", headline=True, causes={"contradicted": CAUSE}),
    claim("bound", DECAPS | {"variants": [OTHER]}, "second", **LIMIT),
    claim("magnitude", DECAPS, "gain", range=[-50, -50]),
    claim("size", CIPHERTEXT, "bytes", range=[1104, 1104]),
)
FOUND = "We measure 8.8 to 71.1% as much. Of 2 cases, 1 matches and 1 contradicts the claim."


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    ratios = {NEW: 0.08792, OTHER: 0.711}
    return write_run(tmp_path_factory.mktemp("claims"), costs(ratios), noise=0)


@pytest.fixture(scope="module")
def report(folder):
    write_report([folder], folder.path, given_papers=[paper(*CLAIMS)])
    return folder.path


def in_terminal(verdicts, own_papers=()):
    console = Console(width=1000)
    with console.capture() as capture:
        console.print(verdict_table(verdicts, own_papers))
    return capture.get()


def test_parts_are_not_counted_and_kinds_are_not_added_up(folder):
    assert counts_by_kind(judged(folder, *CLAIMS)) == {
        "magnitude": {"exceeds": 1},
        "bound": {"contradicted": 1},
        "size": {"matches": 1},
    }


def test_the_terminal_opens_with_the_headline_and_then_counts(folder):
    lines = [" ".join(line.split()) for line in in_terminal(judged(folder, *CLAIMS)).splitlines()]
    assert lines[0] == "mine: contradicted"
    assert lines[1:3] == ["claimed It is better. Published: much.", f"found {FOUND}"]
    assert lines[3].startswith(f"note {CAUSE}")
    assert lines[4].endswith("is single-use-key.")
    assert lines[7:10] == ["magnitude exceeds: 1", "bound contradicted: 1", "size matches: 1"]


@pytest.mark.parametrize(
    ("claims", "own_papers", "listed"),
    [(CLAIMS, [], []), (CLAIMS, ["mine"], ["gain", "bytes"]), (CLAIMS[3:], [], ["gain", "bytes"])],
)
def test_other_claims_are_listed_if_they_are_the_users_or_lack_a_headline(
    folder, claims, own_papers, listed
):
    text = in_terminal(judged(folder, *claims), own_papers)
    assert re.findall(r"^ *mine (\w+) .*security: single-use-key", text, re.M) == listed


@pytest.mark.parametrize(
    ("under", "first_line"),
    [(0.1, "mine: matches (only 1 of 2 cases measured)"), (0.05, "mine: contradicted")],
)
def test_an_outcome_that_absent_cases_could_change_says_so(folder, under, first_line):
    select = DECAPS | {"operations": ["decaps", "encaps"]}
    verdicts = judged(folder, claim("bound", select, headline=True, scale="ratio", under=under))
    assert in_terminal(verdicts).splitlines()[0].strip() == first_line


def test_a_headline_that_is_not_measured_says_so(folder):
    absent = claim("magnitude", DECAPS | {"operations": ["encaps"]}, headline=True)
    verdicts = judged(folder, absent, CLAIMS[-1])
    assert headlines(verdicts)[0].found == f"Not measured: {NEW} encaps is not in this run."
    assert in_terminal(verdicts).startswith("mine: not measured")
    assert "measured none of the papers' claims" in in_terminal(verdicts[:1])


def test_claims_csv_keeps_its_columns_and_gains_four(report):
    text = (report / "claims.csv").read_text()
    assert text.startswith("paper,claim,target,published,measured,verdict,reason,text,judged,run,")
    rows = {
        row["claim"]: row for row in csv.DictReader(text.splitlines()) if row["paper"] == "mine"
    }
    columns = ("verdict", "outcome", "kind", "headline", "part_of")
    assert {name: [rows[name][one] for one in columns] for name in ("whole", "first", "gain")} == {
        "whole": ["not reproduced", "contradicted", "bound", "yes", ""],
        "first": ["reproduced", "matches", "bound", "no", "whole"],
        "gain": ["same direction", "exceeds", "magnitude", "no", ""],
    }
    assert rows["gain"]["measured"] == "change of -91.2% in ticks"


def test_a_claim_and_a_part_have_macros(report):
    macros = (report / "numbers.tex").read_text()
    assert r"\kbMineGainOutcome}{exceeds}" in macros
    assert r"\kbMineGainVerdict}{same direction}" in macros
    assert r"\kbMineGainLowest}{\ensuremath{-91.2}\%}" in macros
    assert r"\kbMineSecondOutcome}{contradicted}" in macros
    assert r"\kbMineWholeHighest}{\ensuremath{0.711}}" in macros


def test_the_page_has_the_headline_and_each_part_below_its_claim(report):
    page = (report / "index.html").read_text()
    assert page.index(FOUND) < page.index('class="counts"') < page.index('class="claims"')
    assert "Our &lt;b&gt;masks" in page
    assert "<b>masks" not in page
    order = re.findall(r'id="claim-mine-(\w+)"', page)
    assert order == ["whole", "first", "second", "gain", "bytes"]


@pytest.mark.parametrize(
    ("keys", "slip"),
    [
        ({"operations": ["decaps", "decpas"]}, "operation 'decpas'.*did you mean decaps"),
        ({"operations": ["decaps+encaps"]}, "operation 'encaps'"),
        ({"variants": [NEW, "ml-kem-768/plus-gmak"]}, f"variant .*gmak'.*did you mean {OTHER}"),
        ({"against": "*/f0"}, "variant '\\*/f0'"),
        ({"parameters": {"shraes": [2]}}, "parameter 'shraes'"),
    ],
)
def test_a_misspelt_name_is_the_first_notice(folder, keys, slip):
    select = DECAPS | keys
    for stated in (
        claim("magnitude", select, range=[-9, -9]),
        claim("magnitude", range=[-9, -9], companion={"text": "It costs", "select": select}),
    ):
        assert re.match(f"the claim mine it names the {slip}", slips_of(folder, stated)[0])


def test_a_stated_figure_for_no_variant_is_noticed_and_a_sound_paper_is_not(folder):
    stated = claim("magnitude", range=[-9, -9], figures=[{"variants": ["*/plsu-*"], "value": -5}])
    [slip] = slips_of(folder, stated)
    assert "'*/plsu-*'" in slip
    assert slips_of(folder, *CLAIMS) == []


def slips_of(folder, *claims):
    papers, runs = [paper(*claims)], runs_of(folder)
    return slips_in(papers, judge_claims(papers, runs), runs)


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (Number(0.08792, 0.087919, 0.087921).as_change(), "-91.2%"),
        (Number(0.23217, 0.2311, 0.2334).as_change(), "-76.8% [-76.9, -76.6]"),
        (Number(1.0004, exact=True).as_change(), "+0.04%"),
        (Number(2.85714, exact=True), "2.86"),
        (Number(1047319, exact=True), "1,047,319"),
        (Number(0.5).as_change(), "-50.0% (no interval)"),
    ],
)
def test_prose_has_the_digits_that_matter(number, text):
    assert number.briefly() == text


@given(st.floats(1e-3, 1e4))
def test_rounding_a_counted_change_keeps_its_sign(ratio):
    change = Number(ratio, exact=True).as_change()
    shown = float(change.in_prose())
    assert abs(shown - change.value) <= max(0.05, abs(change.value) / 200) + 1e-9
    assert shown * change.value > 0 or abs(change.value) < 1e-4
