"""Prints the paths that the config on standard input names, one a line, for ci/container.sh.

It prints nothing for what is not a config: kembench itself says what is wrong with that.
"""

import codecs
import sys
import tomllib
from typing import Any

LARGEST_CONFIG = 2**20


def parse(data: bytes) -> dict[str, Any]:
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return tomllib.loads(data.decode("utf-16" if is_utf16 else "utf-8-sig"))
    except (ValueError, RecursionError):
        return {}


def named_paths(config: dict[str, Any]) -> list[str]:
    values = [config.get("supercop"), config.get("catalog")]
    if isinstance(config.get("papers"), list):
        values += config["papers"]
    if isinstance(config.get("impl"), dict):
        for table in config["impl"].values():
            if isinstance(table, dict):
                values += [table.get("folder"), table.get("rsp")]
    return [value for value in values if isinstance(value, str)]


if __name__ == "__main__":
    for path in named_paths(parse(sys.stdin.buffer.read(LARGEST_CONFIG))):
        print(path)
