"""The tables of a run that compares builds: the fastest of each variant, and what each is."""

from collections.abc import Sequence

from kembench.analysis.labelled_runs import LabelledRun
from kembench.analysis.numbers import Number
from kembench.report.table import INTERVAL_NOTE, Heading, Table, TableCell
from kembench.runs.model import Run
from kembench.stats.fastest import Contest, contests

FASTEST_NOTE = (
    "A build is the fastest only if the paired interval of every other lies above it. "
    "The ratio is that of the runner-up to the lowest."
)


def build_tables(runs: Sequence[LabelledRun]) -> list[Table]:
    """None for runs without named builds."""
    fastest = [_contest_cells(run, one) for run in runs for one in contests(run.results)]
    described = [cells for run in runs for cells in _build_cells(run.label, run.results.run)]
    tables = []
    if fastest:
        title = "The fastest build of each variant"
        tables.append(Table.of("builds-fastest", title, fastest, INTERVAL_NOTE, FASTEST_NOTE))
    if described:
        note = "Of two flags that disagree, the later one holds."
        tables.append(
            Table.of("builds-flags", "The compiler and flags of each build", described, note)
        )
    return tables


def _contest_cells(run: LabelledRun, contest: Contest) -> dict[str, TableCell]:
    runner_up, ratio = next(iter(contest.over_best.items()), ("", None))
    return {
        "Variant": contest.variant,
        "Label": run.results.run.variants[contest.variant].label or "",
        Heading.OPERATION: contest.operation,
        Heading.PARAMETERS: contest.setting,
        "Target": contest.target,
        "Run": run.label,
        "Outcome": contest.outcome,
        "Lowest": contest.best,
        "Runner-up": runner_up,
        "Ratio": Number(ratio.value, ratio.low, ratio.high) if ratio else None,
        Heading.CAVEAT: "; ".join(map(str, contest.caveats)),
    }


def _build_cells(label: str, run: Run) -> list[dict[str, TableCell]]:
    described = dict.fromkeys(
        (name, place.target, build.compiler, " ".join(build.flags))
        for place in run.environments
        for name, build in place.builds.items()
    )
    return [
        {"Build": name, "Target": target, "Run": label, "Compiler": compiler, "Flags": flags}
        for name, target, compiler, flags in described
    ]
