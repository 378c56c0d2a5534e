"""One selected figure, with its ratio and all that is shown beside it."""

from dataclasses import dataclass, replace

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
    """How the figure and its ratio were taken. They go wherever those go."""
    cpu: str | None = None
    """Where it was timed, if the shards of its target had different CPUs."""
    sizes: tuple[tuple[str, int], ...] = ()
    emulated_unit: str | None = None
    """What an emulator counted for it, if one did."""
    drifted: bool = False
    """Whether the machine's drift made the interval of `value` plainly wider."""
    wanted_precision: float | None = None
    """What the plan asked of a cost. Of a ratio it asks no more than of either side."""
    label: str | None = None
    """What the user calls its variant."""

    def labelled(self, name: str) -> str:
        """`name`, which is all or part of its variant's, after the user's label."""
        return f"{self.label} ({name})" if self.label else name

    def without_ratio(self) -> "Point":
        own = tuple(one for one in self.caveats if not one.of_ratio)
        return replace(self, ratio=None, caveats=own)

    @property
    def caveat_text(self) -> str:
        return "; ".join(filter(None, (*map(str, self.caveats), self.cpu)))
