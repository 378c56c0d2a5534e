"""Warnings that verdicts, tables and figures share."""

UNIT_NOTE = (
    "Ours are emulated instructions, the paper's are cycles; an instruction can take several."
)
CPU_NOTE = "This target was timed on different CPUs: compare costs only within one."
