"""`kembench regress`."""

import click

from kembench.catalog.additions import Additions
from kembench.cli import options


@click.command()
@options.patterns
@click.option("--base", metavar="GIT_REF", help="The commit to compare the working tree with.")
@options.targets
@options.operations
@options.values
@options.threshold
@options.seed
@options.counter
@options.additions
def regress(
    patterns: tuple[str, ...],
    base: str | None,
    targets: tuple[str, ...],
    operations: tuple[str, ...],
    values: dict[str, list[int]],
    threshold: float,
    additions: Additions,
    **sampling: int | str | None,
) -> None:
    """Gate the working tree against a commit, and print a Markdown summary.

    Without a pattern it takes every KEM, MAC and signature whose keys are quick to make.
    """
    from kembench.catalog.targets import choose_targets
    from kembench.cli.measuring import given_sampling
    from kembench.gate.regress import Gate
    from kembench.gate.sampling import GateSettings
    from kembench.gate.sides import two_sides
    from kembench.gate.summary import comparison_markdown
    from kembench.planning.planner import Selection

    settings = given_sampling(sampling)
    with two_sides(base, additions) as (before, after):
        names = [target.name for target in choose_targets(after.catalog, targets)]
        gate = Gate(before, after, Selection(patterns, names, operations, values), settings)
        comparison = gate.run(GateSettings(threshold, settings.seed))
    click.echo(comparison_markdown(comparison), nl=False)
    raise SystemExit(comparison.exit_code)
