"""Among the C files of one piece, calls go one way. This reads the sources and compiles nothing."""

import re
from graphlib import CycleError, TopologicalSorter

import pytest

NOT_CODE = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.DOTALL)
DEFINITION = re.compile(
    r"^(?!static|extern|typedef)\w[\w *]*?\b(\w+)(?:\([^;{]*\) \{|(?:\[\w*\])*(?: =|;))",
    re.MULTILINE,
)
"""A function or variable that other files can name. clang-format starts each in column 0."""


def circle_among(sources):
    """The names of files that use each other in a circle, or none."""
    code = {path: NOT_CODE.sub(" ", path.read_text()) for path in sources}
    homes = {name: path for path, text in code.items() for name in DEFINITION.findall(text)}
    uses = {
        path: {homes[name] for name in re.findall(r"\w+", text) if name in homes} - {path}
        for path, text in code.items()
    }
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        return sorted({path.name for path in error.args[1]})
    return []


def source_patterns(catalog):
    """Each distinct list of sources, with the name of a piece that has it."""
    programs = [key for key, entry in catalog.entries.merged.pieces.items() if entry.program]
    found = {
        catalog.piece(key, target, {}).sources: key
        for key in programs
        for target in catalog.targets
    }
    for variant in catalog.variants.values():
        for target in variant.targets:
            found |= {one.sources: one.name for one in catalog.pieces_of(variant, target)}
    return found


def test_no_piece_has_a_circle(catalog):
    circles = {}
    for patterns, name in source_patterns(catalog).items():
        sources = [path for one in patterns for path in (catalog.root / "impls").glob(one)]
        if circle := circle_among(sources):
            circles[name] = circle
    assert circles == {}


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        ("int kb_c(void) {\n    return kb_a(0, 0);\n}", ["a.c", "b.c", "c.c"]),
        ("const table kb_c = {.run = kb_b};", ["b.c", "c.c"]),
        ('/* For kb_a. */\nconst char *kb_c(void) {\n    return "kb_b";\n}', []),
        ("static int kb_c(void) {\n    return kb_a(0, 0);\n}", []),
    ],
    ids=["call", "pointer", "comment and string", "static"],
)
def test_a_planted_circle_is_found(tmp_path, last, expected):
    (tmp_path / "a.c").write_text("int kb_a(int x,\n         int y) {\n    return kb_b();\n}")
    (tmp_path / "b.c").write_text("int kb_b(void) {\n    return use(&kb_c);\n}")
    (tmp_path / "c.c").write_text(last)
    assert circle_among(tmp_path.glob("*.c")) == expected
