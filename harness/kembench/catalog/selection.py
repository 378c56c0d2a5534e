"""Turns what a user typed into variants."""

import difflib
import re
from collections.abc import Sequence

from kembench.catalog.load import Catalog
from kembench.catalog.model import Variant
from kembench.errors import InputError

MAX_PATTERN_LENGTH = 200


def select(catalog: Catalog, patterns: Sequence[str]) -> list[Variant]:
    """The variants that any pattern matches, in the patterns' order. No pattern means all."""
    if not patterns:
        return [variant for variant in catalog.variants.values() if not variant.on_request]
    chosen: dict[str, Variant] = {}
    for pattern in patterns:
        found = _match(catalog, pattern)
        if not found:
            raise InputError(f"no variant matches {pattern!r:.80}{_suggestion(catalog, pattern)}")
        chosen.update((variant.name, variant) for variant in found)
    return list(chosen.values())


def own_variants(catalog: Catalog) -> list[str]:
    """The KEMs made of the user's own code: what a command takes when it has no pattern."""
    variants = catalog.variants.values()
    return [one.name for one in variants if catalog.implementation_of(one) and not one.needs]


def select_default(catalog: Catalog) -> list[Variant]:
    """For checks. A protocol is one piece, so a few cheap KEMs under it stand for all."""
    return [one for one in select(catalog, own_variants(catalog)) if one.answers or not one.needs]


def select_one(catalog: Catalog, pattern: str) -> Variant:
    found = select(catalog, [pattern])
    if len(found) > 1:
        raise InputError(
            f"{pattern!r} matches {len(found)} variants; name one, like {found[0].name}"
        )
    return found[0]


def _match(catalog: Catalog, pattern: str) -> list[Variant]:
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise InputError(f"a pattern has at most {MAX_PATTERN_LENGTH} characters")
    first, *rest = pattern.strip().lower().split("/")
    found = []
    for variant in catalog.variants.values():
        own_first, *own_rest = variant.name.lower().split("/")
        if len(rest) != len(own_rest) or (variant.on_request and first != own_first):
            continue
        same_first = _wildcard(first, own_first) or _wildcard(_plain(first), _plain(own_first))
        if same_first and all(map(_wildcard, rest, own_rest)):
            found.append(variant)
    return [variant for variant in found if variant.offered] or found


def _plain(primitive: str) -> str:
    """The primitive without the marks by which liboqs's spellings differ from ours."""
    return re.sub(r"^classic[-_]|(?<=saber)[-_]kem$|[-_](?!\*|2019)", "", primitive)


def _wildcard(pattern: str, text: str) -> bool:
    """Matches each literal piece as early as it can, so no pattern is slow."""
    head, *others = pattern.split("*")
    if not others:
        return pattern == text
    *middle, tail = others
    position = len(head)
    for literal in middle:
        if (position := text.find(literal, position)) < 0:
            return False
        position += len(literal)
    return text.startswith(head) and text[position:].endswith(tail)


def _suggestion(catalog: Catalog, pattern: str) -> str:
    if _match(catalog, longer := f"{pattern[: MAX_PATTERN_LENGTH - 2]}/*"):
        return f"; did you mean '{longer}'? (* does not cross /)"
    near = difflib.get_close_matches(pattern.lower(), catalog.variants, n=3, cutoff=0.4)
    return f"; did you mean {', '.join(near)}?" if near else "; `kembench list` shows all names"
