"""What a reader must know of how a figure was taken. Each caveat is worded here, and only here."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto

from kembench.runs.model import Measurement, Run


class CaveatKind(Enum):
    NO_KNOWN_ANSWERS = auto()
    SAMPLED_PARTIES = auto()
    PLAIN_METHOD = auto()
    IMPORTED = auto()
    SEPARATE_SERVER = auto()


_WORDING = {
    CaveatKind.NO_KNOWN_ANSWERS: "no known answers: it was only checked against itself",
    CaveatKind.SAMPLED_PARTIES: "estimate: {detail} on {timed_parties} of {group_sizes} parties",
    CaveatKind.PLAIN_METHOD: "this KEM has no prepared keys, so it is the plain method",
    CaveatKind.IMPORTED: "measured by {detail}",
    CaveatKind.SEPARATE_SERVER: "to a separate server, not over loopback",
}


@dataclass(frozen=True)
class Caveat:
    kind: CaveatKind
    detail: str = ""
    """What was timed on a sample of the parties, or the tool that measured an imported figure."""
    timed_parties: int = 0
    group_sizes: frozenset[int] = frozenset()
    """One size, unless caveats were merged."""

    def __str__(self) -> str:
        sizes = sorted(self.group_sizes)
        span = f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 1 else "".join(map(str, sizes))
        return _WORDING[self.kind].format(
            detail=self.detail, timed_parties=self.timed_parties, group_sizes=span
        )


def caveats_of(run: Run, measurement: Measurement) -> list[Caveat]:
    record, parameters = run.variants[measurement.variant], measurement.parameters
    scaling = record.scaling
    caveats = []
    if not record.answered:
        caveats.append(Caveat(CaveatKind.NO_KNOWN_ANSWERS))
    if scaling and scaling.is_estimate(measurement.operation, parameters):
        caveats.append(
            Caveat(
                CaveatKind.SAMPLED_PARTIES,
                detail=scaling.estimated[measurement.operation],
                timed_parties=scaling.timed_parties(parameters),
                group_sizes=frozenset([scaling.parties(parameters)]),
            )
        )
    if scaling and scaling.uses_method(parameters) and not record.prepares:
        caveats.append(Caveat(CaveatKind.PLAIN_METHOD))
    if run.imported:
        caveats.append(Caveat(CaveatKind.IMPORTED, detail=run.imported))
    if run.server:
        caveats.append(Caveat(CaveatKind.SEPARATE_SERVER))
    return caveats


def merged(caveats: Iterable[Caveat]) -> list[Caveat]:
    """Those that differ only in the size of the group become one, to fit a legend or a verdict."""
    sizes: dict[Caveat, set[int]] = {}
    for caveat in caveats:
        sizes.setdefault(replace(caveat, group_sizes=frozenset()), set()).update(caveat.group_sizes)
    return [replace(caveat, group_sizes=frozenset(group)) for caveat, group in sizes.items()]
