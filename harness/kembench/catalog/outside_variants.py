"""Makes the variants that stand on a user's implementation."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from kembench.base.names import VariantName
from kembench.catalog.additions import Implementation, Waiver
from kembench.catalog.model import Variant
from kembench.catalog.outside import Interface, OutsideCode
from kembench.catalog.rules import Expander
from kembench.catalog.schema import Answers, CatalogFile, Row, Rule, Security

WARNINGS = (Security.SINGLE_USE_KEY, Security.OUTSIDER_ONLY, Security.INSECURE)
"""These labels stay on a construction whatever goes into it. Any other becomes `unassessed`."""
SIGNATURE_INPUTS = 4


def outside_variants(
    code: OutsideCode, expander: Expander, known: Mapping[str, Variant]
) -> Iterator[Variant]:
    """The implementation by itself comes first, and then the constructions that it goes into."""
    own = code.implementation
    variants = [_as_users(variant, own) for variant in _expanded(code, expander)]
    if code.interface is Interface.PKE:
        yield from (replace(one, public=(*one.public, *own.public)) for one in variants)
        return
    alone, *constructions = variants
    yield _alone(code, replace(alone, label=own.label), known)
    yield from (_construction(code, one, alone.name, known) for one in constructions)


def _as_users(variant: Variant, own: Implementation) -> Variant:
    may_accept = {"may_accept": "1"} if own.waived is Waiver.CHANGED_CIPHERTEXTS else {}
    return replace(
        variant,
        waived=own.waived,
        declared_retrying=own.retrying,
        answered=False,
        settings={**variant.settings, **may_accept},
    )


def _expanded(code: OutsideCode, expander: Expander) -> Iterator[Variant]:
    entries, sizes = expander.entries, code.sizes
    row: Row = {"name": code.name, "outside": code.key, **sizes}
    if code.interface is Interface.KEM:
        rules = [entries.outside["kem"]]
    elif code.interface is Interface.PKE:
        rules = [entries.outside["pke-fo"], entries.outside["pke-etm"]]
    elif code.interface is Interface.MAC:
        row = {"mac": code.name, "outside": code.key, "tag": sizes["tag"], "construction": "etm"}
        endings = ("/etm-{mac}", "/{construction}-{mac}")
        rules = _opened_up(entries, "mac", "mac", "mac/{mac}", endings)
    else:
        row = {"sig": code.name, "outside": code.key, "inputs": SIGNATURE_INPUTS}
        row |= {"sign_pk": sizes["pk"], "sign_sk": sizes["sk"], "signature": sizes["signature"]}
        rules = _opened_up(entries, "sig", "{scheme}", "sig/{sig}", ("/ets-{sig}",))
    for rule in rules:
        yield from expander.variants(rule, row)


def _opened_up(
    entries: CatalogFile, column: str, piece: str, alone: str, endings: tuple[str, ...]
) -> list[Rule]:
    """The catalog's rules for a MAC or a signature, with the user's in place of ours.

    Ours are the tables that have `column`. The rule named `alone` comes first.
    """
    ours = {name for name, rows in entries.tables.items() if any(column in row for row in rows)}
    chosen = [rule for rule in entries.rules if rule.name == alone]
    chosen += [one for one in entries.rules if one.name.endswith(endings) and piece in one.pieces]
    return [
        rule.model_copy(
            update={
                "over": [name for name in rule.over if name not in ours],
                "pieces": ["{outside}" if name == piece else name for name in rule.pieces],
                # The name is the user's text, which must not reach the worker.
                "settings": {key: one for key, one in rule.settings.items() if key != "mac"},
                "baseline": "" if rule.name == alone else rule.baseline,
                "answers": Answers(),
            }
        )
        for rule in chosen
    ]


def _alone(code: OutsideCode, variant: Variant, known: Mapping[str, Variant]) -> Variant:
    own = code.implementation
    if model := known.get(own.same_as or ""):
        variant = replace(
            _held_to(variant, model),
            baseline=model.name,
            public=model.public,
            slow_keygen=model.slow_keygen and model.is_kem,
            rejection_secret=model.rejection_secret,
            rejection_ignores=model.rejection_ignores,
        )
    if code.interface is not Interface.KEM:
        return variant
    digest = "" if own.waived is Waiver.PQCLEAN_DIGEST else code.digest
    return replace(
        variant,
        public=own.public or variant.public,
        always_valid=own.always_valid or (0, 0),
        answers=Answers(rsp=str(own.rsp or ""), digest=digest),
        answered=variant.answered or bool(own.rsp or digest),
    )


def _construction(
    code: OutsideCode, variant: Variant, alone: str, known: Mapping[str, Variant]
) -> Variant:
    label = variant.security if variant.security in WARNINGS else Security.UNASSESSED.value
    variant = replace(variant, security=label, vouched_by=(alone,))
    if same_as := code.implementation.same_as:
        name = VariantName.parse(variant.name)
        construction = VariantName.parse(same_as).as_construction.construction
        if model := known.get(str(replace(name, construction=construction))):
            return _held_to(variant, model)
    return variant


def _held_to(variant: Variant, model: Variant) -> Variant:
    return replace(
        variant,
        same_as=model.name,
        answered=True,
        vouched_by=(*variant.vouched_by, model.name),
        targets=tuple(target for target in variant.targets if target in model.targets),
    )
