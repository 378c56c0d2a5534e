"""Warnings that verdicts, tables and figures share."""

from kembench.base.units import MODELLED_CYCLES

UNIT_NOTE = (
    "Ours are emulated instructions, the paper's are timed; an instruction can take several cycles."
)
MODELLED_NOTE = (
    "Ours are modelled cycles with no wait states, the paper's are measured on hardware."
)
CPU_NOTE = "This target was timed on different CPUs: compare costs only within one."


def unit_note(emulated_unit: str) -> str:
    """For a published cost that goes with one of ours from an emulator."""
    return MODELLED_NOTE if emulated_unit == MODELLED_CYCLES else UNIT_NOTE
