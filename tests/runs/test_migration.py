"""A run of the first release opens whole, although later releases store more."""

import csv
import json
from pathlib import Path

from kembench.analysis.claim_summaries import headlines
from kembench.analysis.verdicts import judge_claims
from kembench.runs.folder import RunFolder
from kembench.runs.migration import migrated
from kembench.runs.model import Failure, VariantRecord
from kembench.stats.summary import Results, summary_csv
from support.claims import runs_of
from support.first_release import unpack_published
from support.papers import PAPERS

RELEASED = Path(__file__).parents[1] / "fixtures" / "run-format-1-group"


def test_summary_is_the_one_that_the_release_wrote():
    written = (RELEASED / "summary.csv").read_text()
    assert "estimate: round 4 timed on 2 of 4 parties" in written
    assert summary_csv(Results.read(RunFolder(RELEASED)).rows) == written


def test_report_breaks_its_decapsulation_down(kembench, tmp_path):
    kembench("report", RELEASED, "--out", tmp_path)
    table = (tmp_path / "tables" / "overview-breakdown-ref.csv").read_text().splitlines()
    assert [row["variant"] for row in csv.DictReader(table)] == ["ml-kem-512/fo"]


def test_the_run_that_it_published_is_judged_on_the_figures_that_it_holds(tmp_path):
    runs = runs_of(unpack_published(tmp_path))
    ml_kem, signed = headlines(judge_claims([PAPERS["etm-mlkem"], PAPERS["ets"]], runs))
    assert ml_kem.verdict.outcome == "exceeds"
    assert ml_kem.found.startswith("We measure 77.7 to 85.3% less")
    assert (signed.verdict.outcome, signed.verdict.target) == ("contradicted", "cortex-m4")
    assert "instructions" in signed.verdict.reason


def test_migration_gives_what_the_catalog_declares(catalog):
    later = {"scaling", "steps", "enabled_by", "retrying"}
    for name, variant in catalog.variants.items():
        record = variant.record()
        document = migrated({"variants": {name: record.model_dump(exclude=later)}})
        old = VariantRecord.model_validate(document["variants"][name])
        assert old.retrying == record.retrying, name
        if record.scaling:  # The first release timed all parties before round 4.
            method = {"estimated", "keygen_phases"}
            assert old.scaling.model_dump(exclude=method) == record.scaling.model_dump(
                exclude=method
            )
        if record.steps:
            assert {key: one for key, one in old.steps.items() if key in variant.components} == (
                record.steps
            )


def test_migration_tells_which_protocols_rest_on_other_variants(catalog):
    for name, variant in catalog.variants.items():
        record = variant.record()
        last = f"stands on {' and '.join(variant.needs)}" if variant.needs else "model"
        stored = {
            "variants": {name: record.model_dump(exclude={"rests_on"})},
            "checks": [{"variant": name, "passed": [last]}],
            "catalog": None,
        }
        assert migrated(stored)["variants"][name]["rests_on"] == record.rests_on, name


def test_failure_learns_its_operation():
    stored = {"variant": "mac/gmac", "target": "ref", "stage": "check"}
    messages = ("during tag, wrong answer", "vector 0: tag differs")
    document = migrated({"failures": [stored | {"message": one} for one in messages]})
    assert [Failure(**one).operation for one in document["failures"]] == ["tag", None]


def test_run_of_today_is_left_as_it_is():
    today = json.loads(RunFolder(RELEASED).read_run().model_dump_json())
    assert migrated(today) == today
