"""What is rebuilt, and when."""

import json
import os
import shutil
import subprocess
from dataclasses import replace
from types import SimpleNamespace

import pytest
from kembench.base.digests import FolderDigests
from kembench.base.locations import cache_root
from kembench.build import upstream
from kembench.build.compiler import make, make_all
from kembench.build.recipes import RecipeBook
from kembench.build.steps import CMakeProject, Link, Unit
from kembench.build.toolchain import find_toolchain
from kembench.build.upstream import UpstreamSource, locate
from kembench.catalog.model import OutsideBuild, Piece, SourceGroup
from kembench.checks.answers.keys import KeyPair, key_file, recall_key, remember_key

LABELS = ".data\n.globl kb_piece, kb_core\nkb_piece:\nkb_core:\n"
MARKED = '__attribute__((visibility("default"))) const char kb_piece[] = MARK;\n'
DAMAGE = (b"", b"\xff\x00garbage", b"[]", b"null", b"[1]", b'{"seal": 1, "draws": "x"}')


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def inline(assembly):
    return f"__asm__({json.dumps(assembly + '.text')});\n"


@pytest.fixture
def steps(catalog, monkeypatch, tmp_path):
    """The steps that have run, in a cache that starts empty."""
    locate(catalog, "pqclean")
    shutil.copytree(cache_root() / "upstream", tmp_path / "a, cache" / "upstream")
    monkeypatch.setenv("KEMBENCH_CACHE", str(tmp_path / "a, cache"))
    monkeypatch.delenv("CFLAGS", raising=False)
    monkeypatch.setenv("CC", "gcc")
    ran = []
    for kind in (Unit, Link, CMakeProject):

        def noted(step, *arguments, run=kind.run):
            ran.append(step.source.name if isinstance(step, Unit) else type(step).__name__)
            return run(step, *arguments)

        monkeypatch.setattr(kind, "run", noted)
    return ran


@pytest.fixture
def own(tmp_path):
    return tmp_path / "my $ #kem"


@pytest.fixture
def built(catalog, own, steps):
    """built() makes a piece of the sources named `main` in a folder, and gives its path."""

    def piece_of(folder=own, target="ref", further_folders=(), libraries=(), program=False):
        steps.clear()
        files = SourceGroup(tuple(folder.glob("main.*")), (), (folder, *further_folders))
        options = tuple(f"-l{name}" for name in libraries)
        outside = OutsideBuild("probe", own=files, link_options=options)
        piece = Piece("probe", (), program=program, standalone=True, outside=outside)
        recipe = RecipeBook(catalog, find_toolchain(catalog.target(target))).recipe(piece)
        return make_all([recipe], "building").outputs[recipe].path

    return piece_of


def assert_follows(build, steps, change):
    """`change` puts a word where the build has to find it. No earlier binary is touched."""
    change("first-word")
    first = build()
    assert (build(), steps) == (first, [])
    change("other-word")
    assert b"other-word" in build().read_bytes()
    assert b"first-word" in first.read_bytes()


@pytest.mark.parametrize("compiler", ["gcc", "clang", "aarch64", "cortex-m4"])
@pytest.mark.parametrize("name", ["main.s", "main.S", "main.c"])
def test_what_the_assembler_reads(built, steps, own, monkeypatch, require_target, compiler, name):
    target = "ref" if compiler in ("gcc", "clang") else require_target(compiler)
    if target == "ref":
        if not shutil.which(compiler):
            pytest.skip(f"{compiler} is missing")
        monkeypatch.setenv("CC", compiler)
    code = f'{LABELS}.include "consts.asm"\n'
    write(own / name, inline(code) if name == "main.c" else code)
    write(own / "consts.asm", '.incbin "../a table"\n')
    assert_follows(lambda: built(target=target), steps, (own.parent / "a table").write_text)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("CPATH", "{}"),
        ("C_INCLUDE_PATH", "{}"),
        ("CFLAGS", "-MMD -isystem {}"),
        ("CFLAGS", "-I../headers"),
        ("CFLAGS", "-include {}/mark.h"),
    ],
)
def test_headers_from_elsewhere(built, steps, own, monkeypatch, variable, value):
    header = own.parent / "headers" / "mark.h"
    monkeypatch.setenv(variable, value.format(header.parent))
    write(own / "main.c", f"#ifndef MARK\n#include <mark.h>\n#endif\n{MARKED}")
    assert_follows(built, steps, lambda word: write(header, f'#define MARK "{word}"'))


