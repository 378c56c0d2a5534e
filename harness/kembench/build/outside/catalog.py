"""The catalog with a user's own code in it. Finding that code's sizes takes the compiler."""

from kembench.base.locations import data_root
from kembench.build.outside.pieces import describe_outside
from kembench.catalog.additions import Additions
from kembench.catalog.load import Catalog
from kembench.catalog.reading import CatalogEntries, read_entries


def load_catalog(additions: Additions, entries: CatalogEntries | None = None) -> Catalog:
    """`entries` are the shipped ones unless they are given."""
    entries = entries or read_entries(data_root())
    outside = [
        describe_outside(entries, name, implementation, additions.supercop)
        for name, implementation in additions.implementations.items()
    ]
    return Catalog(entries, additions, outside)
