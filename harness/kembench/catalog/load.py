"""Expands the catalog's rules and templates into variants and pieces."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from kembench.base.locations import data_root
from kembench.base.machine import cpu_features
from kembench.catalog.additions import Additions, Implementation
from kembench.catalog.fit import check_checkout, misfit_reason, missing_path, other_sizes
from kembench.catalog.liboqs_release import OfferedKem, offered_kems
from kembench.catalog.model import Kind, Parameter, Piece, Target, Upstream, Variables, Variant
from kembench.catalog.yardsticks import pinned_kems, yardsticks
from kembench.errors import InputError

Table = dict[str, Any]


class Catalog:
    """Everything under `root`/catalog, for the C under `root`/impls."""

    def __init__(self, root: Path, additions: Additions | None = None) -> None:
        self.additions = additions or Additions()
        self.root = root
        data = _read_files(root / "catalog")
        self.targets = {name: Target(name, **keys) for name, keys in data["targets"].items()}
        self.upstreams = {name: Upstream(name, **keys) for name, keys in data["upstreams"].items()}
        self._check_sources()
        self.kinds = {name: Kind(name, **keys) for name, keys in data["kinds"].items()}
        self.parameters = {key: Parameter(key, **keys) for key, keys in data["parameters"].items()}
        self._templates: dict[str, Table] = {
            key: data["pieces"].get(own.get("like"), {}) | own
            for key, own in data["pieces"].items()
        }
        self._offered = {key: self._targets_of(one) for key, one in self._templates.items()}
        self._tables: dict[str, list[Table]] = data["tables"]
        self.variants = {
            variant.name: variant for rule in data["rules"] for variant in self._expand(rule)
        }
        liboqs = self.additions.sources.get("liboqs")
        offered = offered_kems(liboqs) if liboqs else []
        if section := data.get("yardsticks"):  # The base of a gate may be older than that.
            for one in yardsticks(
                section, offered if liboqs else pinned_kems(section), self._expand
            ):
                self.variants[one.name] = one
        self.known_leaks: dict[str, Table] = data["known_leaks"]
        self._outside: dict[str, tuple[Piece, Implementation]] = {}
        for name, implementation in self.additions.implementations.items():
            self._add_outside(name, implementation, data["outside"])
        self.rough_costs: dict[str, dict[str, list[int]]] = data["rough_costs"]
        self._misfits: dict[tuple[str, str], str] = {}
        self._piece_misfits: dict[tuple[object, ...], str | None] = {}
        self._resized = self._find_resized(offered)
        self.variants = {name: self._fitted(one) for name, one in self.variants.items()}
        kems = [
            one for one in self.variants.values() if one.kind.name == "kem" and not one.on_request
        ]
        for kem in kems:
            for name, protocol in data["protocols"].items():
                if re.fullmatch(protocol.get("only", ".*"), kem.name):
                    variant = self._over(kem, name, protocol, data["answered"]["kems"])
                    self.variants[variant.name] = self._fitted(variant)
        if self.additions.sources:
            self._skip_unsupported_protocols()

    def _add_outside(self, name: str, implementation: Implementation, rules: Table) -> None:
        from kembench.build.outside.pieces import describe_outside  # It needs the compiler.

        found = describe_outside(self, name, implementation)
        key = found.piece.name
        self._outside[key] = (found.piece, implementation)
        self._templates[key] = {"hosted": True, "missing": "outside code needs an operating system"}
        self._offered[key] = self._targets_of(self._templates[key])
        for rule in (rules["pke-fo"], rules["pke-etm"]) if found.is_pke else (rules["kem"],):
            for variant in self._expand(rule, {"name": name, "outside": key, **found.sizes}):
                if any(variant.name.lower() == other.lower() for other in self.variants):
                    raise InputError(f"{variant.name} is given twice; letter case is ignored")
                rsp = None if found.is_pke else implementation.rsp
                self.variants[variant.name] = replace(
                    variant,
                    public=(*variant.public, *implementation.public),
                    answers={"rsp": str(rsp)} if rsp else {},
                    answered=bool(rsp),
                )

    def implementation_of(self, variant: Variant) -> Implementation | None:
        """The user's code that the variant stands on, if any."""
        return self._outside[variant.pieces[0]][1] if variant.pieces[0] in self._outside else None

    def _check_sources(self) -> None:
        for name, folder in self.additions.sources.items():
            if name not in self.upstreams:
                raise InputError(f"no upstream {name!r}; they are {', '.join(self.upstreams)}")
            check_checkout(self.upstreams[name], folder)

    def misfit(self, name: str, target: str) -> str | None:
        """Why the user's checkout rules out this variant on this target, if it does."""
        if name in self.variants and not self.variants[name].offered:
            return "your checkout of liboqs does not offer it; `list 'liboqs/*'` shows what it has"
        return self._misfits.get((name, target))

    def _find_resized(self, offered: Iterable[OfferedKem]) -> dict[str, str]:
        """The primitives whose name stands for another scheme in the user's liboqs."""
        sizes = {kem.algorithm: kem.sizes for kem in offered}
        resized = {}
        for variant in self.variants.values():
            algorithm = variant.answers.get("liboqs", "")
            if difference := other_sizes(variant.sizes, sizes.get(algorithm, {})):
                resized[variant.name.partition("/")[0]] = misfit_reason(
                    self.upstreams["liboqs"], f"another {algorithm}, with {difference}"
                )
        return resized

    def _fitted(self, variant: Variant) -> Variant:
        """Without the targets on which the user's checkouts lack what it needs."""
        if not self.additions.sources:
            return variant
        for target in variant.targets:
            reasons = [
                self._piece_misfit(key, variant, target) for key in ("core", *variant.pieces)
            ]
            reasons.append(self._resized.get(variant.name.partition("/")[0]))
            if reason := next(filter(None, reasons), None):
                self._misfits[variant.name, target] = reason
        return self._without_misfits(variant)

    def _without_misfits(self, variant: Variant) -> Variant:
        kept = (one for one in variant.targets if (variant.name, one) not in self._misfits)
        return replace(variant, targets=tuple(kept))

    def _piece_misfit(self, key: str, variant: Variant, target: str) -> str | None:
        target = variant.built_for or target
        question = (key, target, *variant.variables.items())
        if question not in self._piece_misfits:
            piece, reason = self.piece(key, target, variant.variables), None
            if piece.upstream in self.additions.sources:
                upstream = self.upstreams[piece.upstream]
                path = missing_path(piece, upstream, self.additions.sources[upstream.name])
                if path and piece.cmake:
                    reason = f"your checkout of {upstream.name} has no {path} to build it with"
                elif path:
                    reason = misfit_reason(upstream, f"no {path}")
            self._piece_misfits[question] = reason
        return self._piece_misfits[question]

    def _skip_unsupported_protocols(self) -> None:
        """A variant cannot be checked without those on which its known answers rest."""
        for variant in list(self.variants.values()):
            for needed, target in product(variant.needs, variant.targets):
                if reason := self._misfits.get((needed, target)):
                    self._misfits.setdefault(
                        (variant.name, target), f"its known answers rest on {needed}: {reason}"
                    )
            self.variants[variant.name] = self._without_misfits(variant)

    def target(self, name: str) -> Target:
        if name.lower() not in self.targets:
            raise InputError(f"no target {name!r}; the targets are {', '.join(self.targets)}")
        return self.targets[name.lower()]

    def piece(self, key: str, target: str, variables: Variables) -> Piece:
        """Fill in a template. Under `on.TARGET`, lists are added to and the rest is replaced.

        A string there names another target whose entry it shares, and `use` another template.
        `use_without` names one for each feature that a CPU which runs the target may lack.
        """
        if key in self._outside:
            return self._outside[key][0]
        common = self._templates[key]
        special = common.get("on", {}).get(target, {})
        if isinstance(special, str):
            special = common["on"][special]
        if "use" in special:
            return self.piece(special["use"].format_map(variables), target, variables)
        for feature, other in special.get("use_without", {}).items():
            if self.targets[target].is_native and feature not in cpu_features():
                return self.piece(other, target, variables)
        known = dict(variables)
        for name, text in (
            *special.get("variables", {}).items(),
            *common.get("variables", {}).items(),
        ):
            known[name] = text.format_map(known)
        filled: Table = {"name": key}
        for name, value in (*common.items(), *special.items()):
            if isinstance(value, list):
                filled[name] = (*filled.get(name, ()), *(item.format_map(known) for item in value))
            elif name not in ("like", "hosted", "missing") and not isinstance(value, dict):
                filled[name] = value.format_map(known) if isinstance(value, str) else value
        return Piece(**filled)

    def pieces_of(self, variant: Variant, target: str) -> list[Piece]:
        """The core, then the variant's own pieces."""
        target = variant.built_for or target
        return [self.piece(key, target, variant.variables) for key in ("core", *variant.pieces)]

    def _expand(self, rule: Table, given: Table | None = None) -> Iterator[Variant]:
        for row in self._join(rule["over"], given or {}):
            name = rule["name"].format_map(row)
            baseline = rule.get("baseline", name).format_map(row)
            pieces = tuple(key.format_map(row) for key in rule["pieces"])
            sizes = _fill(rule["sizes"], row)
            yield Variant(
                name=name,
                kind=self.kinds[rule["kind"]],
                pieces=pieces,
                variables=row,
                targets=self._targets_with(pieces, rule.get("built_for")),
                built_for=rule.get("built_for"),
                settings=_fill(rule.get("settings", {}), row),
                parameters=tuple(self.parameters[key] for key in rule.get("parameters", ())),
                sizes={key: _add_up(terms) for key, terms in sizes.items()},
                security=rule.get("security", "").format_map(row) or None,
                baseline=None if baseline == name else baseline,
                answers=_fill(rule["answers"], row),
                slow_keygen="slow_keygen" in rule | row,
                public=tuple(
                    (_add_up(start.format_map(row)), _add_up(end.format_map(row)))
                    for start, end in rule.get("public", ())
                ),
                parts=tuple(rule.get("parts", ())),
                on_request=rule.get("on_request", False),
            )

    def why_missing(self, variant: Variant, target: str) -> str:
        """For a target that is not among the variant's."""
        if reason := self.misfit(variant.name, target):
            return reason
        if variant.built_for:
            return f"it runs the binaries of {variant.built_for}, which {target} cannot load here"
        key = next(key for key in variant.pieces if target not in self._offered[key])
        reason = self._templates[key].get("missing")
        return f"it has no {target} back end{f': {reason}' if reason else ''}"

    def _targets_of(self, template: Table) -> set[str]:
        listed = template.get("on", self.targets)
        return {
            one for one in listed if not (template.get("hosted") and self.targets[one].bare_metal)
        }

    def _targets_with(self, pieces: Iterable[str], built_for: str | None = None) -> tuple[str, ...]:
        shared = set.intersection(*(self._offered[key] for key in pieces))
        if built_for:  # Its binaries are this machine's.
            shared = {one for one in shared if self.targets[one].is_native}
        return tuple(name for name in self.targets if name in shared)

    def _over(self, kem: Variant, name: str, protocol: Table, answered: list[str]) -> Variant:
        reused_key = protocol.get("long_term", True) and kem.security == "single-use-key"
        parameters = (self.parameters[key] for key in protocol.get("parameters", ()))
        prepares = bool(re.fullmatch(protocol.get("prepares", ""), kem.name))
        witness = self._witness(kem, protocol, answered)
        return replace(
            kem,
            name=f"{kem.name}/{name}",
            kind=self.kinds[protocol["kind"]],
            pieces=(*kem.pieces[:-1], *["prepared"] * prepares, *protocol["pieces"]),
            settings={**kem.settings, "protocol": name},
            parameters=(*kem.parameters, *parameters),
            security="insecure" if reused_key else kem.security,
            baseline=kem.baseline and f"{kem.baseline}/{name}",
            answers={"model": "protocols"} if kem.name in answered else {},
            needs=(kem.name,) if kem.name in answered else (kem.name, f"{witness}/{name}"),
            parts=("prepare",) * prepares,
            targets=self._targets_with((*kem.pieces, *protocol["pieces"])),
            work=tuple(protocol["work"]),
        )

    def _witness(self, kem: Variant, protocol: Table, answered: list[str]) -> str:
        """The KEM whose stored transcripts vouch for the protocol: the first that can be built."""
        patterns = [protocol.get("only", ".*")]
        if re.fullmatch(protocol.get("prepares", ""), kem.name):
            patterns.append(protocol["prepares"])
        for name in answered if self._misfits else ():
            fits = not any((name, target) in self._misfits for target in kem.targets)
            if fits and all(re.fullmatch(pattern, name) for pattern in patterns):
                return name
        return answered[0]

    def with_needs(self, variants: Iterable[Variant]) -> list[Variant]:
        """Each variant once, after all that its known answers rest on."""
        ordered: dict[str, Variant] = {}
        for variant in variants:
            needed = self.with_needs(self.variants[name] for name in variant.needs)
            ordered.update((one.name, one) for one in (*needed, variant))
        return list(ordered.values())

    def _join(self, tables: list[str], given: Table) -> list[Table]:
        """Every choice of one row per table whose rows agree on the keys that they share."""
        rows: list[Table] = [given]
        for table in tables:
            rows = [
                left | right
                for left in rows
                for right in self._tables[table]
                if all(left.get(key, value) == value for key, value in right.items())
            ]
        return rows


def shipped_catalog(additions: Additions | None = None) -> Catalog:
    return Catalog(data_root(), additions)


def _add_up(terms: str) -> int:
    return sum(map(int, re.findall(r"-?\d+", terms)))


def _fill(templates: Mapping[str, str], variables: Variables) -> dict[str, str]:
    return {key: template.format_map(variables) for key, template in templates.items()}


def _read_files(folder: Path) -> Table:
    merged: Table = {"rules": []}
    for path in sorted(folder.glob("*.toml")):
        document = tomllib.loads(path.read_text(encoding="utf-8"))
        by_name: dict[str, Table] = {}
        for rule in document.pop("rules", []):
            whole = by_name[rule["like"]] | rule if "like" in rule else rule
            by_name[whole["name"]] = whole
            merged["rules"].append(whole)
        for section, entries in document.items():
            merged.setdefault(section, {}).update(entries)
    return merged
