"""Turns what a user typed into variants."""

import difflib
from collections.abc import Sequence

from kembench.base.names import VariantName
from kembench.base.patterns import MAX_PATTERN_LENGTH, MAX_PATTERNS, Pattern
from kembench.catalog.load import Catalog
from kembench.catalog.model import Variant
from kembench.errors import InputError


def select(catalog: Catalog, patterns: Sequence[str]) -> list[Variant]:
    """The variants that any pattern matches, in the patterns' order. No pattern means all."""
    if not patterns:
        return [variant for variant in catalog.variants.values() if not variant.on_request]
    if len(patterns) > max(MAX_PATTERNS, len(catalog.variants)):
        raise InputError(f"{len(patterns):,} patterns are more than the limit of {MAX_PATTERNS:,}")
    chosen: dict[str, Variant] = {}
    for pattern in dict.fromkeys(patterns):
        found = _match(catalog, pattern)
        if not found:
            raise InputError(f"no variant matches {pattern!r:.80}{_suggestion(catalog, pattern)}")
        chosen.update((variant.name, variant) for variant in found)
    return list(chosen.values())


def own_variants(catalog: Catalog) -> list[str]:
    """What a command takes when it has no pattern: the user's own code, without protocols.

    Their MAC or signature goes into many constructions, of which those over ML-KEM stand for all.
    """
    own = [one for one in catalog.variants.values() if catalog.is_users(one) and not one.needs]
    return [one.name for one in own if not _is_over_other_primitive(catalog, one)]


def _is_over_other_primitive(catalog: Catalog, variant: Variant) -> bool:
    name = VariantName.parse(variant.name)
    is_construction = any(catalog.is_users(catalog.variants[one]) for one in variant.vouched_by)
    is_primitive = name.is_outside_kem or variant.is_own or not variant.kind.labelled
    return is_construction and not is_primitive and not name.primitive.startswith("ml-kem-")


def select_default(catalog: Catalog) -> list[Variant]:
    """For checks. A protocol is one piece, so a few cheap KEMs under it stand for all."""
    variants = select(catalog, own_variants(catalog))
    return [one for one in variants if one.answers.model or not one.needs]


def select_one(catalog: Catalog, pattern: str) -> Variant:
    found = select(catalog, [pattern])
    if len(found) > 1:
        raise InputError(
            f"{pattern!r} matches {len(found)} variants; name one, like {found[0].name}"
        )
    return found[0]


def _match(catalog: Catalog, text: str) -> list[Variant]:
    pattern = Pattern.parse(text)
    found = [
        variant
        for name, variant in catalog.variants.items()
        if pattern.matches(name) and (not variant.on_request or pattern.spells_out_primitive(name))
    ]
    return [variant for variant in found if variant.offered] or found


def _suggestion(catalog: Catalog, pattern: str) -> str:
    if VariantName.parse(pattern).is_outside_kem and not catalog.additions.implementations:
        return "; add your code with --impl or --config"
    if _match(catalog, longer := f"{pattern[: MAX_PATTERN_LENGTH - 2]}/*"):
        return f"; did you mean '{longer}'? (* does not cross /)"
    near = difflib.get_close_matches(pattern.lower(), catalog.variants, n=3, cutoff=0.4)
    return f"; did you mean {', '.join(near)}?" if near else "; `kembench list` shows all names"
