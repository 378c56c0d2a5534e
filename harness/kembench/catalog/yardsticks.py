"""Makes a variant `liboqs/NAME` of each KEM that the release of liboqs in use offers."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from kembench.catalog.liboqs_release import OfferedKem
from kembench.catalog.model import Variant

Table = dict[str, Any]
Expand = Callable[[Table, Table], Iterable[Variant]]


def pinned_kems(section: Mapping[str, Any]) -> list[OfferedKem]:
    """From the catalog's own list, so that no source has to be fetched for it."""
    return [
        OfferedKem(algorithm, row["symbol"], row["family"], row["sizes"], row["first_vector"])
        for algorithm, row in section["pinned"].items()
    ]


def yardsticks(
    section: Mapping[str, Any], offered: Sequence[OfferedKem], expand: Expand
) -> Iterator[Variant]:
    """Also the pinned release's KEMs that are not `offered`, so that they can be skipped."""
    pinned = {kem.algorithm.lower(): kem for kem in pinned_kems(section)}
    present = {kem.algorithm.lower(): kem for kem in offered}
    for name, kem in (pinned | present).items():
        family = section["families"].get(kem.family, {})
        row = {"name": name, "algorithm": kem.algorithm, "symbol": kem.symbol, **kem.sizes}
        row["FAMILY"] = kem.family.upper()
        [variant] = expand(section["rule"] | family.get("rule", {}), row)
        answers = {"release": kem.algorithm} if kem.first_vector else {}
        variant = replace(variant, answers=answers, answered=bool(answers))
        if name not in present:
            yield replace(variant, targets=(), offered=False)
        elif kem == pinned.get(name):
            # A name may stand for another scheme in another release. This one is the same.
            if model := section["pinned"][kem.algorithm].get("model"):
                answers = answers | {"model": model}
            yield replace(variant, answers=answers, security=family["security"])
        else:
            yield variant
