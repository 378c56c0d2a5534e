"""`kembench build`."""

import click

from kembench.catalog.additions import Additions
from kembench.cli import options


@click.command()
@options.patterns
@options.targets
@options.additions
def build(additions: Additions, patterns: tuple[str, ...], targets: tuple[str, ...]) -> None:
    """Compile variants into the cache."""
    from kembench.build.outside.catalog import load_catalog
    from kembench.catalog.selection import own_variants, select
    from kembench.cli.building import builds, working_targets
    from kembench.cli.failures import raise_for
    from kembench.runs.model import Failure, Stage

    catalog = load_catalog(additions)
    variants = select(catalog, patterns or own_variants(catalog))
    working, failures = working_targets(catalog, targets)
    for built in builds(catalog, variants, working):
        target = built.target.name
        failures += [
            Failure.of(name, target, Stage.BUILD, why) for name, why in built.failures.items()
        ]
        click.echo(f"{target}: {len(built.variants)} variants built")
    raise_for(failures)
