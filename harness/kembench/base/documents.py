"""Reads the text files that users write, and words what is wrong with them."""

import codecs
import difflib
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from kembench.errors import InputError

MAX_CONFIG_BYTES = 1 << 20
MAX_PROBLEMS_SHOWN = 10
MAX_PROBLEMS_READ = 100_000
MAX_KEY_PARTS = 16

_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_LONG_KEY = re.compile(rf"(?:\.[ \t]*+{_KEY_PART}[ \t]*+){{{MAX_KEY_PARTS}}}")
"""tomllib's time and memory grow with the square of a key's parts."""

Model = TypeVar("Model", bound=BaseModel)


def encoding_of(start: bytes) -> str:
    """From a file's first bytes. Either way a byte-order mark is dropped."""
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def read_text(path: Path, limit: int = MAX_CONFIG_BYTES) -> str:
    """The file's text with plain newlines, whether it was saved as UTF-8 or as UTF-16."""
    try:
        with path.open("rb") as stream:
            content = stream.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(content) > limit:
        raise InputError(f"{path} is larger than the limit of {limit:,} bytes")
    try:
        text = content.decode(encoding_of(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}: line {line} is not UTF-8; save the file as UTF-8") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path, model: type[Model]) -> Model:
    """Parse and validate a TOML file."""
    return parse_toml(path, read_text(path), model)


def parse_toml(
    path: Path, text: str, model: type[Model], loads: Callable[[str], object] = tomllib.loads
) -> Model:
    if long_key := _LONG_KEY.search(text):
        line = text.count("\n", 0, long_key.start()) + 1
        raise InputError(
            f"{path}: line {line} has a dotted key of more than the limit of {MAX_KEY_PARTS} parts"
        )
    try:
        return model.model_validate(loads(text))
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply") from error
    except ValidationError as error:
        raise InputError(describe_problems(path, model, error)) from error
    except ValueError as error:  # Broken syntax, or a number with too many digits.
        raise InputError(f"{path} is not valid TOML: {error}") from error


def describe_problems(
    path: Path, model: type[BaseModel], error: ValidationError, *, quote: bool = True
) -> str:
    """One line per problem: the file, the key, and what was expected there."""
    if error.error_count() > MAX_PROBLEMS_READ:
        return f"{path} has {error.error_count():,} wrong or missing values, too many to list"
    lines = []
    for problem in error.errors()[:MAX_PROBLEMS_SHOWN]:
        place = problem["loc"]
        if problem["type"] == "extra_forbidden":
            known = _keys_at(model, place[:-1])
            near = difflib.get_close_matches(str(place[-1]), known, n=1)
            hint = f"did you mean {near[0]}? " if near else ""
            reason = f"unknown key; {hint}expected one of {', '.join(known)}"
        elif problem["type"] == "missing":
            reason = "this key is required"
        else:
            reason = problem["msg"].removeprefix("Value error, ")
            if quote and isinstance(problem["input"], str | int | float):
                reason += f" (found {problem['input']!r:.60})"
        key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)
        lines.append(": ".join(filter(None, (str(path), key.lstrip("."), reason))))
    return "\n".join(lines)


def _keys_at(model: type[BaseModel], place: tuple[int | str, ...]) -> list[str]:
    for part in place:
        if isinstance(part, str) and part in model.model_fields:
            model = _model_inside(model.model_fields[part].annotation) or model
    return [field.alias or name for name, field in model.model_fields.items()]


def _model_inside(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_inside, get_args(annotation))), None)
