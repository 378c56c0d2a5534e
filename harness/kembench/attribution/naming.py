"""Turns counts by address into counts by function."""

from collections import Counter
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from kembench.attribution.hashing import is_hashing
from kembench.attribution.model import Owner
from kembench.attribution.symbols import SymbolTable, symbol_table, without_clone_suffix
from kembench.attribution.trace import Place
from kembench.build.variants import Build

OWN_PREFIX = "kb_trace"
"""Of the functions that turn the trace on and off."""
OUTSIDE_ANY_FILE = Owner("[code outside any file]", named=False)


class AddressBook:
    """The code of one worker process."""

    def __init__(self, build: Build, shifts: Mapping[Path, int]) -> None:
        """`shifts` has, for each loaded binary, what was added to its addresses."""
        target = build.target
        cross = "" if target.is_native else target.cross_compiler[0].removesuffix("gcc")
        self._objdump = f"{cross}objdump"
        self._highest_first = sorted(shifts.items(), key=lambda item: -item[1])
        self._worker = None if target.bare_metal else build.worker.path.resolve()
        self._labels = {
            binary.path.resolve(): "your code"
            if binary.name.startswith("outside-")
            else binary.name
            for built in build.variants.values()
            for binary in built.binaries
        }

    def count(self, trace: Mapping[Place, int]) -> Counter[Owner]:
        """Without the worker's own instructions."""
        counts: Counter[Owner] = Counter()
        resolved = cache(lambda name: Path(name).resolve())
        for (name, address), runs in trace.items():
            found = (resolved(name), address) if name else self._locate(address)
            if found is None:
                counts[OUTSIDE_ANY_FILE] += runs
            elif found[0] != self._worker:
                counts[self._owner(*found)] += runs
        return Counter({one: n for one, n in counts.items() if not one.name.startswith(OWN_PREFIX)})

    def _table(self, binary: Path) -> SymbolTable:
        return symbol_table(binary, self._objdump)

    def _locate(self, address: int) -> tuple[Path, int] | None:
        for binary, shift in self._highest_first:
            if shift <= address and self._table(binary).section_at(address - shift):
                return binary, address - shift
        return None

    def _owner(self, binary: Path, address: int) -> Owner:
        table, label = self._table(binary), self._labels.get(binary, binary.name)
        if function := table.function_at(address):
            return _function_owner(function.name, function.source, label == "core")
        section = table.section_at(address)
        if section and section.name.startswith((".plt", ".iplt")):
            return Owner("[stubs that call into libraries]")
        return Owner(f"[unnamed code in {label}]", named=False)


@cache
def _function_owner(symbol: str, source: str, in_core: bool) -> Owner:
    name = without_clone_suffix(symbol)
    if source.endswith(".o"):  # Assembly that does not name its file goes by its name in the cache.
        source = ""
    return Owner(name, source, is_hashing(name, source, in_core=in_core))
