"""A comparison as Markdown, fit for a pull request."""

from collections.abc import Iterable, Sequence

from kembench.base.markdown import escape_markdown, one_line
from kembench.gate.verdicts import Change, Comparison, GateVerdict, Growth, OutputChange
from kembench.runs.model import format_parameters

MAX_ROWS = 150
"""In each table. GitHub cuts a comment off at 65,536 characters."""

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
    uncompared = ", ".join(f"{count} {cause}" for cause, count in comparison.uncompared.items())
    failures = (f"{one.variant} on {one.target}: {one.message}" for one in comparison.failures)
    in_base = (
        f"{one.variant} on {one.target} is not compared, as the base fails: {one.message}"
        for one in comparison.base_failures
    )
    meant = ", as is meant" if comparison.outputs_may_change else ""
    sentences = [
        f"Compared {escape_markdown(comparison.head)} with "
        f"{escape_markdown(comparison.base)}, at a threshold of "
        f"{100 * comparison.threshold:g}%: {counts or 'no measurements'}.",
        f"**Not compared: {uncompared}.**" if uncompared else "",
        _outputs_sentence(comparison),
        "The intervals hold together with 95% confidence." if changes else "",
    ]
    parts = [
        f"## kembench: {comparison.outcome.headline}",
        " ".join(filter(None, sentences)),
        _list("Failed", failures),
        _list(f"Outputs changed{meant}", map(_output_line, comparison.output_changes)),
        _list("Lost", comparison.lost),
        _list("The base fails", in_base),
        _list("Skipped", comparison.skipped),
        _change_table([one for one in changes if one.outcome in ALWAYS_SHOWN]),
        _growth_table(comparison.growth),
        _list("New", comparison.new),
        _list("Remarks", comparison.remarks),
    ]
    if passed := _change_table([one for one in changes if one.outcome not in ALWAYS_SHOWN]):
        parts.append(f"<details><summary>Passed</summary>\n\n{passed}\n\n</details>")
    return "\n\n".join(filter(None, parts)) + "\n"


def _outputs_sentence(comparison: Comparison) -> str:
    compared = comparison.outputs_compared
    if not compared:
        return "Outputs were not compared."
    changed = len({(one.variant, one.target) for one in comparison.output_changes})
    return f"Outputs: {compared - changed} the same, {changed} changed."


def _output_line(one: OutputChange) -> str:
    return f"{one.variant} on {one.target}, {one.operation}: {one.difference}"


def _list(title: str, items: Iterable[str]) -> str:
    """Nothing is cut. An item's further lines become a code block, unless they were just shown."""
    lines: list[str] = []
    shown = ""
    for item in items:
        first, _, rest = item.strip().partition("\n")
        lines.append(f"- {escape_markdown(first)}")
        if rest and rest == shown:
            lines[-1] += " (continued as above)"
        elif rest:
            lines += ["", *(f"      {one_line(line)}" for line in rest.splitlines()), ""]
            shown = rest
    return "\n".join([f"**{title}**", "", *lines]).rstrip() if lines else ""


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
