"""Keeps a user's text from becoming Markdown."""

import re


def one_line(text: str) -> str:
    return "".join(one if one.isprintable() else " " for one in text)


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", one_line(text))
