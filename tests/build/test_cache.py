"""What is rebuilt, and when."""

import os
import shutil

import pytest
from kembench.base.locations import cache_root
from kembench.build.recipes import RecipeBook
from kembench.build.toolchain import find_toolchain
from kembench.build.upstream import locate

EVERY_PIECE = {"core", "ml-kem-512", "mac-openssl", "etm", "kem-driver"}


def outputs(catalog):
    """Where each piece of one variant belongs in the cache. A new place means a new build."""
    book = RecipeBook(catalog, find_toolchain(catalog.target("ref")))
    pieces = catalog.pieces_of(catalog.variants["ml-kem-512/etm-gmac"], "ref")
    return {one.name: book.recipe(one).output for one in pieces if one.name in EVERY_PIECE}


def rebuilt(before, after):
    return {name for name in before if before[name] != after[name]}


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ("constructions/etm/etm.c", {"etm"}),
        ("drivers/kem.h", {"kem-driver"}),
        ("support/bind.c", EVERY_PIECE - {"core"}),
        ("include/kembench/ct.h", EVERY_PIECE),
        ("shims/kembench/keccak.h", EVERY_PIECE),
        ("targets/exports.map", EVERY_PIECE),
        ("drivers/mac.c", set()),
    ],
)
def test_changed_file_rebuilds_what_uses_it(catalog, private_copy, changed, expected):
    with (private_copy.root / "impls" / changed).open("a") as source:
        source.write("/* changed */\n")
    assert rebuilt(outputs(catalog), outputs(private_copy.catalog())) == expected


@pytest.mark.parametrize("variable", ["CFLAGS", "KEMBENCH_OWN_CFLAGS"])
def test_changed_flag_rebuilds(catalog, monkeypatch, variable):
    before = outputs(catalog)
    monkeypatch.setenv(variable, "-DCHANGED")
    assert rebuilt(before, outputs(catalog)) == EVERY_PIECE


def test_upgraded_compiler_rebuilds(catalog, monkeypatch, tmp_path):
    compiler, found = tmp_path / "cc", []
    monkeypatch.setenv("CC", str(compiler))
    for version in (1, 2):
        compiler.write_text(f"#!/bin/sh\necho cc {version}\n")
        compiler.chmod(0o755)
        os.utime(compiler, (0, 0))
        found.append(outputs(catalog))
    assert rebuilt(*found) == EVERY_PIECE


def test_dates_and_places_rebuild_nothing(catalog, private_copy):
    for path in private_copy.root.glob("impls/**/*"):
        os.utime(path, (0, 0))
    assert outputs(private_copy.catalog()) == outputs(catalog)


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