def test_a_response_file_within_another(built, steps, own, monkeypatch, tmp_path):
    write(own / "main.c", MARKED)
    write(tmp_path / "outer", f"@{tmp_path}/inner")
    monkeypatch.setenv("CFLAGS", f"@{tmp_path}/outer")
    assert_follows(built, steps, lambda word: write(tmp_path / "inner", f"'-DMARK=\"{word}\"'"))


@pytest.mark.parametrize("new", ["early/sub/mark.h", "late/outer/sub/mark.h", "late/optional.h"])
def test_a_new_header_that_shadows_an_old_one(built, steps, own, monkeypatch, tmp_path, new):
    monkeypatch.setenv("C_INCLUDE_PATH", f"{tmp_path}/early:{tmp_path}/late")
    choice = "#if __has_include(<optional.h>)\n#include <optional.h>\n#else\n"
    write(own / "main.c", f"{choice}#include <outer/outer.h>\n#endif\n{MARKED}")
    write(tmp_path / "late/outer/outer.h", '#include "sub/mark.h"')
    write(tmp_path / "late/sub/mark.h", '#define MARK "first-word"')
    first = built()
    write(tmp_path / "late/unrelated.h", "")
    assert (built(), steps) == (first, [])
    write(tmp_path / new, '#define MARK "other-word"')
    assert b"other-word" in built().read_bytes()


@pytest.mark.parametrize(
    ("variable", "value"), [("LIBRARY_PATH", "{}:{}"), ("CFLAGS", "-L{} -L{}")]
)
def test_libraries_and_linker_scripts(built, steps, own, monkeypatch, tmp_path, variable, value):
    early, late = tmp_path / "early", tmp_path / "late"
    monkeypatch.setenv(variable, value.format(early, late))
    write(own / "main.s", f"{LABELS}.dc.a mark\n")
    early.mkdir()

    def archive(word, name="libmark.a"):
        write(late / "mark.s", f'.data\n.globl mark\nmark: .ascii "{word}"\n')
        for command in (["gcc", "-c", "mark.s"], ["ar", "rcs", name, "mark.o"]):
            subprocess.run(command, cwd=late, check=True)

    assert_follows(lambda: built(libraries=("mark",)), steps, archive)
    for word in ("third", "fourth"):
        archive(f"{word}-word", f"{word}.a")
    for word in ("third", "fourth"):
        write(early / "libmark.so", f'INPUT("{late}/{word}.a")')
        assert f"{word}-word".encode() in built(libraries=("mark",)).read_bytes()


def test_what_no_tool_can_tell_is_built_every_time(built, steps, own):
    write(own / "main.c", f'#define H "h.h"\n#if __has_include(H)\n#endif\n{inline(LABELS)}')
    assert (built(), steps) == (built(), ["main.c"])


def test_a_file_saved_during_the_build_is_built_again(built, own, monkeypatch):
    write(own / "main.c", f'#include "mark.h"\n{MARKED}')
    write(own / "mark.h", '#define MARK "first-word"')

    def saving(unit, *arguments, run=Unit.run):
        reading = run(unit, *arguments)
        write(own / "mark.h", '#define MARK "other-word"')
        return reading

    monkeypatch.setattr(Unit, "run", saving)
    assert b"first-word" in built().read_bytes()
    assert b"other-word" in built().read_bytes()


def test_a_copy_shares_the_build_until_it_differs(built, steps, own, tmp_path):
    write(own / "main.c", f"#include <mark.h>\n{MARKED}")
    write(own / "mark.h", '#define MARK "first-word"')
    first, copy = built(), shutil.copytree(own, tmp_path / "copy")
    assert (built(copy), steps) == (first, [])
    assert str(tmp_path).encode() not in first.read_bytes()
    write(copy / "mark.h", '#define MARK "other-word"')
    assert b"other-word" in built(copy).read_bytes()
    assert (built(), steps) == (first, [])


