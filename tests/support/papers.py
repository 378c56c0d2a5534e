"""The shipped papers, by name."""

from kembench.analysis.papers import load_papers

PAPERS = {paper.name: paper for paper in load_papers()}
