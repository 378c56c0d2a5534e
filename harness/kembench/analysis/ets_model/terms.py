"""The encrypt-then-sign paper's cost of a decapsulation, as a sum of components."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

UNMASKED = 1


class Term(NamedTuple):
    """A component, and the shares that it is masked with."""

    component: str
    shares: int = UNMASKED


@dataclass(frozen=True)
class Design:
    """Encrypt-then-sign with `signature`, or FO without one."""

    signature: str | None
    shares: int = UNMASKED
    verifications: int = 1
    spa: bool = False


def terms(design: Design) -> list[Term]:
    """f x Verify + Dec(d) + G + H + H'. FO masks G, and re-encrypts in place of verifying."""
    shares = design.shares
    few = max(shares - 2, UNMASKED) if design.spa else UNMASKED
    # The paper has no figure for a masked H'. Like G, it is one Keccak permutation.
    derive = [Term("h"), Term("g", few) if few > UNMASKED else Term("kdf")]
    if design.signature is None:
        return [Term(name, shares) for name in ("decrypt", "g", "encrypt", "compare")] + derive
    verify = [Term("verify")] * design.verifications
    return [*verify, Term("decrypt", shares), Term("g", few), *derive]


def published_cost(design: Design, cost: Callable[[Term], float]) -> float:
    """The paper takes FO from its total, the component `decaps`, which is not quite the sum."""
    total = sum(map(cost, terms(design)))
    if design.signature is None:
        summed = sum(map(cost, terms(Design(None, design.shares))))
        total += cost(Term("decaps", design.shares)) - summed
    return total