def test_own_sources_rebuild_only_what_read_them(catalog, private_copy, steps, monkeypatch):
    monkeypatch.setenv("CFLAGS", "-O0")

    def rebuilt(source):
        steps.clear()
        book = RecipeBook(source, find_toolchain(source.target("ref")))
        pieces = source.pieces_of(source.variants["ml-kem-512/etm-gmac"], "ref")
        make_all([book.recipe(one) for one in pieces if one.name == "etm"], "building")
        return steps

    assert "etm.c" in rebuilt(catalog)
    for path in private_copy.root.glob("impls/**/*"):
        os.utime(path, (0, 0))
    assert rebuilt(private_copy.catalog()) == []
    for changed, expected in [
        ("constructions/etm/etm.c", ["etm.c"]),
        ("targets/exports.map", ["Link"]),
        ("drivers/mac.c", []),
    ]:
        with (private_copy.root / "impls" / changed).open("a") as source:
            source.write("/* changed */\n")
        assert rebuilt(private_copy.catalog()) == expected


@pytest.mark.parametrize(
    ("variable", "expected"), [("CFLAGS", ["main.s", "Link"]), ("KEMBENCH_OWN_CFLAGS", ["Link"])]
)
def test_changed_flag_rebuilds(built, steps, own, monkeypatch, variable, expected):
    write(own / "main.s", LABELS)
    built()
    monkeypatch.setenv(variable, "-DCHANGED")
    built()
    assert steps == expected


def test_upgraded_compiler_rebuilds(built, steps, own, monkeypatch, tmp_path):
    write(own / "main.s", LABELS)
    compiler = tmp_path / "cc"
    monkeypatch.setenv("CC", str(compiler))
    for version in (1, 2):
        write(compiler, f'#!/bin/sh\n[ "$1" = --version ] && exec echo {version}\nexec gcc "$@"\n')
        compiler.chmod(0o755)
        os.utime(compiler, (0, 0))
        built()
        assert steps == ["main.s", "Link"]


@pytest.mark.parametrize("program", [False, True])
def test_damaged_files_are_rebuilt(built, steps, own, program):
    write(own / "main.c", "int main(void) { return 0; }")
    path = built(program=program)
    whole = path.read_bytes()
    for pattern, expected in [("pieces/*", ["Link"]), ("objects/*", ["main.c"])]:
        os.truncate(next(cache_root().glob(pattern)), 2000)
        assert (built(program=program).read_bytes(), steps) == (whole, expected)
    for damage in DAMAGE:
        for record in cache_root().glob("records/*"):
            record.write_bytes(damage)
        assert (built(program=program), steps) == (path, ["main.c", "Link"])


def test_a_cmake_library_follows_its_files_and_is_mended(catalog, steps, tmp_path):
    root = tmp_path / "checkout"
    write(
        root / "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)\nproject(toy C ASM)\n"
        "add_library(oqs STATIC src/a.S)\ntarget_include_directories(oqs PRIVATE data)\n"
        "install(TARGETS oqs)\n",
    )
    write(root / "src/a.S", f'{LABELS}.incbin "table"\n')
    (root / "src/dangling.h").symlink_to("nowhere")

    def build():
        steps.clear()
        book = RecipeBook(catalog, find_toolchain(catalog.target("ref")))
        book.sources["liboqs"] = UpstreamSource(root, "toy")
        piece = Piece("probe", (), standalone=True, upstream="liboqs", cmake=("-Wno-dev",))
        recipe = book.recipe(replace(piece, flags=("-Wl,-u,kb_piece",)))
        return make_all([recipe], "building").outputs[recipe].path

    assert_follows(build, steps, lambda word: write(root / "data/table", word))
    for library in cache_root().glob("projects/*/lib/liboqs.a"):
        os.truncate(library, 20)
    assert b"other-word" in build().read_bytes()
    assert steps == ["CMakeProject"]


