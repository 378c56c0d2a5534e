"""A comparison as Markdown, fit for a pull request."""

from collections.abc import Iterable, Sequence

from kembench.base.markdown import escape_markdown, one_line
from kembench.gate.verdicts import (
    MARGIN,
    THRESHOLD_FACTORS,
    Change,
    Comparison,
    GateVerdict,
    Growth,
    OutputChange,
    judge_rare,
)
from kembench.stats.estimators import Estimate
from kembench.stats.pool import Statistic

MAX_ROWS = 150
"""In each table. GitHub cuts a comment off at 65,536 characters."""
FEW_SAMPLES = 90
"""Fewer miss a slowdown of one call in twenty more than once in a hundred times."""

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
    failures = (f"{one.subject} on {one.target}: {one.message}" for one in comparison.failures)
    in_base = (
        f"{one.subject} on {one.target} is not compared, as the base fails: {one.message}"
        for one in comparison.base_failures
    )
    causes = (
        f"{one.measurement.label} on {one.measurement.target}: {one.cause}"
        for one in changes
        if one.cause
    )
    threshold = comparison.threshold
    meant = ", as is meant" if comparison.outputs_may_change else ""
    sentences = [
        f"Compared {escape_markdown(comparison.head)} with "
        f"{escape_markdown(comparison.base)}, at a threshold of "
        f"{100 * comparison.threshold:g}%: {counts or 'no measurements'}.",
        f"**Not compared: {uncompared}.**" if uncompared else "",
        _outputs_sentence(comparison),
        "The intervals hold together with 95% confidence." if changes else "",
        _rare_sentence(comparison) if any(one.rare for one in changes) else "",
    ]
    parts = [
        f"## kembench: {comparison.outcome.headline}",
        " ".join(filter(None, sentences)),
        _list("Failed", failures),
        _list(f"Outputs changed{meant}", map(_output_line, comparison.output_changes)),
        _list("Lost", comparison.lost),
        _list("The base fails", in_base),
        _list("Skipped", comparison.skipped),
        _change_tables([one for one in changes if one.outcome in ALWAYS_SHOWN], threshold),
        _list("Causes", causes),
        _growth_table(comparison.growth),
        _list("New", comparison.new),
        _list("Remarks", [*comparison.remarks, *_few_samples(changes)]),
    ]
    others = [one for one in changes if one.outcome not in ALWAYS_SHOWN]
    if passed := _change_tables(others, threshold):
        parts.append(f"<details><summary>Passed</summary>\n\n{passed}\n\n</details>")
    return "\n\n".join(filter(None, parts)) + "\n"


def _rare_sentence(comparison: Comparison) -> str:
    mean, tail = (
        100 * comparison.threshold * THRESHOLD_FACTORS[one]
        for one in (Statistic.MEAN, Statistic.TAIL)
    )
    sentence = (
        f"A measurement also fails if its mean rises by over {mean:g}%, or its tail, the slowest "
        f"tenth of its calls, by over {tail:g}%."
    )
    if any(one.samples for one in comparison.changes if _has_interval(one.ratio)):
        sentence += f" Below {MARGIN * mean:g}% and {MARGIN * tail:g}%, noise can hide their rise."
    return sentence


def _has_interval(ratio: Estimate | None) -> bool:
    return ratio is not None and ratio.low != ratio.high


def _few_samples(changes: Sequence[Change]) -> list[str]:
    passed = (one for one in changes if one.outcome in (GateVerdict.PASSED, GateVerdict.IMPROVED))
    few = [one.measurement.label for one in passed if one.samples and one.samples < FEW_SAMPLES]
    if not few:
        return []
    more = f" and {len(few) - 3} more" if len(few) > 3 else ""
    return [
        f"{', '.join(few[:3])}{more} passed on fewer than {FEW_SAMPLES} samples, which can miss a "
        "slowdown of one call in twenty"
    ]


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


def _change_tables(changes: Sequence[Change], threshold: float) -> str:
    header = ("measurement", "target", "change", "interval", "processes", "in", "verdict")
    rare_header = ("on", "mean and tail of", *(one.value for one in THRESHOLD_FACTORS))
    tables = (
        _table(header, map(_change_cells, changes)),
        _table(rare_header, (_rare_cells(one, threshold) for one in changes if one.rare)),
    )
    return "\n\n".join(filter(None, tables))


def _rare_cells(change: Change, threshold: float) -> list[str]:
    return [
        escape_markdown(change.measurement.target),
        escape_markdown(change.measurement.label),
        *(_rare_cell(change, statistic, threshold) for statistic in THRESHOLD_FACTORS),
    ]


def _interval_text(ratio: Estimate) -> str:
    if ratio.low is None or ratio.high is None:
        return "none"
    return "exact" if ratio.low == ratio.high else f"{ratio.low - 1:+.2%} to {ratio.high - 1:+.2%}"


def _rare_cell(change: Change, statistic: Statistic, threshold: float) -> str:
    ratio = change.rare.get(statistic)
    if ratio is None:
        return ""
    text = f"{ratio.value - 1:+.2%}"
    if judge_rare(statistic, ratio, threshold) is GateVerdict.REGRESSED:
        text = f"**{text}**"
    return f"{text} ({_interval_text(ratio)})" if _has_interval(ratio) else text


def _change_cells(change: Change) -> list[str]:
    ratio, cells = change.ratio, ["", "", ""]
    if ratio:
        cells = [f"{ratio.value - 1:+.2%}", _interval_text(ratio), str(ratio.processes)]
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
        name = f"{fact.variant} {fact.operation} {fact.setting}".strip()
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
