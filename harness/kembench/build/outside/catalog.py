"""The catalog with a user's own code in it. Finding that code's sizes takes the compiler."""

from dataclasses import replace

from kembench.base.locations import data_root
from kembench.build.outside.api import MACROS, Api
from kembench.build.outside.pieces import describe_outside
from kembench.catalog.additions import Additions
from kembench.catalog.load import Catalog, targets_of
from kembench.catalog.outside import Interface, OutsideCode
from kembench.catalog.reading import CatalogEntries, read_entries, with_own_entries
from kembench.catalog.selection import select_one
from kembench.errors import InputError


def load_catalog(additions: Additions, entries: CatalogEntries | None = None) -> Catalog:
    """`entries` are the shipped ones unless they are given."""
    shipped = entries or read_entries(data_root())
    entries = with_own_entries(shipped, additions.catalog) if additions.catalog else shipped
    targets, implementations = targets_of(entries), additions.implementations
    held = [name for name, one in implementations.items() if one.same_as]
    outside: dict[str, OutsideCode] = {
        name: describe_outside(targets, name, one, additions.supercop)
        for name, one in implementations.items()
        if name not in held
    }
    known = Catalog(entries, additions, list(outside.values()))
    for name in held:
        model, like = _model_of(known, name, implementations[name].same_as or "")
        resolved = replace(implementations[name], same_as=model)
        outside[name] = describe_outside(targets, name, resolved, additions.supercop, like)
    return Catalog(entries, additions, list(outside.values())) if held else known


def _model_of(catalog: Catalog, name: str, pattern: str) -> tuple[str, Api]:
    try:
        model = select_one(catalog, pattern)
        if model.kind.name not in (Interface.KEM, Interface.SIGNATURE, Interface.MAC):
            raise InputError(f"{model.name} is no plain KEM, signature or MAC")
        if not model.answered:
            raise InputError(f"{model.name} has no known answers itself")
    except InputError as error:
        raise InputError(f"impl.{name}.same_as: {error}") from error
    interface = Interface(model.kind.name)
    return model.name, Api(interface, {size: model.sizes[size] for size in MACROS[interface]}, {})
