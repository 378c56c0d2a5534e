"""Renders index.html."""

import re
from collections.abc import Collection, Mapping, Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from kembench.analysis.assurance import Assurance
from kembench.analysis.captions import caption_of
from kembench.analysis.claim_summaries import TOLERANCE_NOTE, counts_by_kind, headlines
from kembench.analysis.claims.outcomes import Outcome
from kembench.analysis.display_names import target_name
from kembench.analysis.judged_precision import precision_note
from kembench.analysis.labelled_runs import LabelledRun
from kembench.analysis.own_papers import own_variants
from kembench.analysis.papers import Paper
from kembench.analysis.verdicts import Verdict
from kembench.base.quantities import counted
from kembench.report.assurance import constant_time_limits, describe_answers, describe_constant_time
from kembench.report.html import listings, security_labels
from kembench.report.html.arrangement import arranged
from kembench.report.html.evidence import Evidence
from kembench.report.html.grids import packed
from kembench.report.prose import listed
from kembench.report.sections import ReportSection
from kembench.report.set_up import describe_set_up

PIXELS_PER_POINT = 1.6
"""Makes a figure's 8-point type about as large as that of the tables."""


def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("kembench.report.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "caption": caption_of,
        "set_up": describe_set_up,
        "answers_summary": describe_answers,
        "constant_time_summary": describe_constant_time,
        "constant_time_limits": constant_time_limits,
        "counted": counted,
        "listed": listed,
        "packed": packed,
        "target_name": target_name,
        "label_links": security_labels.with_label_links,
    }
    return environment


def render_page(
    runs: Sequence[LabelledRun],
    verdicts: Sequence[Verdict],
    own: ReportSection,
    builds: ReportSection,
    overview: ReportSection,
    papers: Sequence[ReportSection],
    everything: ReportSection,
    files: Mapping[str, str | bytes],
    own_papers: Collection[str],
) -> str:
    """`files` are the report's others, of which the page needs the size of each figure."""
    of_run = {run.label: [one for one in verdicts if one.run == run.label] for run in runs}
    points = [point for table in everything.contents.tables for point in table.points]
    named = [section.contents.paper for section in papers if section.contents.paper]
    return (
        templates()
        .get_template("index.html.j2")
        .render(
            runs=runs,
            targets=list(dict.fromkeys(target for run in runs for target in run.targets)),
            assurances={run.label: Assurance(run.results.run) for run in runs},
            claims=_by_claim(verdicts),
            headlines={label: headlines(some) for label, some in of_run.items()},
            counts={label: counts_by_kind(some) for label, some in of_run.items()},
            precision_notes={label: precision_note(some) for label, some in of_run.items()},
            tolerance_note=TOLERANCE_NOTE,
            outcomes=list(Outcome),
            evidence=Evidence(papers),
            judged_targets={paper.name: _judged_targets(paper, runs) for paper in named},
            labelled=security_labels.variants_by_label(runs),
            meanings=security_labels.MEANINGS,
            own=own,
            own_papers=own_papers,
            own_variants=list(
                dict.fromkeys(name for run in runs for name in own_variants(run.results.run))
            ),
            builds=builds,
            overview=overview,
            papers=papers,
            everything=everything,
            points=points,
            listings=listings,
            arranged=arranged,
            figure_size=lambda name: _size_in_pixels(files[f"figures/{name}.svg"]),
        )
    )


def _judged_targets(paper: Paper, runs: Sequence[LabelledRun]) -> list[str]:
    found = (run.results.run.plan.stand_ins.get(paper.target, paper.target) for run in runs)
    return list(dict.fromkeys(found))


def _size_in_pixels(svg: str | bytes) -> tuple[int, int]:
    """A browser that knows it keeps the figure's place, so a link lands where it should."""
    text = svg if isinstance(svg, str) else svg.decode()
    width, height = re.findall(r'viewBox="0 0 ([\d.]+) ([\d.]+)"', text)[0]
    return round(float(width) * PIXELS_PER_POINT), round(float(height) * PIXELS_PER_POINT)


def _by_claim(verdicts: Sequence[Verdict]) -> list[list[Verdict]]:
    """In the order of the papers' files, but with each part below its larger claim."""
    families: dict[tuple[str, str], dict[str, list[Verdict]]] = {}
    for one in verdicts:
        whole = one.part_of or one.claim
        family = families.setdefault((one.paper, whole), {whole: []})
        family.setdefault(one.claim, []).append(one)
    return [claim for family in families.values() for claim in family.values() if claim]
