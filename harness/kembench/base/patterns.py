"""The one language in which commands, configs, tables and claims name variants."""

import re
from dataclasses import dataclass
from functools import cache

from kembench.base.names import SEPARATOR
from kembench.errors import InputError

MAX_PATTERN_LENGTH = 200
MAX_PATTERNS = 2000
"""Of one command, one config's selections, or one config's views."""


@dataclass(frozen=True)
class Pattern:
    """`*` stands for any text without `/`. Letter case is ignored, and so are the marks by which
    liboqs's spelling of a primitive differs from ours."""

    parts: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Pattern":
        if len(text) > MAX_PATTERN_LENGTH:
            raise InputError(f"a pattern has at most {MAX_PATTERN_LENGTH} characters")
        return cls(_parts(text.strip()))

    def __str__(self) -> str:
        return SEPARATOR.join(self.parts)

    def matches(self, variant: str) -> bool:
        (first, *rest), (own_first, *own_rest) = self.parts, _parts(variant)
        return (
            len(rest) == len(own_rest)
            and (_wildcard(first, own_first) or _wildcard(_plain(first), _plain(own_first)))
            and all(map(_wildcard, rest, own_rest))
        )

    def spells_out_primitive(self, variant: str) -> bool:
        return self.parts[0] == _parts(variant)[0]

    def completed_from(self, variant: str) -> "Pattern":
        """Each part that is a lone `*` is replaced by that part of the variant's name."""
        own = dict(enumerate(_parts(variant)))
        parts = (own.get(at, part) if part == "*" else part for at, part in enumerate(self.parts))
        return Pattern(tuple(parts))


@cache
def _parts(text: str) -> tuple[str, ...]:
    return tuple(text.lower().split(SEPARATOR))


@cache
def _plain(primitive: str) -> str:
    return re.sub(r"^classic[-_]|(?<=saber)[-_]kem$|[-_](?!\*|2019)", "", primitive)


def _wildcard(pattern: str, text: str) -> bool:
    """Matches each literal piece as early as it can, so no pattern is slow."""
    head, *others = pattern.split("*")
    if not others:
        return pattern == text
    *middle, tail = others
    position = len(head)
    for literal in middle:
        if (position := text.find(literal, position)) < 0:
            return False
        position += len(literal)
    return text.startswith(head) and text[position:].endswith(tail)
