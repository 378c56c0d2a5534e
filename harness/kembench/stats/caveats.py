"""What a reader must know of how a figure was taken. Each caveat is worded here, and only here."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto

from kembench.runs.model import Measurement, Remembering, Run


class CaveatKind(Enum):
    NO_KNOWN_ANSWERS = auto()
    SAMPLED_PARTIES = auto()
    PLAIN_METHOD = auto()
    IMPORTED = auto()
    SEPARATE_SERVER = auto()
    RETRIES = auto()
    REMEMBERS = auto()


_WORDING = {
    CaveatKind.NO_KNOWN_ANSWERS: "no known answers: it was only checked against itself",
    CaveatKind.SAMPLED_PARTIES: "estimate: {detail} on {timed_parties} of {group_sizes} parties",
    CaveatKind.PLAIN_METHOD: "this KEM has no prepared keys, so it is the plain method",
    CaveatKind.IMPORTED: "measured by {detail}",
    CaveatKind.SEPARATE_SERVER: "to a separate server, not over loopback",
    CaveatKind.RETRIES: "a mean, as the operation retries",
    CaveatKind.REMEMBERS: (
        "the cost depends on repeated input: the KEM took {detail} times as long on a new one"
    ),
}


@dataclass(frozen=True)
class Caveat:
    kind: CaveatKind
    detail: str = ""
    """What was timed on a sample of the parties, the tool that measured a figure, or a factor."""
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
    if measurement.operation in record.retrying:
        caveats.append(Caveat(CaveatKind.RETRIES))
    subject = (measurement.variant, measurement.target, measurement.operation)
    caveats += [
        remembering_caveat(one)
        for one in run.remembering
        if (one.variant, one.target, one.operation) == subject
    ]
    if run.imported:
        caveats.append(Caveat(CaveatKind.IMPORTED, detail=run.imported))
    if run.server:
        caveats.append(Caveat(CaveatKind.SEPARATE_SERVER))
    return caveats


def remembering_caveat(found: Remembering) -> Caveat:
    return Caveat(CaveatKind.REMEMBERS, detail=f"{found.factor:.1f}")


def merged(caveats: Iterable[Caveat]) -> list[Caveat]:
    """Those that differ only in the size of the group become one, to fit a legend or a verdict."""
    sizes: dict[Caveat, set[int]] = {}
    for caveat in caveats:
        sizes.setdefault(replace(caveat, group_sizes=frozenset()), set()).update(caveat.group_sizes)
    return [replace(caveat, group_sizes=frozenset(group)) for caveat, group in sizes.items()]
