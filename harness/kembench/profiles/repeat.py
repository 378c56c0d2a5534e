"""Plans the repetition of a published run."""

from pathlib import Path

from kembench.catalog.load import Catalog
from kembench.catalog.targets import NO_EMULATED_ROUND_TRIPS, is_emulated, why_unavailable
from kembench.errors import InputError, MachineError
from kembench.planning.capacity import check_group_size
from kembench.runs.folder import RunFolder
from kembench.runs.model import Measurement, Plan, Run, Skip
from kembench.stats.summary import Results


def read_published(path: Path, out: Path | None) -> Results | None:
    """None if `path` is a config."""
    if not (path.suffix == ".json" or path.is_dir()):
        return None
    if path.is_file() and path.name != "run.json":
        raise InputError(f"{path} is neither a TOML config nor a run's run.json")
    folder = RunFolder.at(path)
    if out and out.resolve() == folder.path.resolve():
        raise InputError(f"{out} is the run that is to be repeated; choose another --out")
    results = Results.read(folder)
    if results.run.imported or results.run.server:
        source = results.run.imported or "handshake connect"
        raise InputError(f"{folder.record} was measured by {source}, so reproduce cannot repeat it")
    return results


def plan_again(catalog: Catalog, run: Run) -> Plan:
    """The same plan, less what this machine cannot run."""
    plan = run.plan
    reasons = {one.id: _why_not(catalog, one, plan.sampling.counter) for one in plan.measurements}
    while orphans := {
        one.id: reasons[one.baseline]
        for one in plan.measurements
        if one.baseline and reasons[one.baseline] and not reasons[one.id]
    }:
        reasons |= orphans
    kept, skipped = [], dict.fromkeys(plan.skipped)
    for one in plan.measurements:
        if reason := reasons[one.id]:
            skipped[Skip(target=one.target, variant=one.variant, reason=reason)] = None
        else:
            kept.append(one)
    if not kept:
        raise InputError(
            "\n".join(["nothing is left to measure", *{one.reason: 0 for one in skipped}])
        )
    present = {(one.variant, one.target) for one in kept}
    surveys = [one for one in plan.surveys if (one.variant, one.target) in present]
    changes = {"measurements": kept, "skipped": list(skipped), "surveys": surveys, "shard": None}
    return plan.model_copy(update=changes)


def _why_not(catalog: Catalog, one: Measurement, counter: str) -> str | None:
    variant, target = catalog.variants.get(one.variant), catalog.targets.get(one.target)
    if target is None:
        return "this kembench has no such target"
    if variant is None:
        return "this kembench has no such variant; if it is your own code, name it with --impl"
    known = {parameter.name: parameter for parameter in variant.parameters}
    if one.operation not in variant.operations or one.parameters.keys() - known.keys():
        return "this kembench has no such operation or parameter"
    for name, value in one.parameters.items():
        known[name].accepted(value)
    try:
        check_group_size(variant, one.parameters)
    except MachineError as error:
        return str(error)
    if one.target not in variant.targets:
        return catalog.why_missing(variant, one.target)
    if variant.kind.is_round_trip and is_emulated(target, counter):
        return NO_EMULATED_ROUND_TRIPS
    return why_unavailable(target)
