"""Bounds what a JSON text holds before it is parsed, as its length says little about that."""

from dataclasses import dataclass


@dataclass(frozen=True)
class JsonSize:
    """Punctuation inside strings counts too, so these are upper bounds."""

    containers: int
    items: int
    """Keys and values."""

    @classmethod
    def of(cls, text: bytes) -> "JsonSize":
        containers = text.count(b"{") + text.count(b"[")
        return cls(containers, containers + text.count(b",") + text.count(b":"))
