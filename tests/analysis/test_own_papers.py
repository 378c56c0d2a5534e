"""A user's own paper: its mistakes, its place in a run, and its verdicts."""

import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kembench.analysis.own_papers import (
    as_stored,
    read_own_papers,
    refuse_unknown_targets,
    stored_papers,
    with_shipped,
)
from kembench.analysis.papers import load_papers
from kembench.errors import InputError
from kembench.profiles.config import read_papers
from kembench.report.latex.macros import refuse_equal_macros
from kembench.runs.model import Run
from support.csv_files import read_csv
from support.paths import EXAMPLES

TOY = (EXAMPLES / "toy-paper.toml").read_text()
VALUES = ["1", "-1.5", "true", '"x"', '""', "[]", "[1, 2]", '["*"]', "{}", "1979-05-27", "nan"]


def read(folder, text):
    (folder / "paper.toml").write_text(text)
    return read_own_papers([folder / "paper.toml"])


def verdicts(report):
    rows = read_csv(report / "claims.csv")
    return {f"{row['paper']} {row['claim']}": row["verdict"] for row in rows}


@pytest.mark.parametrize(
    ("old", "new", "place"),
    [
        ("range =", "ragne =", r"claims\[2\].ragne: unknown key; did you mean range"),
        ("[-90, -50]", "[-50, -90]", r"claims\[2\].range: it must be"),
        (', against = "*/fo"', "", r"claims\[2\]: costs do not carry over.*select.against"),
        ('"*/fo"', '"*/fo", parameters = { build = [2] }', r"select.parameters: build takes names"),
        ('"*/fo"', f'"*/fo", parameters = {{ a = {[1] * 50}, b = {[1] * 50} }}', "2,500 cases"),
        ('target = "ref"', 'target = "Ref."', "target: .*found 'Ref.'"),
        ('name = "toy"', "name = toy", "is not valid TOML.*line 3"),
    ],
    ids=range(7),
)
def test_a_mistake_is_named_with_its_place(tmp_path, old, new, place):
    with pytest.raises(InputError, match=f"paper.toml.*{place}"):
        read(tmp_path, TOY.replace(old, new))


@settings(max_examples=60)
@given(st.sampled_from([one for one in TOY.splitlines() if " = " in one]), st.sampled_from(VALUES))
def test_any_value_gives_a_paper_that_can_be_stored_or_an_error(tmp_path_factory, line, value):
    folder = tmp_path_factory.getbasetemp()
    try:
        papers = read(folder, TOY.replace(line, f"{line.partition(' = ')[0]} = {value}"))
    except InputError as error:
        message = str(error)
    else:
        run = Run.model_construct(papers=json.loads(json.dumps(as_stored(papers))))
        assert stored_papers(folder, run) == papers
        return
    assert "paper.toml" in message


def test_the_shipped_papers_survive_being_stored(tmp_path):
    papers = load_papers()
    run = Run.model_construct(papers=json.loads(json.dumps(as_stored(papers))))
    assert stored_papers(tmp_path, run) == papers


def test_parts_join_a_paper_and_other_files_beside_it_do_not(tmp_path):
    (tmp_path / "paper.notes.toml").write_text('notes = ["From a part."]')
    (tmp_path / "paper.old.toml").write_text(TOY)
    [paper] = read(tmp_path, TOY)
    assert (paper.notes, len(paper.claims)) == (["From a part."], 3)


def test_names_and_targets_are_checked(tmp_path):
    [ets] = read(tmp_path, TOY.replace('name = "toy"', 'name = "ets"'))
    assert [one for one in with_shipped([ets]) if one.name == "ets"] == [ets]
    with pytest.raises(InputError, match="there is no target 'ref'"):
        refuse_unknown_targets([ets], ["avx2"])
    with pytest.raises(InputError, match="is called ets too"):
        read_own_papers([tmp_path / "paper.toml"] * 2)
    alike = TOY.replace('"sizes"', '"level1"').replace('"mac-gain"', '"level-1"')
    with pytest.raises(InputError, match="the same LaTeX macros"):
        refuse_equal_macros(read(tmp_path, alike))
    (tmp_path / "run.toml").write_text('papers = ["paper.toml", "lost.toml"]')
    with pytest.raises(InputError, match=r"run.toml: papers\[2\]: there is no file"):
        read_papers(tmp_path / "run.toml")


def test_a_run_keeps_its_papers_and_lists_no_others(kembench, tmp_path):
    study, run = shutil.copytree(EXAMPLES, tmp_path / "study"), tmp_path / "run"
    config = study / "toy-study.toml"
    config.write_text(config.read_text().replace("budget = 0.1", "budget = 0.002"))
    assert "Paper's change" in kembench("reproduce", config, "--out", run).stdout
    judged = verdicts(run)
    assert list(judged) == ["toy sizes", "toy mac-gain", "toy fastest"]
    assert judged["toy sizes"] == "reproduced"
    shutil.rmtree(study)
    (tmp_path / "second.toml").write_text(TOY.replace('name = "toy"', 'name = "second"'))
    kembench("report", run, "--paper", tmp_path / "second.toml")
    again = {name.replace("toy", "second"): verdict for name, verdict in judged.items()}
    assert verdicts(run) == judged | again
    macros = (run / "numbers.tex").read_text()
    assert r"\kbToySizesVerdict}{reproduced}" in macros
    assert r"\kbEtmMlkem" in macros
