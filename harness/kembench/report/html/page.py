"""Renders index.html."""

from collections import Counter
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from kembench.analysis.labelled_runs import LabelledRun
from kembench.analysis.verdicts import Outcome, Verdict
from kembench.report.sections import ReportSection
from kembench.report.set_up import describe_set_up
from kembench.runs.model import format_parameters


def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("kembench.report.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["parameters"] = format_parameters
    environment.filters["set_up"] = describe_set_up
    return environment


def render_page(
    runs: Sequence[LabelledRun],
    verdicts: Sequence[Verdict],
    own: ReportSection,
    builds: ReportSection,
    overview: ReportSection,
    papers: Sequence[ReportSection],
    everything: ReportSection,
) -> str:
    claims: dict[tuple[str, str], list[Verdict]] = {}
    for verdict in verdicts:
        claims.setdefault((verdict.paper, verdict.claim), []).append(verdict)
    labelled: dict[str, dict[str, None]] = {}
    for name, record in (pair for run in runs for pair in run.results.run.variants.items()):
        if record.security:
            labelled.setdefault(record.security, {})[name] = None
    counts = Counter((one.run, one.verdict) for one in verdicts if one.judged)
    return (
        templates()
        .get_template("index.html.j2")
        .render(
            runs=runs,
            claims=list(claims.values()),
            counts=counts,
            outcomes=list(Outcome),
            labelled=labelled,
            own=own,
            builds=builds,
            overview=overview,
            papers=papers,
            everything=everything,
        )
    )
