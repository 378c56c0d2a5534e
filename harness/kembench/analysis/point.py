"""One selected figure, with its ratio and all that is shown beside it."""

from dataclasses import dataclass

from kembench.analysis.numbers import Number
from kembench.analysis.quantity import Quantity
from kembench.stats.caveats import Caveat


@dataclass(frozen=True)
class Point:
    """A selected figure. Where `value` or a wanted `ratio` is None, `gap` says why."""

    run: str
    target: str
    quantity: Quantity
    security: str | None
    unit: str | None
    value: Number | None
    baseline: Quantity | None = None
    ratio: Number | None = None
    gap: str | None = None
    mean: Number | None = None
    samples: int | None = None
    """Of a sum, those of the operation that has the fewest."""
    caveats: tuple[Caveat, ...] = ()
    """How the figure or its baseline was taken. They go wherever the figure goes."""
    cpu: str | None = None
    """Where it was timed, if the shards of its target had different CPUs."""
    sizes: tuple[tuple[str, int], ...] = ()
    emulated: bool = False
    """Whether `value` is a cost that was counted in an emulator."""

    @property
    def caveat_text(self) -> str:
        return "; ".join(filter(None, (*map(str, self.caveats), self.cpu)))
