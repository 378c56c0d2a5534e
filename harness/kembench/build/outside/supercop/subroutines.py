"""Follows includes to a tree's subroutines, and chooses an implementation of each."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from kembench.build.outside.folder import code_of
from kembench.build.outside.supercop.architectures import Cpu
from kembench.build.outside.supercop.candidates import Candidate, candidates
from kembench.build.outside.supercop.headers import (
    caller_header,
    implementer_header,
    read_operation,
    stored,
)
from kembench.build.outside.supercop.keccak import has_keccak, keccak_headers

HEADER = re.compile(r"crypto_([a-z]+)_([A-Za-z0-9]+)(?:_publicinputs)?\.h")
MAX_NESTING = 16


@dataclass(frozen=True, order=True)
class Primitive:
    operation: str
    """Such as crypto_hash."""
    name: str

    @property
    def identifier(self) -> str:
        return f"{self.operation}_{self.name}"

    def __str__(self) -> str:
        return f"{self.operation}/{self.name}"


def primitive_of(header: str) -> Primitive | None:
    found = HEADER.fullmatch(header)
    return Primitive(f"crypto_{found[1]}", found[2]) if found and found[1] != "asm" else None


def primitives_in(headers: Iterable[str]) -> list[Primitive]:
    return sorted(set(filter(None, map(primitive_of, headers))))


@dataclass(frozen=True)
class Subroutine:
    primitive: Primitive
    code: Candidate

    @property
    def namespace(self) -> str:
        """That of do-part, which some assembly spells out."""
        security = "constbranchindex" if self.code.is_constant_time else "timingleaks"
        name = f"{self.primitive.identifier}_{self.code.name}_{security}"
        return re.sub(r"\W", "_", name, flags=re.A)

    def caller_folder(self, tree: Path) -> Path:
        operation = read_operation(tree, self.primitive.operation)
        api = code_of(self.code.folder / "api.h")
        names = (self.primitive.identifier, f"{self.primitive.identifier}_publicinputs")
        return stored(
            {f"{name}.h": caller_header(operation, name, self.namespace, api) for name in names}
        )

    def implementer_folder(self, tree: Path) -> Path:
        operation = read_operation(tree, self.primitive.operation)
        return stored({f"{operation.name}.h": implementer_header(operation, self.primitive.name)})


class Chooser:
    """One implementation for each primitive, however many callers it has."""

    def __init__(self, tree: Path, cpu: Cpu) -> None:
        self._tree = tree
        self._cpu = cpu
        self._candidates: dict[Primitive, list[Candidate]] = {}
        self.chosen: dict[Primitive, Subroutine] = {}

    def choose(self, primitive: Primitive, callers: tuple[Primitive, ...] = ()) -> str:
        """Adds it and all that it needs to `chosen`. Otherwise returns why it cannot."""
        folder = self._tree / primitive.operation / primitive.name
        if primitive in self.chosen:
            return ""
        if primitive in callers:
            return f"{primitive} would call itself"
        if len(callers) >= MAX_NESTING:
            return f"subroutines are nested more deeply than the limit of {MAX_NESTING}"
        if not folder.is_dir():
            return f"the SUPERCOP tree has no {primitive}"
        if primitive not in self._candidates:
            self._candidates[primitive] = candidates(folder, self._cpu)
        reasons = []
        for code in self._candidates[primitive]:
            before = dict(self.chosen)
            if not (reason := self._choose_for(code, (*callers, primitive))):
                self.chosen[primitive] = Subroutine(primitive, code)
                return ""
            self.chosen = before
            reasons.append(f"{primitive}/{code.name} cannot be built, as {reason}")
        wanted = "in portable C" if self._cpu.is_portable else "in C or assembly for this target"
        return reasons[0] if reasons else f"{primitive} has no implementation {wanted}"

    def with_needs(self, primitives: Iterable[Primitive]) -> list[Subroutine]:
        """Of those that are chosen."""
        found = [one for one in primitives if one in self.chosen]
        for primitive in found:
            needs = primitives_in(self.chosen[primitive].code.included)
            found += [one for one in needs if one not in found]
        return [self.chosen[one] for one in sorted(found)]

    def _choose_for(self, code: Candidate, callers: tuple[Primitive, ...]) -> str:
        if keccak_headers(code.included) and not has_keccak(self._tree):
            return "the SUPERCOP tree has no Keccak in k/"
        for primitive in primitives_in(code.included):
            if primitive != callers[-1] and (reason := self.choose(primitive, callers)):
                return reason
        return ""
