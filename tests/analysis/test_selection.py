"""Which variants a selector names, and what it compares them with."""

import pytest
from kembench.analysis.selector import Selector
from kembench.catalog.load import shipped_catalog
from kembench.catalog.selection import select
from kembench.stats.summary import Results
from support.synthetic_runs import target_results_of, write_run

MINE, THEIRS = "ext/mine", "ml-kem-512/fo"
OWN_KEM = {
    (MINE, "decaps", ""): 300,
    (THEIRS, "decaps", "key_checks=0"): 1000,
    (THEIRS, "decaps", "key_checks=1"): 1200,
}
MEASURED = (
    "mceliece348864/fo",
    "mceliece348864f/fo",
    "lightsaber/fo",
    "ml-kem-768/fo",
    "ml-kem-768/fo/ake",
)


def decaps(folder, *patterns, **keys):
    return target_results_of(folder).select(
        Selector(variants=list(patterns), operations=["decaps"], **keys)
    )


def paired(folder, setting):
    """Gives the user's KEM a baseline, as `bench --baseline` does."""
    run = folder.read_run()
    mine, *others = run.plan.measurements
    mine = type(mine)(**mine.model_dump() | {"baseline": f"{THEIRS}|ref|decaps|{setting}"})
    plan = run.plan.model_copy(update={"measurements": [mine, *others]})
    folder.write_run(run.model_copy(update={"plan": plan}))
    return folder


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("Classic-McEliece-348864/fo", "mceliece348864/fo"),
        ("LightSaber-KEM/fo", "lightsaber/fo"),
        ("ML-KEM-768/fo*", "ml-kem-768/fo"),
    ],
)
def test_a_table_selects_what_bench_selects(tmp_path, pattern, expected):
    folder = write_run(tmp_path, {(name, "decaps", ""): 100 for name in MEASURED})
    benched = [one.name for one in select(shipped_catalog(), [pattern]) if one.name in MEASURED]
    assert [point.quantity.variant for point in decaps(folder, pattern)] == benched == [expected]


def test_against_is_a_pattern_too(tmp_path):
    costs = {("mceliece348864/fo", "decaps", ""): 1000, ("saber/fo", "decaps", ""): 100}
    folder = write_run(tmp_path, costs, noise=0)
    itself, other = decaps(folder, "*/fo", against="Classic-McEliece-348864/*")
    assert itself.baseline is None
    assert (other.baseline.variant, other.ratio.value) == ("mceliece348864/fo", 0.1)
    (unclear,) = decaps(folder, "saber/fo", against="*e*/fo")
    assert (unclear.ratio, unclear.gap) == (None, "*e*/fo matches 2 variants; name one")


@pytest.mark.parametrize(("setting", "ratio"), [("key_checks=0", 0.3), ("key_checks=1", 0.25)])
def test_a_baseline_with_a_parameter_of_its_own_gives_the_summarys_ratio(tmp_path, setting, ratio):
    folder = paired(write_run(tmp_path, OWN_KEM, noise=0), setting)
    (point,) = decaps(folder, MINE, against=THEIRS)
    assert point.ratio.value == Results.read(folder).rows[0].ratio == ratio
    assert point.baseline.setting == setting


def test_the_selector_may_choose_the_baselines_own_parameter(tmp_path):
    folder = paired(write_run(tmp_path, OWN_KEM, noise=0), "key_checks=1")
    (point,) = decaps(folder, MINE, against=THEIRS, parameters={"key_checks": [0]})
    assert point.ratio.value == 0.3


def test_of_two_baselines_that_fit_neither_is_guessed(tmp_path):
    (point,) = decaps(write_run(tmp_path, OWN_KEM), MINE, against=THEIRS)
    assert point.ratio is None
