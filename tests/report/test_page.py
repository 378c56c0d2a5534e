"""What the page links to, shows first, and says of failures."""

import base64
import json
import re
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kembench.analysis.numbers import Number
from kembench.analysis.papers import Paper
from kembench.analysis.sections import view_section
from kembench.analysis.target_results import TargetResults
from kembench.analysis.verdicts import judge_claims
from kembench.report.html.arrangement import arranged
from kembench.report.html.evidence import Evidence
from kembench.report.html.grids import packed
from kembench.report.html.page import templates
from kembench.report.html.security_labels import with_label_links
from kembench.report.sections import rendered
from kembench.report.set_up import describe_set_up
from kembench.report.table import Column, Subject, Table
from kembench.runs.model import Failure, LeakCheck
from support.claims import BASE, DECAPS, NEW, OTHER, claim, costs, runs_of
from support.pages import packed_rows
from support.synthetic_runs import write_run

BOTH = DECAPS | {"variants": [NEW, OTHER]}
COSTS_ONLY = {"variants": [BASE, NEW], "operations": ["decaps"]}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    ratios = {NEW: 0.3, OTHER: 0.4}
    planned = costs(ratios) | costs(ratios, "encaps")
    return runs_of(write_run(tmp_path_factory.mktemp("page"), planned, targets=("ref", "avx2")))


def view(name, select, **keys):
    return {"name": name, "title": name, "select": [select]} | keys


def section_of(runs, **parts):
    about = {"name": "mine", "title": "Mine", "setup": "None.", "target": "avx2"}
    targets = [TargetResults(runs[0], target) for target in runs[0].targets]
    return rendered(view_section("mine", Paper.model_validate(about | parts), targets))


@pytest.mark.parametrize(
    ("select", "tables", "wanted"),
    [
        (DECAPS, {"both": BOTH, "one": DECAPS, "costs": COSTS_ONLY}, ["one"]),
        (DECAPS, {"costs": COSTS_ONLY, "both": BOTH}, ["both"]),
        (DECAPS, {"costs": COSTS_ONLY}, ["costs"]),
        (BOTH, {"one": DECAPS, "both": BOTH}, ["both"]),
        (BOTH, {"one": DECAPS, "other": DECAPS | {"variants": [OTHER]}}, ["one", "other"]),
        (
            DECAPS | {"operations": ["encaps+decaps"]},
            {"one": DECAPS, "terms": COSTS_ONLY | {"operations": ["encaps", "decaps"]}},
            ["terms"],
        ),
    ],
)
def test_a_claim_links_to_the_fewest_tables_of_its_target(runs, select, tables, wanted):
    claims = [claim("magnitude", select, range=[-70, -70])]
    section = section_of(runs, claims=claims, tables=[view(*one) for one in tables.items()])
    judged = judge_claims([section.contents.paper], runs)[0]
    anchors = [link.anchor for link in Evidence([section]).links(judged)]
    assert anchors == [f"tables-mine-{name}-avx2" for name in wanted]


def test_a_case_that_no_table_shows_leads_to_all_results(runs):
    section = section_of(
        runs,
        claims=[claim("magnitude", BOTH, range=[-70, -70])],
        tables=[view("encaps", BOTH | {"operations": ["encaps"]})],
        figures=[view("gain", BOTH, show="comparison")],
    )
    judged = judge_claims([section.contents.paper], runs)[0]
    assert [link.anchor for link in Evidence([section]).links(judged)] == [
        "figures-mine-gain-avx2",
        f"results?variant={NEW}+{BASE}+{OTHER}&target=avx2&operation=decaps&metric=cost",
    ]


def test_each_view_comes_first_once_and_on_the_judged_target_if_it_has_that(runs):
    tables = [
        view("each", DECAPS),
        view("elsewhere", DECAPS, targets=["ref"]),
        view("all", DECAPS, together=True),
    ]
    arrangement = arranged(section_of(runs, tables=tables), ["avx2"])
    first = [table.name for table in arrangement.first.tables]
    assert first == ["mine-each-avx2", "mine-elsewhere-ref", "mine-all"]
    assert list(arrangement.others) == ["ref"]
    assert [table.name for table in arrangement.others["ref"].tables] == ["mine-each-ref"]


def test_a_table_in_words_keeps_the_settings_for_its_filter():
    subject = Subject(BASE, "ref", ("decaps",), "shares=3")
    table = Table("", "", (Column("Parameters", ("3 shares",)),), subjects=(subject,))
    [column] = json.loads(zlib.decompress(base64.b64decode(packed(table))))
    assert (column["texts"], column["names"]) == (["3 shares"], ["shares=3"])


def health_of(run):
    return re.sub("<.*?>", "", str(templates().get_template("parts.html.j2").module.health(run)))


def leak_check(outcome):
    return {"leaks": [LeakCheck(variant=BASE, target="ref", outcome=outcome)]}


@pytest.mark.parametrize(
    ("fields", "is_well", "words"),
    [
        ({}, True, "constant time (not checked)"),
        (leak_check("not checked"), True, "constant time (not checked)"),
        (leak_check("clean"), True, "constant time and skips"),
        (leak_check("known upstream finding"), True, "(with known findings in upstream code)"),
        (leak_check("leak"), False, "found a leak"),
        ({"processes": 0}, False, "has measurements without a figure: 1"),
        (
            {"failures": [Failure(variant=BASE, target="ref", stage="worker", message="died")]},
            False,
            "has failures: 1",
        ),
    ],
)
def test_nothing_failed_is_said_only_if_so_and_with_its_limits(tmp_path, fields, is_well, words):
    [run] = runs_of(write_run(tmp_path, costs({}), **fields))
    said = health_of(run)
    assert ("Nothing failed" in said) == is_well
    assert words in said


def test_nothing_failed_counts_what_had_no_constant_time_check(tmp_path):
    targets = ["ref", "aarch64"]
    [run] = runs_of(write_run(tmp_path, costs({NEW: 0.5}), targets=targets, **leak_check("clean")))
    assert "(1 variant not checked on portable C; not checked on AArch64)" in health_of(run)


@pytest.mark.parametrize(("lost_seconds", "is_busy"), [(0.01, False), (0.05, True)])
def test_a_busy_machine_is_named_on_the_page_and_in_the_set_up(tmp_path, lost_seconds, is_busy):
    [run] = runs_of(write_run(tmp_path, costs({NEW: 0.5}), processes=1))
    next(iter(run.results.pool.tallies.values())).lost_seconds = lost_seconds
    assert ("The machine was busy during 1 measurement." in health_of(run)) == is_busy
    assert ("took the core during 1 measurement," in describe_set_up(run.results)) == is_busy


def test_only_whole_labels_of_the_report_become_links():
    text = "<b>insecure</b>, ext/insecure, insecure-x, [@insecure] and conjectured"
    assert with_label_links(text, ["insecure"]) == (
        '&lt;b&gt;<a href="#security-insecure">insecure</a>&lt;/b&gt;, '
        "ext/insecure, insecure-x, [@insecure] and conjectured"
    )


@given(st.text())
def test_any_text_is_packed_whole_and_without_markup(text):
    data = packed(Table("", "", (Column("Name", (text,)), Column("Cost", (Number(5, 4, 6),)))))
    assert re.fullmatch("[A-Za-z0-9+/=]+", data)
    assert packed_rows(f'data-columns="{data}"') == [{"Name": text, "Cost": "5.0 [4.0, 6.0]"}]
