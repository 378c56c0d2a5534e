"""The table model behind every format, and the table of an exhibit."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from kembench.analysis.ets_model.modelled import BASES
from kembench.analysis.exhibits import Exhibit
from kembench.analysis.numbers import Number
from kembench.analysis.selector import COST, SIZE, TIMED
from kembench.analysis.source import CPU_NOTE, UNIT_NOTE, Point
from kembench.analysis.views import TableView

INTERVAL_NOTE = "Brackets hold 95% intervals."

Cell = str | Number | None


@dataclass(frozen=True)
class Column:
    """None is a gap in a column of measurements; an empty string is a cell that does not apply."""

    heading: str
    cells: tuple[Cell, ...]

    @property
    def numeric(self) -> bool:
        return any(not isinstance(cell, str) for cell in self.cells)

    @property
    def texts(self) -> list[str]:
        return ["not measured" if cell is None else str(cell) for cell in self.cells]


@dataclass(frozen=True)
class Table:
    """`name` is the stem of its files."""

    name: str
    title: str
    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()
    view: str | None = None

    @classmethod
    def of(cls, name: str, title: str, rows: Sequence[Mapping[str, Cell]], *notes: str) -> "Table":
        """A column that applies to no row is left out."""
        columns = (Column(heading, tuple(row[heading] for row in rows)) for heading in rows[0])
        return cls(name, title, _in_use(columns), notes)

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.texts for column in self.columns), strict=True))


def _in_use(columns: Iterable[Column]) -> tuple[Column, ...]:
    return tuple(column for column in columns if any(column.texts))


def exhibit_table(exhibit: Exhibit[TableView]) -> Table:
    """One row per point. A column that applies to no row is left out."""
    if exhibit.models:
        return _model_table(exhibit)
    compared = exhibit.view.compare.capitalize()

    def published(point: Point, part: int) -> Cell:
        return (exhibit.published(point.subject) or ("", ""))[part]

    def averaged(point: Point) -> bool:
        return exhibit.view.mean and point.subject.metric in TIMED

    metrics = {point.subject.metric for point in exhibit.points}
    # The unit alone tells a cost from a size.
    name_metrics = len(metrics) > 1 and metrics != {COST, SIZE}

    readers: dict[str, Callable[[Point], Cell]] = {
        "Variant": lambda point: point.subject.variant,
        "Operation": lambda point: point.subject.operation,
        "Metric": lambda point: point.subject.metric if name_metrics else "",
        "Parameters": lambda point: point.subject.setting,
        "Target": lambda point: "" if exhibit.target else point.target,
        "Run": lambda point: point.run,
        "Security": lambda point: point.security or "n/a",
        "Measured": lambda point: point.value,
        "Mean": lambda point: point.mean if averaged(point) else "",
        "Unit": lambda point: point.unit or "n/a",
        "Samples": lambda point: (
            _count(point.samples) if averaged(point) or _times_a_group(point) else ""
        ),
        "Baseline": _baseline_name,
        compared: lambda point: exhibit.comparison(point) if point.baseline else "",
        "Paper": lambda point: published(point, 0),
        "Paper's unit": lambda point: published(point, 1),
        f"Paper's {compared.lower()}": lambda point: exhibit.published_comparison(point) or "",
        "Caveat": lambda point: point.caveat_text,
    }
    columns = [Column(name, tuple(map(read, exhibit.points))) for name, read in readers.items()]
    return Table(exhibit.name, exhibit.title, _in_use(columns), _notes(exhibit), exhibit.view.name)


def _model_table(exhibit: Exhibit[TableView]) -> Table:
    """Each basis has its own cost, unit and comparison."""
    columns = [
        Column("Variant", tuple(point.subject.variant for point in exhibit.points)),
        Column("Parameters", tuple(point.subject.setting for point in exhibit.points)),
        Column("Run", tuple(point.run for point in exhibit.points)),
        Column("Security", tuple(point.security or "n/a" for point in exhibit.points)),
        Column("Baseline", tuple(map(_baseline_name, exhibit.points))),
    ]
    for basis, points in zip(BASES, zip(*exhibit.models, strict=True), strict=True):
        compared = tuple(exhibit.comparison(point) if point.baseline else "" for point in points)
        columns += [
            Column(basis, tuple(point.value for point in points)),
            Column(f"{basis} unit", tuple(point.unit or "n/a" for point in points)),
            Column(f"{basis} {exhibit.view.compare}", compared),
        ]
    columns.append(Column("Caveat", tuple(point.caveat_text for point in exhibit.points)))
    return Table(exhibit.name, exhibit.title, _in_use(columns), _notes(exhibit), exhibit.view.name)


def _times_a_group(point: Point) -> bool:
    return point.subject.parties is not None and point.subject.metric in TIMED


def _count(samples: int | None) -> Number | None:
    return None if samples is None else Number(samples, exact=True)


def _baseline_name(point: Point) -> str:
    if point.baseline is None:
        return ""
    if point.baseline.operation != point.subject.operation:
        return str(point.baseline)
    if point.baseline.parameters == point.subject.parameters:
        return point.baseline.variant
    return f"{point.baseline.variant} {point.baseline.setting}".strip()


def _notes(exhibit: Exhibit[TableView]) -> tuple[str, ...]:
    notes = []
    if any(point.value and point.value.low is not None for point in exhibit.points):
        notes.append(INTERVAL_NOTE)
    if exhibit.view.mean:
        notes.append("Measured is our median-based estimate; Mean averages every sample.")
    if any(map(_times_a_group, exhibit.points)):
        notes.append("Samples counts the timed runs of the whole group.")
    if exhibit.paper and not exhibit.models:
        blocks = filter(None, (exhibit.paper.block_of(point.subject) for point in exhibit.points))
        if sources := ", ".join(dict.fromkeys(block.source for block in blocks)):
            notes.append(f"The paper's figures are from its {sources}, on its own machine.")
    if exhibit.mixes_units:
        notes.append(UNIT_NOTE)
    if any(point.cpu for point in exhibit.points):
        notes.append(CPU_NOTE)
    if exhibit.view.note:
        notes.append(exhibit.view.note)
    return tuple(notes)
