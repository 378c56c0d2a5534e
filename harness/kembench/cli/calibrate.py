"""`kembench calibrate`."""

import click

from kembench.base.quantities import counted
from kembench.cli import options
from kembench.cli.examples import examples

SCENARIOS = ("idle", "busy", "planted", "rare-input", "rare-count")
PLAN = ("ml-kem-768/fo", "ml-kem-768/etm-*")


@click.command(epilog=examples("kembench calibrate --runs 20 --scenario idle --scenario planted"))
@options.patterns
@options.target
@click.option(
    "--runs",
    type=click.IntRange(1, 100_000),
    default=100,
    show_default=True,
    help="How often the gate runs in each scenario.",
)
@click.option(
    "--scenario",
    "scenarios",
    type=click.Choice(SCENARIOS),
    multiple=True,
    help="A scenario to try. Repeatable.  [default: all]",
)
@click.option(
    "--slowdown",
    default="2%",
    callback=options.percentage,
    show_default=True,
    metavar="P%",
    help="The slowdown of one measurement in `planted`.",
)
@click.option(
    "--rare-slowdown",
    default="10%",
    callback=options.percentage,
    show_default=True,
    metavar="P%",
    help="The slowdown of the mean in `rare-input` and `rare-count`.",
)
@options.threshold
def calibrate(
    patterns: tuple[str, ...],
    target: str | None,
    runs: int,
    scenarios: tuple[str, ...],
    slowdown: float,
    rare_slowdown: float,
    threshold: float,
) -> None:
    """Count the gate's false alarms and misses on this machine.

    The default plan is the 20 measurements of ml-kem-768/fo and ml-kem-768/etm-*.
    """
    from kembench.catalog.load import shipped_catalog
    from kembench.catalog.targets import choose_targets
    from kembench.cli.failures import raise_for
    from kembench.cli.output import plain_table, print_table
    from kembench.errors import CheckError, InputError
    from kembench.gate import calibration
    from kembench.gate.regress import Gate
    from kembench.gate.sampling import GateSettings
    from kembench.gate.sides import Side
    from kembench.planning.planner import Selection
    from kembench.runs.plan import Sampling

    side = Side("this build", shipped_catalog())
    (chosen,) = choose_targets(side.catalog, [target] if target else [])
    if not chosen.is_native:
        raise InputError(f"{chosen.name} is emulated here, and counts need no calibration")
    gate = Gate(side, side, Selection(patterns or PLAN, [chosen.name]), Sampling())
    raise_for(gate.pairings[0].head.verification.failures)
    plants = calibration.plants(slowdown, rare_slowdown)
    scores = [
        calibration.calibrate(gate, GateSettings(threshold), scenario, runs, plants.get(scenario))
        for scenario in scenarios or SCENARIOS
    ]
    header = (
        "scenario",
        "runs",
        "false alarms",
        "undecided",
        "caught",
        "measured slowdown",
        "s per run",
    )
    rows = (
        (
            one.scenario,
            *(str(count) for count in (one.runs, one.false_alarms, one.undecided)),
            "" if one.caught is None else str(one.caught),
            "" if one.planted_ratio is None else f"{one.planted_ratio - 1:.2%}",
            f"{one.seconds:.1f}",
        )
        for one in scores
    )
    print_table(
        plain_table(
            header,
            rows,
            header[1:],
            f"{counted(len(gate.pairings[0].shared), 'measurement')} on {chosen.name}",
        )
    )
    if poor := [one.scenario for one in scores if not one.is_good]:
        raise CheckError(
            f"in {' and '.join(poor)}, the gate misses its aim of at most 1% false alarms, at most "
            "5% undecided and at least 95% caught; raise --threshold, "
            "or gate on --counter instructions"
        )
