"""What tables call variants, settings, baselines, operations and units."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache

from kembench.analysis.display_names import (
    build_name,
    capitalised,
    name_parts,
    operation_name,
    value_name,
    variant_name,
)
from kembench.analysis.point import Point
from kembench.analysis.quantity import Quantity
from kembench.analysis.selector import Declared
from kembench.base.documents import read_toml
from kembench.base.locations import data_root
from kembench.base.metrics import metric_named
from kembench.base.names import VariantName
from kembench.report.table import NOT_APPLICABLE, Column, Heading

USUAL_SECURITY = "ind-cca"
ROWS_PER_SECTION = 2.5
"""With fewer on average, headings between the rows would take more room than they save."""


class _Words(Declared):
    operations: dict[str, str]
    metrics: dict[str, str]
    security: dict[str, str]
    units: dict[str, str]


@cache
def _words() -> _Words:
    return read_toml(data_root() / "configs" / "views" / "table-words.toml", _Words)


def operation_heading(operation: str) -> str:
    """`Encaps + Decaps`."""
    return " + ".join(
        _words().operations.get(term) or capitalised(operation_name(term))
        for term in operation.split("+")
    )


def metric_heading(metric: str) -> str:
    return _words().metrics.get(metric) or metric_named(metric).title


def unit_name(unit: str) -> str:
    return _words().units.get(unit, unit)


def setting_words(quantity: Quantity, left_out: Collection[str] = ()) -> str:
    """`3 shares, no SPA protection, clang build`."""
    sample = quantity.scaling.sample if quantity.scaling else None
    words = [
        f"{value:,} timed" if name == sample else value_name(name, value)
        for name, value in quantity.parameters
        if name not in left_out
    ]
    return ", ".join(filter(None, [*words, build_name(quantity.build)]))


@cache
def full_name(variant: str, label: str | None = None) -> str:
    """`ML-KEM-768 with EtM (Poly1305), AKE`. A label names all but the protocol."""
    return ", ".join(filter(None, (_kem_name(variant, label), name_parts(variant).protocol)))


def _kem_name(variant: str, label: str | None) -> str:
    if label:
        return label
    kem = str(VariantName.parse(variant).without_protocol)
    if (name := variant_name(kem)) != kem:
        return capitalised(name)
    parts = name_parts(kem)
    return " with ".join(filter(None, (parts.scheme, parts.construction)))


class RowNames:
    """The names of one table's variants. No two of them are alike."""

    @classmethod
    def of(cls, points: Sequence[Point]) -> "RowNames":
        labels: dict[str, str | None] = {}
        for point in points:
            labels[point.quantity.variant] = labels.get(point.quantity.variant) or point.label
        return cls(labels)

    def __init__(self, labels: Mapping[str, str | None]) -> None:
        self._labels = labels
        bearers = defaultdict(list)
        for variant, label in self._labels.items():
            bearers[full_name(variant, label)].append(variant)
        self._alike = {one for some in bearers.values() if len(some) > 1 for one in some}
        parts = [name_parts(variant) for variant in self._labels]
        protocols = {one.protocol for one in parts}
        schemes = {(one.scheme, one.protocol) for one in parts}
        self._by_protocol = len(protocols) == 1 or len(parts) >= ROWS_PER_SECTION * len(protocols)
        self._by_scheme = (
            len(parts) >= ROWS_PER_SECTION * len(schemes)
            and all(one.transform for one in parts)
            and not self._alike
            and not any(self._labels.values())
        )

    def full(self, variant: str) -> str:
        name = full_name(variant, self._labels.get(variant))
        if variant not in self._alike:
            return name
        plain = full_name(variant)
        others = {full_name(one) for one in self._alike - {variant}}
        return f"{name} ({variant if plain in others or plain == name else plain})"

    def column(self, variants: Sequence[str]) -> Column:
        sections, short = zip(*map(self._in_print, variants), strict=True)
        return Column(
            Heading.VARIANT,
            tuple(map(self.full, variants)),
            abbreviated=short,
            plain=tuple(variants),
            sections=sections,
        )

    def column_of(self, points: Sequence[Point]) -> Column:
        """Where selectors give one variant several labels, each row keeps its own."""
        column = self.column([one.quantity.variant for one in points])
        own = [
            full_name(one.quantity.variant, one.label)
            if one.label and one.label != self._labels[one.quantity.variant]
            else ""
            for one in points
        ]

        def relabelled(names: Sequence[str]) -> tuple[str, ...]:
            return tuple(label or name for label, name in zip(own, names, strict=True))

        short = relabelled(column.abbreviated or column.texts)
        return replace(column, cells=relabelled(column.texts), abbreviated=short)

    def _in_print(self, variant: str) -> tuple[str, str]:
        """The heading of its section, and its name below that."""
        parts = name_parts(variant)
        if self._by_scheme:
            section = ", ".join(filter(None, (parts.scheme, parts.protocol)))
            return section, capitalised(parts.construction)
        if self._by_protocol and variant not in self._alike:
            return capitalised(parts.protocol), _kem_name(variant, self._labels[variant])
        return "", self.full(variant)

    def baseline(self, point: Point) -> str:
        """With the operation and the setting only if they are not the point's own."""
        own, other = point.quantity, point.baseline
        if other is None:
            return ""
        same = [name for name, value in other.parameters if (name, value) in own.parameters]
        if other.scaling:  # A caveat tells of the sample.
            same.append(other.scaling.sample)
        setting = setting_words(other.in_any_build if other.build == own.build else other, same)
        name = "" if other.variant == own.variant else self.full(other.variant)
        if other.operation != own.operation:
            operation = operation_name(other.operation)
            name = f"{operation} of {name}" if name else f"its own {operation}"
        if not name:
            return f"its own {setting}"
        return f"{name} ({setting})" if setting else name

    def baseline_notes(self, points: Sequence[Point]) -> dict[str, str]:
        """A footnote for each text of `baseline`. Those of like schemes share one."""
        kinds: dict[Quantity, dict[str, Point]] = defaultdict(dict)
        for point in points:
            if point.baseline:
                kinds[_kind_of_baseline(point.quantity, point.baseline)].setdefault(
                    self.baseline(point), point
                )
        notes: dict[str, str] = {}
        for named in kinds.values():
            (first, point), *others = named.items()
            note = f"baseline: {first}"
            if others and (relation := self._over_the_same(point)):
                note = f"baseline: {relation}"
            elif others:
                note += f" for {self.full(point.quantity.variant)}, and likewise for the others"
            notes |= dict.fromkeys(named, note)
        return notes

    def _over_the_same(self, point: Point) -> str:
        """`FO over the same scheme`, if no more than that sets the baseline apart."""
        if point.baseline is None or self.baseline(point) != self.full(point.baseline.variant):
            return ""
        own, other = name_parts(point.quantity.variant), name_parts(point.baseline.variant)
        if own._replace(protocol=other.protocol) == other:
            return other.protocol and f"{other.protocol} over the same KEM"
        if (own.scheme, own.protocol) == (other.scheme, other.protocol):
            return other.construction and f"{other.construction} over the same scheme"
        return ""


