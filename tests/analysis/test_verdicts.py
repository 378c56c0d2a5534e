"""Each verdict, from runs whose true ratios are known."""

import pytest
from kembench.analysis.papers import Claim, load_papers
from kembench.runs.model import Failure
from support.synthetic_runs import decaps_costs, mac_costs, write_run


@pytest.mark.parametrize(
    ("ratio", "options", "verdict", "reason"),
    [
        (0.25, {}, "reproduced", "within the published range"),
        (0.284, {"noise": 0}, "reproduced", "within the published range"),
        (0.286, {"noise": 0}, "same direction", "smaller than published"),
        (0.1, {}, "same direction", "larger than published"),
        (1.2, {}, "not reproduced", "the opposite direction"),
        (1.0, {"noise": 0}, "not reproduced", "holds no change"),
        (0.25, {"processes": 2}, "not measured", "too few processes"),
        (0.5, {"noise": 1.5, "processes": 3}, "not measured", "both no change and the published"),
        (0.25, {"processes": 0}, "not measured", "has no samples"),
    ],
)
def test_change(verdict_of, tmp_path, ratio, options, verdict, reason):
    folder = write_run(tmp_path, decaps_costs(ratio, ["768"]), **options)
    found = verdict_of(folder, "decaps-poly1305")
    assert (found.verdict, found.judged) == (verdict, True)
    assert reason in found.reason


@pytest.mark.parametrize(
    ("costs", "verdict"),
    [
        ((1000, 2000, 4000, 8000), "reproduced"),
        ((2000, 1000, 4000, 8000), "not reproduced"),
        ((1000, 2000, 8000, 4000), "not reproduced"),
    ],
)
def test_order(verdict_of, tmp_path, costs, verdict):
    assert verdict_of(write_run(tmp_path, mac_costs(*costs)), "mac-order").verdict == verdict


def test_size_difference_is_exact(verdict_of, tmp_path):
    found = verdict_of(write_run(tmp_path, decaps_costs(0.25)), "ciphertext-growth")
    assert (found.verdict, found.measured) == ("reproduced", "difference of 16 bytes")


def test_the_weakest_case_decides(verdict_of, tmp_path):
    costs = {**decaps_costs(0.25), **decaps_costs(0.5, ["768"])}
    found = verdict_of(write_run(tmp_path, costs), "decaps-poly1305")
    assert found.verdict == "same direction"
    assert found.reason.startswith("ml-kem-768/plus-poly1305 decaps key_checks=0:")


def test_a_failed_baseline_leaves_a_stated_gap(verdict_of, tmp_path):
    failure = Failure(variant="ml-kem-512/fo", target="ref", stage="check", message="wrong ct")
    folder = write_run(tmp_path, decaps_costs(0.25), noise=0, failures=[failure])
    found = verdict_of(folder, "decaps-poly1305")
    assert found.measured == "change of -75.0% [-75.0, -75.0] in ticks (2 of 3 cases)"
    assert "ml-kem-512/fo failed at the check stage" in found.reason


def test_other_parameters_are_not_judged(verdict_of, tmp_path):
    folder = write_run(tmp_path, decaps_costs(0.25, setting="key_checks=1"))
    found = verdict_of(folder, "decaps-poly1305")
    assert (found.verdict, found.measured) == ("not measured", "")
    assert "key_checks=0 is not in this run" in found.reason


def test_another_target_is_shown_but_not_judged(verdict_of, tmp_path):
    folder = write_run(tmp_path, decaps_costs(0.25), targets=["avx2"])
    judged, shown = (verdict_of(folder, "decaps-poly1305", target) for target in ("ref", "avx2"))
    assert (judged.verdict, judged.reason) == ("not measured", "this run has nothing on ref")
    assert (shown.verdict, shown.judged) == ("reproduced", False)


def test_the_baseline_of_the_run_does_not_replace_that_of_the_claim(verdict_of, tmp_path):
    folder = write_run(tmp_path, decaps_costs(0.25), baseline="plus-poly1305")
    assert verdict_of(folder, "decaps-poly1305").verdict == "reproduced"


def test_a_claim_on_a_sum_is_only_data(verdict_of, tmp_path):
    costs = {
        ("toy/fo", "encaps", ""): 1000,
        ("toy/fo", "decaps", ""): 9000,
        ("toy/etm", "encaps", ""): 2000,
        ("toy/etm", "decaps", ""): 7000,
    }
    select = {"variants": ["toy/*"], "operations": ["encaps+decaps"], "against": "*/fo"}
    words = dict.fromkeys(("name", "text", "source", "published"), "sum")
    claim = Claim.model_validate({**words, "kind": "change", "range": [-12, -9], "select": select})
    paper = load_papers()[0].model_copy(update={"claims": [claim], "target": "ref"})
    found = verdict_of(write_run(tmp_path, costs, noise=0), "sum", papers=[paper])
    assert found.verdict == "reproduced"
    assert found.measured == "change of -10.0% [-10.0, -10.0] in ticks"
