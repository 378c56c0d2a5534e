"""Reads which KEMs a release of liboqs offers, from its public headers and its known answers."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

KNOWN_ANSWERS = "tests/KATs/kem/kats.json"
LENGTHS = {"pk": "public_key", "sk": "secret_key", "ct": "ciphertext", "ss": "shared_secret"}
DIGEST_PREFIX = 16
MAX_ALIASES = 8
DEFINITION = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(OQS_KEM_\w+)[ \t]+(\S+)", re.MULTILINE)
ALGORITHM = re.compile(r'OQS_KEM_alg_(\w+) "([A-Za-z0-9][\w.+-]*)"', re.ASCII)


@dataclass(frozen=True)
class OfferedKem:
    algorithm: str
    """Its name for OQS_KEM_new."""
    symbol: str
    """Its name in macros and build options."""
    family: str
    sizes: dict[str, int]
    first_vector: str
    """How the digest of its first known answer starts. Empty if the release has none."""


def offered_kems(root: Path) -> list[OfferedKem]:
    """Each KEM for which a header under src/kem gives a name, and one gives all sizes."""
    macros, families = {}, {}
    for header in sorted([*root.glob("src/kem/*.h"), *root.glob("src/kem/*/kem_*.h")]):
        for name, value in DEFINITION.findall(_text(header)):
            macros[name], families[name] = value, header.parent.name
    digests = known_answers(root)
    kems = []
    for name, value in macros.items():
        if not (named := ALGORITHM.fullmatch(f"{name} {value}")):
            continue
        symbol, algorithm = named.groups()
        lengths = {key: f"OQS_KEM_{symbol}_length_{word}" for key, word in LENGTHS.items()}
        sizes = {key: _number(macros, macro) for key, macro in lengths.items()}
        if all(sizes.values()):
            first = digests.get(algorithm, {}).get("single", "")[:DIGEST_PREFIX]
            kems.append(OfferedKem(algorithm, symbol, families[lengths["pk"]], sizes, first))
    return kems


def known_answers(root: Path) -> dict[str, dict[str, str]]:
    """By algorithm, the SHA-256 of the first vector (`single`) and perhaps that of `all`."""
    try:
        listed = json.loads(_text(root / KNOWN_ANSWERS))
    except ValueError:
        return {}
    answers = {}
    for algorithm, entry in listed.items() if isinstance(listed, dict) else ():
        # Before 0.10, an entry is the digest of the first vector.
        digests = entry if isinstance(entry, dict) else {"single": entry}
        answers[algorithm] = {key: one for key, one in digests.items() if isinstance(one, str)}
    return answers


def _number(macros: dict[str, str], name: str) -> int:
    """0 unless the macro is a number, or stands for one that is."""
    for _ in range(MAX_ALIASES):
        name = macros.get(name, name)
    return int(name) if re.fullmatch(r"[0-9]{1,9}", name) else 0


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
