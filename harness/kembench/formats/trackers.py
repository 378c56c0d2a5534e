"""The formats of services that track benchmarks by commit. They have no way to show a gap."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kembench.base.metrics import COST
from kembench.formats.plain import json_text
from kembench.stats.csv_text import csv_cell
from kembench.stats.origins import Origins
from kembench.stats.summary import Results


@dataclass(frozen=True)
class _TrackedFigure:
    """One tracked number, of which less is better."""

    name: str
    metric: str
    unit: str
    value: float
    interval: tuple[float, float] | None
    remarks: tuple[str | None, ...]


def as_github_action_benchmark(results: Results) -> str:
    """For `tool: customSmallerIsBetter`. It compares by name alone, so names hold the unit."""
    entries = []
    for figure in _figures(results):
        entry: dict[str, object] = {
            "name": f"{figure.name}: {figure.metric} ({figure.unit})",
            "unit": figure.unit,
            "value": figure.value,
        }
        remarks = figure.remarks
        if figure.interval:
            low, high = figure.interval
            entry["range"] = f"± {csv_cell(max(figure.value - low, high - figure.value))}"
            remarks = (f"95% interval: {csv_cell(low)} to {csv_cell(high)}", *remarks)
        if extra := "\n".join(filter(None, remarks)):
            entry["extra"] = extra
        entries.append(entry)
    return json_text(entries)


def as_bencher(results: Results) -> str:
    """The Bencher Metric Format, version 0."""
    return json_text(_measures(results))


def as_bencher_v1(results: Results) -> str:
    """The Bencher Metric Format, version 1."""
    return json_text({name: [{"measures": one}] for name, one in _measures(results).items()})


def _measures(results: Results) -> dict[str, dict[str, dict[str, float]]]:
    """The format has no field for a unit, so the slug of each measure holds it."""
    benchmarks: dict[str, dict[str, dict[str, float]]] = {}
    for figure in _figures(results):
        metric = {"value": figure.value}
        if figure.interval:
            metric["lower_value"], metric["upper_value"] = figure.interval
        slug = re.sub(r"[^a-z0-9]+", "-", f"{figure.metric} {figure.unit}".lower())
        benchmarks.setdefault(figure.name, {})[slug] = metric
    return benchmarks


def _figures(results: Results) -> Iterator[_TrackedFigure]:
    origins = Origins(results.run)
    for row in results.rows:
        if row.estimate is None:
            continue
        name = " ".join(filter(None, (row.variant, row.operation, row.parameters, row.target)))
        if results.run.server:
            name += " (to a separate server)"
        unit, place = origins.unit(row), origins.environment(row)
        remarks = (
            place.machine.cpu if place and not place.emulated else None,
            place.compiler if place else None,
            row.note,
        )
        interval = _interval(row.low, row.high)
        yield _TrackedFigure(name, row.metric, unit, row.estimate, interval, remarks)
        if row.ratio is not None and row.metric == COST.name:
            name, interval = f"{name} over {row.baseline}", _interval(row.ratio_low, row.ratio_high)
            yield _TrackedFigure(name, row.metric, f"ratio of {unit}", row.ratio, interval, remarks)


def _interval(low: float | None, high: float | None) -> tuple[float, float] | None:
    return None if low is None or high is None else (low, high)
