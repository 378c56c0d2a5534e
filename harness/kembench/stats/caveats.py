"""What a reader must know of how a figure was taken. Each caveat is worded here, and only here."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from kembench.base.metrics import FOOTPRINT, metric_named
from kembench.runs.model import Fact, Remembering, Run, VariantCode
from kembench.runs.plan import Measurement


class CaveatKind(Enum):
    NO_KNOWN_ANSWERS = auto()
    SAMPLED_PARTIES = auto()
    PLAIN_METHOD = auto()
    IMPORTED = auto()
    SEPARATE_SERVER = auto()
    RETRIES = auto()
    REMEMBERS = auto()
    WAIVED = auto()
    SETTINGS = auto()
    OTHER_KECCAK = auto()
    OTHER_BUILD = auto()


_WORDING = {
    CaveatKind.NO_KNOWN_ANSWERS: "no known answers: it was only checked against itself",
    CaveatKind.SAMPLED_PARTIES: "estimate: {detail} on {sample}",
    CaveatKind.PLAIN_METHOD: "this KEM has no prepared keys, so it is the plain method",
    CaveatKind.IMPORTED: "measured by {detail}",
    CaveatKind.SEPARATE_SERVER: "to a separate server, not over loopback",
    CaveatKind.RETRIES: "a mean, as the operation retries",
    CaveatKind.REMEMBERS: (
        "the cost depends on repeated input: the KEM took {detail} times as long on a new one"
    ),
    CaveatKind.WAIVED: "the check {detail} was waived",
    CaveatKind.SETTINGS: "build settings: {detail}",
}
_WORDING_OF_RATIO = {
    CaveatKind.NO_KNOWN_ANSWERS: "the baseline was only checked against itself",
    CaveatKind.SAMPLED_PARTIES: "the baseline is an estimate: {detail} on {sample}",
    CaveatKind.PLAIN_METHOD: "the baseline's KEM has no prepared keys, so it is the plain method",
    CaveatKind.RETRIES: "a ratio of means, as the baseline retries",
    CaveatKind.REMEMBERS: (
        "the baseline's cost depends on repeated input: its KEM took {detail} times as long on a "
        "new one"
    ),
    CaveatKind.WAIVED: "the baseline's check {detail} was waived",
    CaveatKind.OTHER_KECCAK: "different Keccak code: {detail}",
    CaveatKind.OTHER_BUILD: "different builds: {detail}",
}
"""A caveat of the baseline that is not here has no bearing on a ratio."""


@dataclass(frozen=True)
class Caveat:
    kind: CaveatKind
    detail: str = ""
    """What was timed on a sample of the parties, the tool that measured a figure, or a factor."""
    timed_parties: int = 0
    group_sizes: frozenset[int] = frozenset()
    """One size, unless caveats were merged."""
    of_ratio: bool = False
    """It concerns the baseline, so it goes only where the ratio is shown."""

    def __str__(self) -> str:
        wording = (_WORDING_OF_RATIO if self.of_ratio else _WORDING)[self.kind]
        return wording.format(detail=self.detail, sample=self._sample())

    def _sample(self) -> str:
        smallest, largest = min(self.group_sizes, default=0), max(self.group_sizes, default=0)
        if smallest == largest:
            return f"{self.timed_parties} of {largest} parties"
        return f"{self.timed_parties} of the parties, in groups of {smallest} to {largest}"


def caveats_of(run: Run, subject: Measurement | Fact) -> list[Caveat]:
    """Those of the figure itself, whatever it is compared with."""
    if isinstance(subject, Fact):
        return _variant_caveats(run, subject)
    return _cost_caveats(run, subject)


def _cost_caveats(run: Run, measurement: Measurement) -> list[Caveat]:
    record, parameters = run.variants[measurement.variant], measurement.parameters
    scaling = record.scaling
    caveats = []
    if not record.answered:
        caveats.append(Caveat(CaveatKind.NO_KNOWN_ANSWERS))
    caveats += _variant_caveats(run, measurement)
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
    subject = (measurement.variant, measurement.target, measurement.operation, measurement.build)
    caveats += [
        remembering_caveat(one)
        for one in run.remembering
        if (one.variant, one.target, one.operation, one.build) == subject
    ]
    if run.imported:
        caveats.append(Caveat(CaveatKind.IMPORTED, detail=run.imported))
    if run.server:
        caveats.append(Caveat(CaveatKind.SEPARATE_SERVER))
    return caveats


def _variant_caveats(run: Run, subject: Measurement | Fact) -> list[Caveat]:
    """Those that go with every figure of a variant, be it timed or counted."""
    record = run.variants.get(subject.variant)
    caveats = []
    if record and record.waived:
        caveats.append(Caveat(CaveatKind.WAIVED, record.waived))
    if settings := _code(run, subject).settings:
        caveats.append(Caveat(CaveatKind.SETTINGS, settings))
    return caveats


def ratio_caveats(
    run: Run, above: Sequence[Measurement | Fact], below: Sequence[Measurement | Fact]
) -> list[Caveat]:
    """What the ratio of two sums needs, beside the caveats of `above` itself."""
    own = [caveat for one in above for caveat in caveats_of(run, one)]
    theirs = [caveat for one in below for caveat in caveats_of(run, one)]
    caveats = [one for one in theirs if one not in own and one.kind in _WORDING_OF_RATIO]
    first = above[0]
    if isinstance(first, Measurement) or metric_named(first.metric) in FOOTPRINT:
        caveats += _differences(run, first, below[0])
    return [replace(one, of_ratio=True) for one in caveats]


def _differences(
    run: Run, above: Measurement | Fact, below: Measurement | Fact
) -> Iterator[Caveat]:
    ours, theirs = _code(run, above), _code(run, below)
    if ours.keccak and theirs.keccak and ours.keccak != theirs.keccak:
        yield Caveat(CaveatKind.OTHER_KECCAK, _against(_owners(ours), _owners(theirs)))
    aspects = ((above.build, below.build), (_flags(ours), _flags(theirs)))
    differing = [(own, other) for own, other in aspects if own and other and own != other]
    if differing:
        own, other = (" with ".join(side) for side in zip(*differing, strict=True))
        if ours.settings:  # The row has just listed them.
            own = own.replace(_flags(ours), "these settings")
        yield Caveat(CaveatKind.OTHER_BUILD, _against(own, other))


def _code(run: Run, subject: Measurement | Fact) -> VariantCode:
    return run.code_of(subject.variant, subject.target, subject.build)


def _owners(code: VariantCode) -> str:
    return " and ".join(f"{owner}'s" for owner in code.keccak)


def _flags(code: VariantCode) -> str:
    if code.settings:
        return f"the settings ({code.settings})"
    return f"the flags of {code.flags_of}" if code.flags_of else "the usual flags"


def _against(own: str, other: str) -> str:
    return f"{own} here, {other} in the baseline"


def remembering_caveat(found: Remembering) -> Caveat:
    return Caveat(CaveatKind.REMEMBERS, detail=f"{found.factor:.1f}")


def merged(caveats: Iterable[Caveat]) -> list[Caveat]:
    """Those that differ only in the size of the group become one, to fit a legend or a verdict."""
    sizes: dict[Caveat, set[int]] = {}
    for caveat in caveats:
        sizes.setdefault(replace(caveat, group_sizes=frozenset()), set()).update(caveat.group_sizes)
    return [replace(caveat, group_sizes=frozenset(group)) for caveat, group in sizes.items()]
