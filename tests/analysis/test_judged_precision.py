"""The share of the judged ratios that are as precise as the plan asked."""

from kembench.analysis.judged_precision import precision_note
from kembench.analysis.labelled_runs import LabelledRun
from kembench.analysis.verdicts import judge_claims
from kembench.runs.plan import Effort
from kembench.stats.summary import Results
from support.papers import PAPERS
from support.synthetic_runs import decaps_costs, write_run


def note_of(folder, coarse=(), **options):
    """The variants in `coarse` are asked for 50%, and the others for 0.5%."""
    folder = write_run(folder, decaps_costs(0.25), **options)
    run = folder.read_run()
    measurements = [
        one.model_copy(update={"effort": Effort(precision=0.5)}) if one.variant in coarse else one
        for one in run.plan.measurements
    ]
    plan = run.plan.model_copy(update={"measurements": measurements})
    folder.write_run(run.model_copy(update={"plan": plan}))
    labelled = LabelledRun("", Results.read(folder))
    return precision_note(judge_claims(list(PAPERS.values()), [labelled]))


def test_only_the_judged_target_counts_and_each_ratio_once(tmp_path):
    note = note_of(tmp_path, noise=0.0001, targets=("ref", "avx2"))
    assert note.endswith("100% are as precise as the plan asked: 3 of 3 are within 0.5%.")


def test_each_ratio_is_held_to_the_coarser_precision_of_its_sides(tmp_path):
    note = note_of(tmp_path, coarse=["ml-kem-512/fo"], noise=0.05)
    assert note.endswith(
        "33% are as precise as the plan asked: 0 of 2 are within 0.5%, 1 of 1 are within 50%."
    )


def test_a_ratio_without_an_interval_is_not_precise(tmp_path):
    assert "0 of 3" in note_of(tmp_path, noise=0, processes=2)


def test_a_run_without_judged_ratios_has_no_note(tmp_path):
    assert note_of(tmp_path, targets=("avx2",)) == ""