def test_a_dangling_link_in_a_checkout_is_no_source(catalog, steps, own):
    write(own / "main.s", LABELS)
    digest = FolderDigests().of(own)
    (own / "gone.s").symlink_to("nowhere")
    assert FolderDigests().of(own) == digest
    book = RecipeBook(catalog, find_toolchain(catalog.target("ref")))
    book.sources["liboqs"] = UpstreamSource(own, "toy")
    piece = Piece("probe", (), standalone=True, upstream="liboqs", upstream_sources=("*.s",))
    assert make([book.recipe(piece)], "building").failures == {}
    assert steps == ["main.s", "Link"]


def test_a_damaged_upstream_index_is_made_again(catalog, steps, monkeypatch):
    monkeypatch.delenv("KEMBENCH_UPSTREAM", raising=False)
    source, crate = locate(catalog, "pqclean"), catalog.upstreams["pqclean"].crate
    indexes = list(cache_root().glob("upstream/*.json"))
    crates = next(json.loads(one.read_text()) for one in indexes if crate in one.read_text())
    monkeypatch.setattr(upstream, "_ask_cargo", lambda _: crates)
    for damage in (
        *DAMAGE,
        *(json.dumps({crate: one}).encode() for one in (1, [1, 2], ["\0", ""])),
    ):
        for index in indexes:
            index.write_bytes(damage)
        assert locate(catalog, "pqclean") == source


def test_a_damaged_key_is_forgotten(tmp_path):
    binary = SimpleNamespace(has_upstream=True, path=tmp_path / "piece.so", digest="0")
    variant = SimpleNamespace(binaries=[binary], variant=SimpleNamespace(sizes={"pk": 1, "sk": 2}))
    key, record = KeyPair({"pk": b"p", "sk": b"sk"}, [32]), key_file(variant).with_suffix(".json")
    remember_key(variant, key)
    other_draws = record.read_bytes().replace(b"[32]", b"[33]")
    for path in (key_file(variant), record):
        for damage in (*DAMAGE, other_draws):
            remember_key(variant, key)
            assert recall_key(variant) == key
            path.write_bytes(damage)
            assert recall_key(variant) is None


def test_two_offline_builds_share_a_cache_with_spaces(kembench, catalog, tmp_path):
    locate(catalog, "liboqs")
    cache, programs = tmp_path / "my cache", tmp_path / "bin"
    shutil.copytree(cache_root() / "upstream", cache / "upstream")
    programs.mkdir()
    for name in ("gcc", "as", "ld"):
        (programs / name).symlink_to(shutil.which(name))
    offline = kembench.using(KEMBENCH_CACHE=cache, PATH=programs, CC="gcc", CFLAGS="-O0")
    command = ("kat", "mac/gmac", "--target", "ref")

    with offline.start(*command) as other:
        answer = offline(*command).stdout
        assert other.communicate(timeout=600)[0] == answer
    assert answer.startswith("ok    mac/gmac ref")

    def identities():
        files = [*cache.glob("objects/*"), *cache.glob("pieces/*")]
        return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in files}

    before = identities()
    assert "building" not in offline(*command).stderr
    assert identities() == before != {}


def test_failed_build_names_the_variant_and_spares_the_others(private_copy):
    private_copy.plant("impls/constructions/etm/etm.c", "KB_PIECE(stack_etm);", "#error planted")
    variants = ("ml-kem-512/etm-gmac", "ml-kem-512/fo")
    result = private_copy.kembench("build", *variants, "--target", "ref", exits=3)
    assert result.stdout == "ref: 1 variants built\n"
    assert "ml-kem-512/etm-gmac on ref: compiling etm.c failed" in result.stderr


def test_link_time_optimisation_is_cached_unless_assembly_takes_in_a_file(
    built, steps, own, monkeypatch
):
    monkeypatch.setenv("CFLAGS", "-flto")
    write(own / "main.c", f'#include "mark.h"\n{MARKED}')
    assert_follows(built, steps, lambda word: write(own / "mark.h", f'#define MARK "{word}"'))
    write(own / "main.c", inline(f'{LABELS}.incbin "{own}/table"\n'))
    for word in ("first-word", "other-word"):
        write(own / "table", word)
        assert word.encode() in built().read_bytes()
