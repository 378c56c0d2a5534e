"""Fills in the strings of rules and pieces from a row of the tables."""

import re

from kembench.catalog.reading import CatalogMistake
from kembench.catalog.schema import Row

SUM = re.compile(r"[0-9]+([+-][0-9]+)*")


def filled(key: str, template: str, row: Row) -> str:
    try:
        return template.format_map(row)
    except KeyError as error:
        raise CatalogMistake(key, f"no row has {error}; it has {', '.join(row)}") from None
    except (ValueError, IndexError, AttributeError, TypeError) as error:
        raise CatalogMistake(key, f"cannot fill in {template!r}: {error}") from None


def added_up(key: str, template: str, row: Row) -> int:
    terms = filled(key, template, row).replace(" ", "")
    if not SUM.fullmatch(terms):
        raise CatalogMistake(key, f"expected whole numbers joined by + or -, not {terms!r}")
    total = sum(map(int, re.findall(r"[+-]?[0-9]+", terms)))
    if total < 0:
        raise CatalogMistake(key, f"{terms} is below zero")
    return total
