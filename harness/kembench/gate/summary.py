"""A comparison as Markdown, fit for a pull request."""

from collections.abc import Iterable, Sequence

from kembench.base.markdown import escape_markdown
from kembench.gate.verdicts import Change, Comparison, GateVerdict, Growth
from kembench.runs.model import format_parameters

MAX_ROWS = 150
"""In each table. GitHub cuts a comment off at 65,536 characters."""

HEADLINES = {0: "passed", 1: "failed", 3: "could not be completed", 4: "undecided"}
ALWAYS_SHOWN = (
    GateVerdict.REGRESSED,
    GateVerdict.UNDECIDED,
    GateVerdict.NOT_COMPARABLE,
    GateVerdict.IMPROVED,
)


def comparison_markdown(comparison: Comparison) -> str:
    counts = ", ".join(
        f"{count} {one.value}" for one in GateVerdict if (count := comparison.count(one))
    )
    changes = sorted(comparison.changes, key=lambda change: list(GateVerdict).index(change.outcome))
    failures = (f"{one.variant} on {one.target}: {one.message}" for one in comparison.failures)
    headline = HEADLINES[comparison.exit_code]
    partial = comparison.count(GateVerdict.NOT_COMPARABLE) or comparison.skipped
    if partial and not comparison.exit_code:
        headline += " where comparable"
    parts = [
        f"## kembench: {headline}",
        f"Compared {escape_markdown(comparison.head)} with "
        f"{escape_markdown(comparison.base)}, at a threshold of "
        f"{100 * comparison.threshold:g}%: {counts or 'no measurements'}. "
        "The intervals hold together with 95% confidence.",
        _list("Failed", failures),
        _list("Lost", comparison.lost),
        _list("Skipped", comparison.skipped),
        _change_table([one for one in changes if one.outcome in ALWAYS_SHOWN]),
        _growth_table(comparison.growth),
        _list("New", comparison.new),
        _list("Remarks", comparison.remarks),
    ]
    if passed := _change_table([one for one in changes if one.outcome not in ALWAYS_SHOWN]):
        parts.append(f"<details><summary>Passed</summary>\n\n{passed}\n\n</details>")
    return "\n\n".join(filter(None, parts)) + "\n"


def _list(title: str, items: Iterable[str]) -> str:
    lines = [f"- {escape_markdown(' '.join(item.split())[:300])}" for item in items]
    return "\n".join([f"**{title}**", "", *_capped(lines)]) if lines else ""


def _capped(lines: list[str]) -> list[str]:
    return (
        lines
        if len(lines) <= MAX_ROWS
        else [*lines[:MAX_ROWS], "", f"and {len(lines) - MAX_ROWS} more"]
    )


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return (
        "\n".join([f"| {' | '.join(header)} |", "|---" * len(header) + "|", *_capped(lines)])
        if lines
        else ""
    )


def _change_table(changes: Iterable[Change]) -> str:
    header = ("measurement", "target", "change", "interval", "processes", "in", "verdict")
    return _table(header, map(_change_cells, changes))


def _change_cells(change: Change) -> list[str]:
    ratio, cells = change.ratio, ["", "", ""]
    if ratio:
        cells = [f"{ratio.value - 1:+.2%}", "none", str(ratio.processes)]
        if ratio.low is not None and ratio.high is not None:
            cells[1] = (
                "exact"
                if ratio.low == ratio.high
                else f"{ratio.low - 1:+.2%} to {ratio.high - 1:+.2%}"
            )
    verdict = (
        f"**{change.outcome.value}**"
        if change.outcome is GateVerdict.REGRESSED
        else change.outcome.value
    )
    one = change.measurement
    return [
        escape_markdown(one.label),
        escape_markdown(one.target),
        *cells,
        escape_markdown(change.basis),
        verdict,
    ]


def _growth_table(growth: Sequence[Growth]) -> str:
    def cells(one: Growth) -> list[str]:
        fact = one.head
        name = f"{fact.variant} {fact.operation} {format_parameters(fact.parameters)}".strip()
        sizes = (
            f"{one.base_value:,.0f}",
            f"{fact.value:,.0f}",
            f"{fact.value - one.base_value:+,.0f}",
        )
        return [
            escape_markdown(name),
            escape_markdown(fact.target),
            escape_markdown(fact.metric),
            *sizes,
        ]

    ordered = sorted(growth, key=lambda one: one.base_value - one.head.value)
    return _table(
        ("size", "target", "of", "base bytes", "head bytes", "change"), map(cells, ordered)
    )
