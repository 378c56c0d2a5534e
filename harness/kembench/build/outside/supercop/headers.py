"""The headers that do-part would generate. They go into the cache, never into the user's tree."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kembench.base.atomic import write_atomically
from kembench.base.digests import digest_of
from kembench.base.locations import cache_root
from kembench.build.outside.folder import code_of

SUPERCOP_FLAG = "-DSUPERCOP"
"""It marks code that is built by SUPERCOP's rules."""
REFUSAL = "kembench cannot supply"
"""Starts the error of a header that stands in for something that cannot be built."""


@dataclass(frozen=True)
class Operation:
    """An interface such as crypto_hash, as the tree describes it."""

    name: str
    endings: tuple[str, ...]
    """Of its functions and sizes, such as `_BYTES`. That of crypto_hash itself is empty."""
    prototypes: tuple[str, ...]


def parse_operation(name: str, macros: str, prototypes: str) -> Operation:
    """From the texts of MACROS and PROTOTYPES.c."""
    own = re.compile(rf"\b{re.escape(name)}(_\w+)?\b")
    endings = [found[1] or "" for word in macros.split() if (found := own.fullmatch(word))]
    declared = [line for line in prototypes.splitlines() if own.search(line)]
    return Operation(name, tuple(endings), tuple(declared))


def read_operation(tree: Path, name: str) -> Operation:
    return parse_operation(name, code_of(tree / "MACROS"), code_of(tree / "PROTOTYPES.c"))


def namespace_flags(namespace: str) -> tuple[str, ...]:
    return (
        f"-DCRYPTO_NAMESPACETOP={namespace}",
        f"-D_CRYPTO_NAMESPACETOP=_{namespace}",
        f"-DCRYPTO_NAMESPACE(name)={namespace}_##name",
        f"-D_CRYPTO_NAMESPACE(name)=_{namespace}_##name",
        f"-DCRYPTO_SHARED_NAMESPACE(name)={namespace}_##name",
        f"-D_CRYPTO_SHARED_NAMESPACE(name)=_{namespace}_##name",
        "-DCRYPTO_ALIGN(n)=__attribute__((aligned(n)))",
    )


def caller_header(operation: Operation, name: str, namespace: str, api: str) -> str:
    """Such as crypto_hash_sha512.h. `api` is the text of the implementation's api.h."""
    return _guarded(
        name,
        re.sub(r"(?<=[ \t])CRYPTO_", f"{namespace}_", api),
        '#ifdef __cplusplus\nextern "C" {\n#endif',
        *(line.replace(operation.name, namespace) for line in operation.prototypes),
        "#ifdef __cplusplus\n}\n#endif",
        *_aliases(operation, name, namespace),
    )


def implementer_header(operation: Operation, primitive: str) -> str:
    """Such as crypto_hash.h, through which an implementation names its own functions."""
    name = f"{operation.name}_{primitive}"
    return _guarded(
        operation.name,
        f'#include "{name}.h"',
        *_aliases(operation, operation.name, name),
        f'#define {operation.name}_PRIMITIVE "{primitive}"',
    )


def own_name_header(operation: Operation, name: str) -> str:
    """Such as crypto_kem_sntrup761.h, for the folder that implements it."""
    return _guarded(
        name, f'#include "{operation.name}.h"', *_aliases(operation, name, operation.name)
    )


def refusing_header(name: str, reason: str) -> str:
    """It fails the build only if the compiler comes to it, so an #if around it still works."""
    sentence = re.sub(r'["\\\n]', " ", f"{REFUSAL} {name}: {reason}")
    return f'#error "{sentence}"\n'


def stored(headers: Mapping[str, str]) -> Path:
    """A folder with these files, named after their contents."""
    folder = cache_root() / "headers" / digest_of(sorted(headers.items()))[:24]
    for name, text in headers.items():
        content = text.encode("latin-1", "replace")
        with suppress(OSError):
            if (folder / name).read_bytes() == content:
                continue
        write_atomically(folder / name, content)
    return folder


def _aliases(operation: Operation, name: str, meant: str) -> list[str]:
    return [f"#define {name}{ending} {meant}{ending}" for ending in operation.endings]


def _guarded(name: str, *parts: str) -> str:
    return "\n".join((f"#ifndef {name}_H", f"#define {name}_H", *parts, "#endif", ""))
