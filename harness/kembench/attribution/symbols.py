"""Finds the function to which an address of a binary belongs."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate
from pathlib import Path

from kembench.attribution.elf import (
    CodeListing,
    CodeSection,
    CodeSymbol,
    called_addresses,
    list_code,
)


class SymbolTable:
    def __init__(self, listing: CodeListing, find_calls: Callable[[], Collection[int]]) -> None:
        """`find_calls` gives the addresses that are called. It is used only for assembly."""
        self._sections = listing.sections
        self._functions = _with_sizes(_one_per_address(_functions(listing.symbols, find_calls)))
        self._starts = [one.start for one in self._functions]
        self._reach = list(accumulate((one.start + one.size for one in self._functions), max))

    def section_at(self, address: int) -> CodeSection | None:
        return next((one for one in self._sections if one.start <= address < one.end), None)

    def function_at(self, address: int) -> CodeSymbol | None:
        """The innermost one, as a function in assembly may hold another."""
        index = bisect_right(self._starts, address) - 1
        while index >= 0 and address < self._reach[index]:
            function = self._functions[index]
            if address < function.start + function.size:
                return function
            index -= 1
        return None


@cache
def symbol_table(binary: Path, objdump: str) -> SymbolTable:
    return SymbolTable(list_code(binary), partial(called_addresses, binary, objdump))


def without_clone_suffix(name: str) -> str:
    """A C name has no dot. Compilers add one to their copies, as in `ntt.constprop.0`."""
    return name[0] + name[1:].partition(".")[0]


def _functions(
    symbols: list[CodeSymbol], find_calls: Callable[[], Collection[int]]
) -> list[CodeSymbol]:
    """Assembly's labels look like its static functions, but nothing calls them."""
    labels = {one for one in symbols if one.source and not one.typed and not one.size}
    called = find_calls() if labels else ()
    return [one for one in symbols if one not in labels or one.start in called]


def _one_per_address(symbols: Iterable[CodeSymbol]) -> list[CodeSymbol]:
    """Of several names for one function, the plainest."""

    def order(one: CodeSymbol) -> tuple[int, bool, bool, int, str]:
        return one.start, one.size == 0, one.name.startswith("_"), len(one.name), one.name

    chosen: dict[int, CodeSymbol] = {}
    for symbol in sorted(symbols, key=order):
        chosen.setdefault(symbol.start, symbol)
    return list(chosen.values())


def _with_sizes(symbols: list[CodeSymbol]) -> list[CodeSymbol]:
    """A function without a size runs to the next one, unless it lies inside one that has a size."""
    functions, covered_until = [], 0
    for index, symbol in enumerate(symbols):
        if symbol.size:
            functions.append(symbol)
            covered_until = max(covered_until, symbol.start + symbol.size)
        elif symbol.start >= covered_until:
            end = symbol.section.end
            if index + 1 < len(symbols):
                end = min(end, symbols[index + 1].start)
            functions.append(replace(symbol, size=end - symbol.start))
    return functions
