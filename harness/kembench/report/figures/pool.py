"""Spreads the drawing of a report's figures over the machine's cores."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from itertools import repeat

from kembench.analysis.charts import Chart
from kembench.base.machine import usable_cores
from kembench.errors import MachineError
from kembench.report.styles import Style

CHARTS_PER_PROCESS = 3
"""A process takes about as long to import the plotting libraries as to draw this many."""
MAX_PROCESSES = 8
MAX_SAMPLES_BESIDE_POOL = 5_000_000
"""More samples take so much memory, and so much longer than the figures, that no pool pays."""

Drawn = tuple[dict[str, bytes], bool]
"""What `draw` gives for a chart."""


@contextmanager
def drawing(charts: Sequence[Chart], style: Style, samples: int = 0) -> Iterator[Iterator[Drawn]]:
    """Starts to draw, so that the caller can do other work before it takes the figures.

    They are the same bytes, however many processes draw them. The caller holds `samples`.
    """
    processes = min(usable_cores(), MAX_PROCESSES, len(charts) // CHARTS_PER_PROCESS)
    pool = _new_pool(processes) if samples <= MAX_SAMPLES_BESIDE_POOL else None
    if pool is None:
        yield map(_draw_here, charts, repeat(style))
        return
    try:
        yield pool.map(_draw_and_free, charts, repeat(style))
    except BrokenProcessPool as error:
        raise MachineError("a process that was drawing figures died") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _new_pool(processes: int) -> ProcessPoolExecutor | None:
    if processes < 2:
        return None
    try:
        return ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _follow_parent)
    except (OSError, NotImplementedError):  # Some sandboxes have no semaphores.
        return None


def _draw_here(chart: Chart, style: Style) -> Drawn:
    drawn = _draw(chart, style)
    gc.collect(1)  # The figure is among the young objects, and the caller's data is not.
    return drawn


def _draw_and_free(chart: Chart, style: Style) -> Drawn:
    """A figure's pixels hang on a cycle of references, and would pile up between collections."""
    drawn = _draw(chart, style)
    gc.collect()
    gc.freeze()  # What is left is libraries and caches, which need no second look.
    return drawn


def _draw(chart: Chart, style: Style) -> Drawn:
    # Imported here to keep start-up fast: the plotting libraries take seconds.
    from kembench.report.figures.files import draw

    return draw(chart, style)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
