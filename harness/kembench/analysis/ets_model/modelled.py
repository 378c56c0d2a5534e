"""Feeds the cost model with a paper's components, and with those of a run."""

from dataclasses import replace
from typing import NamedTuple

from kembench.analysis.ets_model.terms import UNMASKED, Design, Term, published_cost, terms
from kembench.analysis.numbers import Number
from kembench.analysis.papers import Paper, Published
from kembench.analysis.selector import COST, Subject
from kembench.analysis.source import Point, Source
from kembench.errors import InputError

BASES = ("Published model", "Model on our components", "Our measured whole")


class Modelled(NamedTuple):
    """One decapsulation on each of `BASES`. No ratio mixes two of them."""

    published: Point
    components: Point
    whole: Point

    def labelled(self) -> list[Point]:
        """With the basis in the operation, which gives each a panel and marks it in the CSV."""
        return [
            replace(one, subject=replace(one.subject, operation=f"decaps: {basis.lower()}"))
            for basis, one in zip(BASES, self, strict=True)
        ]


def modelled(paper: Paper, source: Source, whole: Point) -> Modelled:
    blank = replace(whole, unit=None, value=None, ratio=None, gap=None, mean=None, samples=None)
    return Modelled(_published(paper, blank), _from_components(source, blank), whole)


def _published(paper: Paper, blank: Point) -> Point:
    cost, unit = _printed_cost(paper, blank.subject)
    ratio = None
    if blank.baseline:
        ratio = Number(cost / _printed_cost(paper, blank.baseline)[0], exact=True)
    return replace(blank, target="paper", unit=unit, value=Number(cost, exact=True), ratio=ratio)


def _printed_cost(paper: Paper, whole: Subject) -> tuple[float, str]:
    design = _design(whole)
    blocks: list[Published] = []

    def cost(term: Term) -> float:
        subject = _component(whole, term)
        if term.component == "verify":
            subject = Subject(f"sig/{design.signature}", "verify", (), COST)
        if (block := paper.block_of(subject)) is None:
            raise InputError(f"the cost model of {paper.name} needs a published {subject}")
        blocks.append(block)
        return block.values[subject.variant]

    total = published_cost(design, cost)
    if len({block.unit for block in blocks}) > 1:
        raise InputError(f"the cost model of {paper.name} needs its components in one unit")
    return total, blocks[0].unit


def _from_components(source: Source, blank: Point) -> Point:
    above = _components(blank.subject)
    value = source.paired(above)
    if value is None:
        return blank
    ratio = source.paired(above, _components(blank.baseline)) if blank.baseline else None
    return replace(blank, unit=source.value(above[0])[1], value=value, ratio=ratio)


def _design(whole: Subject) -> Design:
    construction = whole.variant.partition("/")[2].removesuffix("-masked")
    parameters = dict(whole.parameters)
    return Design(
        None if construction == "fo" else construction.removeprefix("ets-"),
        parameters.get("shares", UNMASKED),
        parameters.get("verifications", 1),
        bool(parameters.get("spa")),
    )


def _components(whole: Subject) -> list[Subject]:
    return [_component(whole, term) for term in terms(_design(whole))]


def _component(whole: Subject, term: Term) -> Subject:
    """Where a run times it."""
    operation = "decaps" if term.component == "decaps" else f"part-{term.component}"
    if term.component == "verify":
        signed = whole.variant.removesuffix("-masked")
        return Subject.of(signed, operation, {"verifications": 1}, COST)
    fo = f"{whole.variant.partition('/')[0]}/fo"
    if term.shares == UNMASKED:
        return Subject.of(fo, operation, {}, COST)
    return Subject.of(f"{fo}-masked", operation, {"shares": term.shares, "spa": 0}, COST)
