"""The command line's entry point. It imports nothing slow before it can take a Ctrl-C."""

import io
import os
import sys

INTERRUPTED = 130


def main() -> None:
    interrupts: list[int] = []

    def interrupt(number: int, _frame: object) -> None:
        interrupts.append(number)
        raise KeyboardInterrupt

    try:
        import signal

        signal.signal(signal.SIGTERM, interrupt)
        if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
            signal.signal(signal.SIGINT, interrupt)
        sys.unraisablehook = _end_on_lost_interrupt
        if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding != "utf-8":
            sys.stdout.reconfigure(errors="backslashreplace")
        _collect_garbage_rarely()
        from kembench.cli.group import commands

        commands(prog_name="kembench")
    except (KeyboardInterrupt, Exception) as error:
        # An import that is interrupted may fail with an error of any other type.
        if not (interrupts or isinstance(error, KeyboardInterrupt)):
            raise
        print("\ninterrupted", file=sys.stderr)
        sys.exit(INTERRUPTED)


def _collect_garbage_rarely() -> None:
    """Modules and the catalog live to the end, so searching them for cycles is wasted time."""
    import atexit
    import gc

    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _end_on_lost_interrupt(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops what is raised in a finalizer, and every import runs some."""
    if issubclass(lost.exc_type, KeyboardInterrupt):
        print("\ninterrupted", file=sys.stderr, flush=True)
        os._exit(INTERRUPTED)
    sys.__unraisablehook__(lost)
