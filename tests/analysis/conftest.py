"""Fixtures that read a verdict or a table out of a run folder."""

import pytest
from kembench.analysis.exhibits import view_exhibits
from kembench.analysis.labelled_runs import LabelledRun
from kembench.analysis.papers import load_papers
from kembench.analysis.verdicts import judge_claims
from kembench.report.exhibit_table import exhibit_table
from kembench.stats.summary import Results
from support.papers import PAPERS
from support.synthetic_runs import target_results_of


@pytest.fixture(scope="session")
def verdict_of():
    """verdict_of(folder, claim, target, papers) gives the one verdict on that claim."""

    def verdict(folder, claim, target="ref", papers=None):
        verdicts = judge_claims(papers or load_papers(), [LabelledRun("", Results.read(folder))])
        (found,) = (one for one in verdicts if (one.claim, one.target) == (claim, target))
        return found

    return verdict


@pytest.fixture(scope="session")
def table_of():
    """table_of(folder, paper, name, target) gives the texts of a paper's table, by heading."""

    def table(folder, paper, name, target):
        results = target_results_of(folder, target)
        views = [view for view in PAPERS[paper].tables if view.name == name]
        (exhibit,) = view_exhibits("paper", views, [results], PAPERS[paper])
        return {column.heading: column.texts for column in exhibit_table(exhibit).columns}

    return table
