"""The verdicts, and a report's tables, for the terminal."""

from collections.abc import Collection, Iterator, Sequence

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from kembench.analysis.claim_summaries import counts_by_kind, headlines
from kembench.analysis.claims.outcomes import Outcome
from kembench.analysis.judged_precision import precision_note
from kembench.analysis.judging.reasons import labels_of, readings_in
from kembench.analysis.verdicts import Verdict
from kembench.report.table import INTERVAL_NOTE
from kembench.report.table import Table as ReportTable

PROSE_WIDTH = 88
STYLES = {
    Outcome.MATCHES: "green",
    Outcome.EXCEEDS: "cyan",
    Outcome.FALLS_SHORT: "yellow",
    Outcome.CONTRADICTED: "red",
}


def terminal_table(table: ReportTable) -> RenderableType:
    if not table.columns:  # rich would leave out the title too.
        return Text(table.title)
    shown = Table(title=Text(table.title), caption=Text(" ".join(table.notes)), box=box.SIMPLE_HEAD)
    for column in table.columns:
        shown.add_column(
            column.heading, justify="right" if column.numeric else "left", overflow="fold"
        )
    for row in table.rows:
        shown.add_row(*map(Text, row))
    return shown


def verdict_table(verdicts: Sequence[Verdict], own_papers: Collection[str] = ()) -> RenderableType:
    """For each run, the papers' headlines and the counts by kind.

    Other claims are listed for `own_papers`, and where no measured headline speaks for a paper.
    """
    judged = [one for one in verdicts if one.judged]
    if not judged:
        return Text("No claim concerns this run. See index.html.")
    wholes = [one for one in judged if not one.part_of]
    measured = [one for one in wholes if one.measured]
    if not measured:
        return Text(
            "This run measured none of the papers' claims on the targets where they are judged. "
            "See index.html for what it did measure."
        )
    blocks: list[RenderableType] = []
    for run in dict.fromkeys(one.run for one in measured):
        of_run = [one for one in wholes if one.run == run]
        if run:
            blocks.append(Text(run, style="bold underline"))
        blocks += [*_headlines(of_run), _counts(of_run), *_other_claims(of_run, own_papers)]
        if note := precision_note(of_run):
            blocks.append(Text(note))
    reached = {one.outcome for one in wholes}
    legend = "; ".join(f"{one}: {one.meaning}" for one in Outcome if one in reached)
    return Group(*blocks, Text(f"{legend}. See index.html for every claim and its reason."))


def _outcome(outcome: Outcome) -> Text:
    return Text(outcome, style=STYLES.get(outcome, ""))


def _headlines(verdicts: Sequence[Verdict]) -> Iterator[RenderableType]:
    """Of the papers of which the run measured anything."""
    papers = {one.paper for one in verdicts if one.measured}
    for headline in headlines(verdicts):
        one = headline.verdict
        if one.paper in papers:
            extent = f" ({headline.extent})" if headline.extent else ""
            yield Text.assemble((f"{one.paper}: ", "bold"), _outcome(one.outcome), extent)
            lines = Table.grid(padding=(0, 1))
            lines.add_column(style="dim")
            lines.add_column(overflow="fold", max_width=PROSE_WIDTH)
            texts = {"claimed": headline.claimed, "found": headline.found, "note": one.context}
            for name, text in texts.items():
                if text:
                    lines.add_row(name, Text(text))
            yield Padding(lines, (0, 0, 1, 2), expand=False)


def _counts(verdicts: Sequence[Verdict]) -> RenderableType:
    table = Table(box=None, padding=(0, 1, 0, 0))
    table.add_column("Claims of")
    table.add_column()
    for kind, counts in counts_by_kind(verdicts).items():
        table.add_row(kind, ", ".join(f"{one}: {counts[one]}" for one in Outcome if counts[one]))
    return Padding(table, (0, 0, 1, 0), expand=False)


def _other_claims(verdicts: Sequence[Verdict], own_papers: Collection[str]) -> Iterator[Table]:
    summed_up = {one.paper for one in verdicts if one.headline and one.measured} - set(own_papers)
    table = Table(box=box.SIMPLE_HEAD, caption=INTERVAL_NOTE)
    for heading in ("claim", "target", "published", "measured", "outcome"):
        table.add_column(heading, overflow="fold")
    for one in verdicts:
        if one.measured and not one.headline and one.paper not in summed_up:
            labels = labels_of(readings_in(one.cases))
            measured = one.measured + (f" (security: {', '.join(labels)})" if labels else "")
            texts = (f"{one.paper} {one.claim}", one.target, one.published, measured)
            table.add_row(*map(Text, texts), _outcome(one.outcome))
    if table.rows:
        yield table
