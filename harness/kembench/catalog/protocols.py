"""Makes the variants that run a protocol over a KEM."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kembench.catalog.fit import Misfits
from kembench.catalog.model import Variant
from kembench.catalog.rules import Expander
from kembench.catalog.schema import Answers, Protocol, Security

PREPARING_PIECE = "prepared"
PREPARING_OPERATION = "prepare"
STORED_TRANSCRIPTS = Answers(model="protocols")
NO_ANSWERS = Answers()


def protocols_over(kem: Variant, expander: Expander, misfits: Misfits) -> Iterator[Variant]:
    answered = expander.entries.answered["kems"]
    for name, protocol in expander.entries.protocols.items():
        if not re.fullmatch(protocol.only, kem.name):
            continue
        prepares = bool(re.fullmatch(protocol.prepares, kem.name))
        reuses_key = protocol.long_term and kem.security == Security.SINGLE_USE_KEY
        needs = [kem.name]
        if kem.name not in answered:
            needs.append(f"{_witness(kem, protocol, answered, misfits)}/{name}")
        yield replace(
            kem,
            name=f"{kem.name}/{name}",
            kind=expander.kinds[protocol.kind],
            pieces=(*kem.pieces[:-1], *([PREPARING_PIECE] if prepares else []), *protocol.pieces),
            settings={**kem.settings, "protocol": name},
            parameters=(
                *kem.parameters,
                *(expander.parameters[one] for one in protocol.parameters),
            ),
            security=Security.INSECURE.value if reuses_key else kem.security,
            baseline=kem.baseline and f"{kem.baseline}/{name}",
            answers=STORED_TRANSCRIPTS if kem.name in answered else NO_ANSWERS,
            needs=tuple(needs),
            same_as=None,
            vouched_by=(),
            label=None,
            components=(),
            steps={},
            method_operations=(PREPARING_OPERATION,) if prepares else (),
            targets=expander.pieces.targets_with((*kem.pieces, *protocol.pieces)),
            work=tuple(protocol.work),
        )


def _witness(kem: Variant, protocol: Protocol, answered: Sequence[str], misfits: Misfits) -> str:
    """The KEM whose stored transcripts vouch for the protocol: the first that can be built."""
    expressions = [protocol.only]
    if re.fullmatch(protocol.prepares, kem.name):
        expressions.append(protocol.prepares)
    for name in answered:
        fits = not any(misfits.reason(name, target) for target in kem.targets)
        if fits and all(re.fullmatch(expression, name) for expression in expressions):
            return name
    return answered[0]
