"""Progress bars and notices, on standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager


def notice(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress_bar(title: str, total: int, *, quiet: bool = False) -> Iterator[Callable[[], None]]:
    """Yields the function that counts one step.

    The bar is drawn only then, never from a thread that would compete with a measurement.
    """
    if quiet or not sys.stderr.isatty():
        if not quiet:
            notice(f"{title} ...")
        yield lambda: None
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(title, total=total)
        bar.refresh()
        yield lambda: bar.update(task, advance=1, refresh=True)
        bar.update(task, total=bar.tasks[0].completed, refresh=True)


def notice_skips(skipped: Iterable[tuple[str, str]]) -> None:
    """From names with reasons: one line for each reason."""
    names: dict[str, list[str]] = {}
    for name, reason in skipped:
        names.setdefault(reason, []).append(name)
    for reason, (first, *others) in names.items():
        notice(f"skipped {first}{f' and {len(others)} more' if others else ''}: {reason}")