def _kind_of_baseline(own: Quantity, other: Quantity) -> Quantity:
    """What sets the baseline apart from the figure that it divides."""
    name = VariantName.parse(other.variant)
    if (
        name.primitive == VariantName.parse(own.variant).primitive
        and name_parts(str(name)).transform
    ):
        name = name.of_any_primitive
    return replace(
        other,
        variant="" if other.variant == own.variant else str(name),
        operation="" if other.operation == own.operation else other.operation,
        parameters=tuple(one for one in other.unsampled.parameters if one not in own.parameters),
        metric="",
        build=None if other.build == own.build else other.build,
    )


def security_column(points: Sequence[Point]) -> Column:
    """Print marks only the exceptions, unless some row has no label at all."""
    labels = [one.security for one in points]
    words = {label: _words().security.get(label, label) for label in labels if label}
    footnotes: list[tuple[str, ...]] = [(words[label],) if label else () for label in labels]
    if all(labels) and USUAL_SECURITY in words and len(words) > 1:
        rule = f"{words[USUAL_SECURITY]} unless marked otherwise"
        footnotes = [
            (rule,) if label == USUAL_SECURITY else (rule, *own)
            for label, own in zip(labels, footnotes, strict=True)
        ]
    cells = tuple(label or NOT_APPLICABLE for label in labels)
    return Column(Heading.SECURITY, cells, footnotes=tuple(footnotes))
