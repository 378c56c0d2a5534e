"""NIST's response files, PQCkemKAT_*.rsp."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kembench.base.documents import encoding_of
from kembench.checks.answers.drbg import SEED_BYTES, NistDrbg
from kembench.checks.answers.under_test import VariantUnderTest, expect_bytes
from kembench.errors import CheckError, InputError

FIELDS = ("seed", "pk", "sk", "ct", "ss")
MAX_LINE_CHARACTERS = 32 << 20


@dataclass(frozen=True)
class Response:
    count: str
    line: int
    fields: dict[str, bytes]


def read_responses(path: Path) -> Iterator[Response]:
    """One at a time, as Classic McEliece's have hundreds of megabytes."""
    first = current = None
    for number, name, value in _assignments(path):
        if name == "count":
            if current:
                yield _whole(path, current, first := first or current)
            current = Response(value, number, {})
        elif current is None or name not in FIELDS or name in current.fields:
            missing = [one for one in FIELDS if current and one not in current.fields]
            raise InputError(
                f"{path}: line {number}: expected {(missing or ['count'])[0]}, not {name!r:.30}"
            )
        else:
            try:
                current.fields[name] = bytes.fromhex(value)
            except ValueError:
                raise InputError(
                    f"{path}: line {number}: {name} is cut off, or is not hex"
                ) from None
    if current is None:
        raise InputError(f"{path} is empty: it holds no vector")
    yield _whole(path, current, first or current)


def _assignments(path: Path) -> Iterator[tuple[int, str, str]]:
    try:
        with path.open("rb") as raw:
            encoding = encoding_of(raw.read(2))
        with path.open(encoding=encoding, errors="replace") as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS), ""), 1):
                if len(line) == MAX_LINE_CHARACTERS:
                    raise InputError(
                        f"{path}: line {number} is longer than {MAX_LINE_CHARACTERS:,} characters"
                    )
                name, equals, value = line.partition("#")[0].partition("=")
                if equals:
                    yield number, name.strip().lower(), value.strip()
                elif name.strip():
                    raise InputError(f"{path}: line {number} is cut off, or is not NAME = VALUE")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def _whole(path: Path, response: Response, first: Response) -> Response:
    for name in FIELDS:
        expected = SEED_BYTES if name == "seed" else len(first.fields.get(name, b""))
        if not response.fields.get(name) or len(response.fields[name]) != expected:
            raise InputError(
                f"{path}: the vector at line {response.line} is cut off: "
                f"its {name} is missing or has the wrong length"
            )
    return response


def check_responses(tested: VariantUnderTest, path: Path) -> str:
    call, passed = tested.opened.call, 0
    for response in read_responses(path):
        case, given = f"{path.name}, count = {response.count:.20}", response.fields
        if (
            len(given["ss"]) < tested.variant.sizes["ss"]
            and len(given["ct"]) == tested.variant.sizes["ct"]
        ):
            raise InputError(f"{path}: the vector at line {response.line} is cut off in its ss")
        for name in FIELDS[1:]:
            if len(given[name]) != (size := tested.variant.sizes[name]):
                raise CheckError(
                    f"{case}: {name} has {len(given[name])} bytes, and the KEM's has {size}"
                )
        draw = NistDrbg(given["seed"]).draw
        found = call("keygen", draw).data | call("encaps", draw, pk=given["pk"]).data
        for name in FIELDS[1:]:
            expect_bytes(case, name, found[name][0], given[name])
        secret = call("decaps", sk=given["sk"], ct=given["ct"])["ss"]
        expect_bytes(case, "decapsulated ss", secret, given["ss"])
        passed += 1
    return f"response file ({passed} vectors)"
