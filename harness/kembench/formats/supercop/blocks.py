"""Groups `data` lines by the process that printed them, as SUPERCOP's measure-anything.c does."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from kembench.errors import InputError
from kembench.formats.supercop.lines import LEADING_FIELDS, DataLine, kem_lines
from kembench.runs.samples import MAX_IMPORTED_SAMPLES
from kembench.runs.supercop_names import OPERATIONS, SIZES
from kembench.stats.estimators import stabilized_median

HEADERS = ("implementation", "cpuid", "cpucycles_persecond", "cpucycles_implementation", "compiler")

_NUMBER = r"\d{1,18}"
_SERIES = re.compile(r"(keypair|enc|dec)_(cycles|randombytes|randomcalls)")


@dataclass
class Block:
    """One run of `measure`."""

    origin: list[str]
    """The leading fields of its lines."""
    line: int
    headers: dict[str, str] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)
    samples: dict[str, list[int]] = field(default_factory=dict)
    """By our name for the operation."""
    printed: Counter[str] = field(default_factory=Counter)


def decode_samples(words: list[str]) -> tuple[int, list[int]]:
    """The stated median and the samples, which follow it as absolute values or signed offsets."""
    if not words or not re.fullmatch(f"-?{_NUMBER}", words[0]):
        raise ValueError("the median is missing")
    median, rest = int(words[0]), words[1:]
    if re.fullmatch(f"(?:[+-]{_NUMBER})+", "".join(rest)) and all(one[0] in "+-" for one in rest):
        return median, [median + int(one) for one in re.findall(r"[+-]\d+", "".join(rest))]
    if not all(re.fullmatch(f"-?{_NUMBER}", one) for one in rest):
        raise ValueError("a sample is not a whole number")
    return median, list(map(int, rest)) or [median]


def encode_samples(samples: list[int]) -> str:
    median = round(stabilized_median(samples))
    offsets = "".join(f"{one - median:+}" for one in samples) if len(samples) > 1 else ""
    return f"{median} {offsets}"


def read_blocks(path: Path) -> Iterator[Block]:
    block, habits, total = None, _Habits(), 0
    for line in kem_lines(path):
        if len(line.fields) <= LEADING_FIELDS:
            raise InputError(f"{path}: line {line.number} is cut off")
        origin, (key, *words) = line.fields[:LEADING_FIELDS], line.fields[LEADING_FIELDS:]
        if key not in HEADERS and key not in SIZES and not _SERIES.fullmatch(key):
            continue
        if block is None or key == "implementation" or origin != block.origin:
            yield from _finished(path, block)
            if not _is_date(origin[3]):
                raise InputError(
                    f"{path}: line {line.number} is damaged: {origin[3]!r:.20} is no date YYYYMMDD"
                )
            block = Block(origin, line.number)
        try:
            total += _add(block, key, words, line, habits)
        except ValueError as error:
            raise InputError(f"{path}: line {line.number} is cut off or damaged: {error}") from None
        if total > MAX_IMPORTED_SAMPLES:
            raise InputError(
                f"{path} has more than the limit of {MAX_IMPORTED_SAMPLES:,} KEM samples"
            )
    yield from _finished(path, block)


def _is_date(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat().replace("-", "") == text
    except ValueError:
        return False


@dataclass
class _Habits:
    """What every line of samples so far has in common. A last line that breaks it was cut."""

    counts: set[int] = field(default_factory=set)
    exact_medians: bool = True

    def follow(self, median: int, samples: list[int], is_last: bool) -> None:
        exact = self.exact_medians and abs(stabilized_median(samples) - median) <= 1
        if is_last and len(self.counts) == 1 and len(samples) < max(self.counts):
            raise ValueError(f"it has {len(samples)} samples, and the others {max(self.counts)}")
        if is_last and len(self.counts) > 1 and self.exact_medians and not exact:
            raise ValueError("its samples do not give its median")
        self.counts.add(len(samples))
        self.exact_medians = exact


def _add(block: Block, key: str, words: list[str], line: DataLine, habits: _Habits) -> int:
    if not words:
        raise ValueError(f"{key} has no value")
    if key in HEADERS:
        block.headers[key] = words[0] if key == "implementation" else " ".join(words)
    elif key in SIZES:
        if not re.fullmatch(_NUMBER, words[0]):
            raise ValueError(f"{key} is not a whole number")
        block.sizes[SIZES[key]] = int(words[0])
    else:
        median, samples = decode_samples(words[1:])
        block.printed[key] += 1
        if key in OPERATIONS:
            habits.follow(median, samples, line.is_last)
            block.samples.setdefault(OPERATIONS[key], []).extend(samples)
            return len(samples)
    return 0


def _finished(path: Path, block: Block | None) -> Iterator[Block]:
    """`measure` prints every operation, and each equally often."""
    if block is None:
        return
    if not block.samples or (
        "cpucycles_persecond" in block.headers
        and len({block.printed[key] for key in OPERATIONS}) > 1
    ):
        raise InputError(
            f"{path}: the measurement of {block.origin[-1]} that begins at line {block.line} is "
            "cut off: some of its keypair_cycles, enc_cycles and dec_cycles are missing"
        )
    yield block
