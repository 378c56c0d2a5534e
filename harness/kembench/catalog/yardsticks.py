"""Makes a variant `liboqs/NAME` of each KEM that the release of liboqs in use offers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kembench.catalog.liboqs_release import OfferedKem
from kembench.catalog.model import Variant
from kembench.catalog.rules import Expander
from kembench.catalog.schema import Answers, Yardsticks


def pinned_kems(section: Yardsticks) -> list[OfferedKem]:
    """From the catalog's own list, so that no source has to be fetched for it."""
    return [
        OfferedKem(algorithm, row.symbol, row.family, row.sizes, row.first_vector)
        for algorithm, row in section.pinned.items()
    ]


def yardsticks(
    section: Yardsticks, offered: Sequence[OfferedKem] | None, expander: Expander
) -> Iterator[Variant]:
    """`offered` is None for the pinned release. What only that has is kept, to be skipped."""
    pinned = {kem.algorithm.lower(): kem for kem in pinned_kems(section)}
    present = pinned if offered is None else {kem.algorithm.lower(): kem for kem in offered}
    for name, kem in (pinned | present).items():
        family = section.families.get(kem.family)
        row = {"name": name, "algorithm": kem.algorithm, "symbol": kem.symbol, **kem.sizes}
        row["FAMILY"] = kem.family.upper()
        rule = section.rule.changed_by(family.rule) if family else section.rule
        [variant] = expander.variants(rule, row)
        answers = Answers(release=kem.algorithm if kem.first_vector else "")
        variant = replace(variant, answers=answers, answered=bool(kem.first_vector))
        if name not in present:
            yield replace(variant, targets=(), offered=False)
        elif family and kem == pinned.get(name):
            # A name may stand for another scheme in another release. This one is the same.
            answers = answers.changed_by(Answers(model=section.pinned[kem.algorithm].model))
            yield replace(variant, answers=answers, security=family.security.value)
        else:
            yield variant
