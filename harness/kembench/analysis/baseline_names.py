"""Says what the points of a figure are compared with."""

from collections.abc import Sequence
from dataclasses import replace

from kembench.analysis.display_names import NameParts, build_name, name_parts, operation_name
from kembench.analysis.point import Point
from kembench.analysis.quantity import Quantity


def baseline_name(points: Sequence[Point]) -> str:
    """What all baselines share, and what sets them apart from the points: `masked FO`.

    It is empty if there is no such thing.
    """

    def words(quantity: Quantity) -> tuple[str, ...]:
        operation = operation_name(quantity.operation)
        return (*name_parts(quantity.variant), build_name(quantity.build), operation)

    pairs = [
        (words(replace(point.quantity, operation=_operation(point))), words(point.baseline))
        for point in points
        if point.baseline
    ]
    own, theirs = (list(zip(*side, strict=True)) for side in zip(*pairs, strict=True))
    *variant, build, operation = (
        below[0] if len(set(below)) == 1 and above != below else ""
        for above, below in zip(own, theirs, strict=True)
    )
    return ", ".join(filter(None, (str(NameParts(*variant)), build, operation)))


def explain_baseline(points: Sequence[Point]) -> str:
    name = baseline_name(points)
    pairs = [(point.quantity, point.baseline) for point in points if point.baseline]
    schemes = [[name_parts(one.variant).scheme for one in pair] for pair in pairs]
    if name and all(own == theirs for own, theirs in schemes):
        construction, comma, details = name.partition(",")
        return f"Baseline: {construction} of the same scheme{comma}{details}."
    if name and len({theirs for _, theirs in schemes}) == 1:
        return f"Baseline: {name}."
    return "The figure's CSV file names each baseline."


def _operation(point: Point) -> str:
    """Without the basis of the cost model, which a baseline shares but does not name."""
    return point.quantity.operation.partition(":")[0]
