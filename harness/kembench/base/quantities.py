"""Values that are written the same way on the command line, in a config and in a report."""

import re

MODELLED = "modelled"
COUNTERS = ("auto", "perf", "tsc", "cntvct", "monotonic", "instructions", MODELLED)
MAX_BUDGET = 86_400
MAX_SHARDS = 1000
MAX_SEED = 2**63 - 1


def parse_percentage(text: object) -> float:
    """ "0.5%" as a fraction. The sign is required: a bare 0.5 could mean either."""
    found = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*%\s*", text) if isinstance(text, str) else None
    if not found or not 0 < float(found[1]) < 100:
        raise ValueError('expected a percentage above 0 and below 100, such as "0.5%"')
    return float(found[1]) / 100


def describe_duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.3g} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 5400 else f"{seconds / 3600:,.0f} hours"


def counted(number: int, noun: str) -> str:
    """`1 variant`, `2 variants`."""
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"
