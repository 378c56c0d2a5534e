"""Works out how to build a user's folder, as it is."""

import re
from dataclasses import dataclass
from pathlib import Path

from kembench.errors import InputError

MAX_NAME_LENGTH = 64
MAX_FILES = 2000
SOURCE_SUFFIXES = (".c", ".s", ".S")
OWN_RANDOM_SOURCES = ("rng.c", "randombytes.c")
PQCLEAN_COMMON = ("aes", "sha2", "sp800-185", "nistseedexpander")


@dataclass(frozen=True)
class Layout:
    is_pke: bool
    namespace: str | None
    """The prefix of a PQClean folder's names."""
    sources: tuple[Path, ...]
    common: tuple[str, ...]
    """Files of PQClean's common code that it uses and does not hold."""
    defines_namespace: bool
    uses_openssl: bool


def check_name(name: str) -> None:
    if (
        not 0 < len(name) <= MAX_NAME_LENGTH
        or not name.isprintable()
        or {"/", "*"} & set(name)
        or name != name.strip()
    ):
        raise InputError(
            f"{name!r:.80} cannot name an implementation: a name has 1 to {MAX_NAME_LENGTH} "
            "printable characters, without / or *, and no space at either end"
        )


def read_layout(folder: Path) -> Layout:
    if not (folder / "api.h").is_file():
        inner = ", ".join(sorted(path.parent.name for path in folder.glob("*/api.h"))[:8])
        raise InputError(
            f"{folder} has no api.h{f'; name one of its folders: {inner}' if inner else ''}"
        )
    paths = [
        path for path in sorted(folder.iterdir()) if path.suffix in (*SOURCE_SUFFIXES, ".h", ".inc")
    ]
    if len(paths) > MAX_FILES:
        raise InputError(f"{folder} has more than the limit of {MAX_FILES:,} source files")
    texts = {
        path: _code_of(path) for path in paths if path.is_file() and not path.name.startswith(".")
    }
    included = {
        name for text in texts.values() for name in re.findall(r'#\s*include\s*[<"]([^>"]+)', text)
    }
    sources = [
        path
        for path, text in texts.items()
        if path.suffix in SOURCE_SUFFIXES
        and path.name not in (*OWN_RANDOM_SOURCES, *included)
        and not re.search(r"\b(int|void)\s+main\s*\(", text)
    ]
    if not sources:
        raise InputError(f"{folder} has no C or assembly files besides programs")
    api = texts[folder / "api.h"]
    namespace = re.search(r"#\s*define\s+(\w+)_CRYPTO_PUBLICKEYBYTES\b", api)
    plain = re.search(r"#\s*define\s+CRYPTO_PUBLICKEYBYTES\b", api)
    common = [
        name
        for name in PQCLEAN_COMMON
        if f"{name}.h" in included and not (folder / f"{name}.h").exists()
    ]
    if "nistseedexpander" in common and "aes" not in common:
        common.append("aes")
    return Layout(
        is_pke="PKE_MESSAGEBYTES" in api,
        namespace=namespace[1] if namespace and not plain else None,
        sources=tuple(sources),
        common=tuple(f"common/{name}.c" for name in common),
        defines_namespace=any(
            re.search(r"#\s*define\s+CRYPTO_NAMESPACE\b", text) for text in texts.values()
        ),
        uses_openssl=any(name.startswith("openssl/") for name in included),
    )


def _code_of(path: Path) -> str:
    """Without comments."""
    try:
        return re.sub(r"/\*.*?\*/|//[^\n]*", " ", path.read_text("latin-1"), flags=re.S)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
