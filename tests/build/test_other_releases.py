"""`--source` with a release that is not the pinned one: copies of that, with files moved."""

import json
import shutil

import pytest
from kembench.build.outside.catalog import load_catalog
from kembench.build.upstream import locate_pinned
from kembench.catalog.additions import Additions
from kembench.catalog.liboqs_release import KNOWN_ANSWERS
from kembench.catalog.selection import select
from kembench.checks.answers import kem
from kembench.checks.answers.under_test import Depth
from kembench.checks.answers.variants import verify

ML_KEM = "src/kem/ml_kem/mlkem-native_ml-kem-512_ref"
SKIPPED = (
    f"our pieces need the layout of liboqs 0.13.0, and your checkout has no {ML_KEM}/mlkem; "
    "the liboqs/* yardsticks work with any release"
)
REF = ("--target", "ref")
BRIEFLY = ("--op", "encaps", "--budget", "0.02", *REF)


def copy_of_liboqs(catalog, folder):
    """Without the bulk that no test here builds."""
    unused = ("pqclean_mceliece*", "pqclean_sphincs*", "ACVP_Vectors", "sig_stfl", "oqs_mayo*")
    pinned = locate_pinned(catalog, "liboqs").folder
    shutil.copytree(pinned, folder, ignore=shutil.ignore_patterns(*unused))
    shutil.copytree(pinned / "src/sig_stfl", folder / "src/sig_stfl")
    return folder


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def catalog_of(folder):
    return load_catalog(Additions({"liboqs": folder}))


@pytest.fixture(scope="module")
def moved(catalog, tmp_path_factory):
    """It has moved ML-KEM's files and the header of our core, and renamed HQC-128."""
    folder = copy_of_liboqs(catalog, tmp_path_factory.mktemp("moved") / "liboqs")
    (folder / ML_KEM / "mlkem").rename(folder / ML_KEM / "src")
    xkcp = folder / "src/common/sha3/xkcp_low"
    (xkcp / "KeccakP-1600/plain-64bits").rename(xkcp / "KeccakP-1600/plain")
    edit(xkcp / "CMakeLists.txt", "plain-64bits", "plain")
    for name in ("src/kem/kem.h", KNOWN_ANSWERS):
        edit(folder / name, '"HQC-128"', '"HQC-1"')
    return folder


@pytest.fixture
def headers(catalog, tmp_path):
    """All that the catalog reads of a release."""
    pinned = locate_pinned(catalog, "liboqs").folder
    for pattern in ("CMakeLists.txt", "src/kem/kem.h", "src/kem/*/kem_*.h", KNOWN_ANSWERS):
        for path in pinned.glob(pattern):
            copy = tmp_path / path.relative_to(pinned)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
    return tmp_path


def test_the_catalog_lists_what_the_pinned_release_offers(catalog):
    read = catalog_of(locate_pinned(catalog, "liboqs").folder)
    assert read.variants == catalog.variants
    assert len(select(catalog, ["liboqs/*"])) == 29


def test_listing_needs_no_source_and_no_program(kembench, headers, tmp_path):
    bare = kembench.using(KEMBENCH_CACHE=tmp_path / "empty", PATH="")
    listed = bare("list", "liboqs/*").stdout
    assert "liboqs/hqc-128" in listed
    assert bare("list", "liboqs/*", "--source", f"liboqs={headers}").stdout == listed


@pytest.mark.parametrize("command", ["build", "kat", "leaks"])
def test_only_what_does_not_fit_is_skipped(kembench, moved, command):
    if command == "leaks" and not shutil.which("valgrind"):
        pytest.skip("it needs valgrind")
    done = kembench(command, "ml-kem-512/fo", "kyber512/fo", *REF, "--source", f"liboqs={moved}")
    assert f"skipped ml-kem-512/fo: {SKIPPED}" in done.stderr
    assert ("1 variants built" if command == "build" else "kyber512/fo") in done.stdout
    assert "ml-kem" not in done.stdout


@pytest.mark.parametrize("command", ["build", "kat", "leaks", "bench", "call"])
def test_it_is_an_error_if_nothing_fits(kembench, moved, command):
    done = kembench(command, "ml-kem-512/fo", *REF, "--source", f"liboqs={moved}", exits=2)
    assert SKIPPED in done.stderr
    assert not done.stdout


def test_the_gate_says_why_nothing_fits(kembench, moved):
    done = kembench("regress", "ml-kem-512/fo", *REF, "--source", f"liboqs={moved}", exits=2)
    assert "nothing was compared" in done.stdout
    assert SKIPPED in done.stdout.replace("\\", "")


def test_a_profile_records_what_was_skipped(kembench, moved, tmp_path, cost_rows):
    profile, run = tmp_path / "two.toml", tmp_path / "run"
    profile.write_text(
        'targets = ["ref"]\nbudget = 0.02\n'
        '[[bench]]\nvariants = ["ml-kem-512/fo", "kyber512/fo"]\noperations = ["encaps"]\n'
        '[[bench]]\nvariants = ["kyber768/fo"]\nbaseline = "ml-kem-512/fo"\n'
    )
    kembench("reproduce", profile, "--out", run, "--source", f"liboqs={moved}")
    record = json.loads((run / "run.json").read_text())
    assert {one["variant"]: one["reason"] for one in record["plan"]["skipped"]} == {
        "ml-kem-512/fo": SKIPPED,
        "kyber768/fo": f"its baseline ml-kem-512/fo is skipped: {SKIPPED}",
    }
    assert {one["variant"] for one in record["checks"]} == {"kyber512/fo"}
    assert {row["variant"] for row in cost_rows(run) if row["estimate"]} == {"kyber512/fo"}


def test_the_gate_says_what_it_did_not_compare(kembench, moved):
    chosen = ("ml-kem-512/fo", "kyber512/fo", "--op", "encaps", "--threshold", "50%", *REF)
    summary = kembench("regress", *chosen, "--source", f"liboqs={moved}").stdout
    assert summary.startswith("## kembench: passed where comparable")
    assert ": 1 passed." in summary
    assert "**Skipped**\n\n- ml-kem-512/fo on ref, in the head: our pieces need" in summary


def test_a_protocol_rests_on_a_kem_that_fits(kembench, headers):
    source = ("--source", f"liboqs={headers}")
    answer = kembench("kat", "saber/fo/gake-fsxy", *REF, *source).stdout
    assert "stands on saber/fo and lightsaber/fo/gake-fsxy" in answer


def test_pqclean_is_treated_alike(kembench, catalog, tmp_path):
    pinned = locate_pinned(catalog, "pqclean").folder
    for folder in ("common", "crypto_kem/lightsaber"):
        shutil.copytree(pinned / folder, tmp_path / folder)
    done = kembench("kat", "lightsaber/fo", "saber/fo", *REF, "--source", f"pqclean={tmp_path}")
    assert [line.split()[:2] for line in done.stdout.splitlines()] == [["ok", "lightsaber/fo"]]
    assert "skipped saber/fo: our pieces need the layout of the PQClean in" in done.stderr
    assert "has no crypto_kem/saber/clean" in done.stderr


def test_files_that_are_in_place_but_do_not_compile_fail(kembench, catalog, tmp_path):
    pinned = locate_pinned(catalog, "pqclean").folder
    for folder in ("common", "crypto_kem/lightsaber"):
        shutil.copytree(pinned / folder, tmp_path / folder)
    (tmp_path / "crypto_kem/lightsaber/clean/kem.c").write_text("#include <moved.h>\n")
    done = kembench("build", "lightsaber/fo", *REF, "--source", f"pqclean={tmp_path}", exits=3)
    assert "our pieces are written for the PQClean in" in done.stderr


def test_a_folder_that_is_no_checkout_is_refused(kembench, tmp_path):
    assert "no checkout" in kembench("list", "--source", f"liboqs={tmp_path}", exits=2).stderr


def test_a_yardstick_that_the_catalog_lacks(kembench, moved, tmp_path, cost_rows):
    source = ("--source", f"liboqs={moved}")
    done = kembench("kat", "liboqs/hqc-1", "liboqs/hqc-128", *REF, *source)
    [line] = done.stdout.splitlines()
    assert line.startswith("ok    liboqs/hqc-1 ref")
    assert "; your checkout's own (first vector); " in line
    assert "skipped liboqs/hqc-128: your checkout of liboqs does not offer it" in done.stderr
    assert "hqc-128" not in kembench("list", "liboqs/hqc*", *source).stdout

    kembench("bench", "liboqs/hqc-1", *BRIEFLY, "--out", tmp_path / "run", *source)
    [row] = cost_rows(tmp_path / "run")
    assert float(row["estimate"]) > 0
    assert row["security"] == "unassessed"


def test_a_yardstick_is_held_to_the_answers_of_its_release(
    kembench, build, moved, tmp_path, monkeypatch
):
    for entry in moved.iterdir():
        if entry.name != "tests":
            (shutil.copytree if entry.is_dir() else shutil.copy)(entry, tmp_path / entry.name)
    command = ("kat", "liboqs/hqc-1", *REF, "--source", f"liboqs={tmp_path}")
    assert "; no known answers; " in kembench(*command).stdout

    answers = tmp_path / KNOWN_ANSWERS
    answers.parent.mkdir(parents=True)
    answers.write_text(json.dumps({"HQC-1": "0" * 64}))
    assert "differs from upstream's" in kembench(*command, exits=1).stdout

    first = json.loads((moved / KNOWN_ANSWERS).read_text())["HQC-1"]["single"]
    answers.write_text(json.dumps({"HQC-1": first}))
    # Every bit of HQC's ciphertext would take many minutes.
    monkeypatch.setattr(kem, "check_changed_ciphertexts", lambda *_: "left out")
    for name in ("check_conformance", "check_robustness"):
        monkeypatch.setattr(kem, name, lambda *_: [])
    built = build("ref", "liboqs/hqc-1", catalog=catalog_of(tmp_path))
    (check,) = verify(built, {"liboqs/hqc-1": [{}]}, Depth.FULL).checks
    assert "(first vector); this release has no further" in "; ".join(check.passed)


def test_another_scheme_under_a_known_name_gets_neither_label_nor_model(headers):
    answers = json.loads((headers / KNOWN_ANSWERS).read_text())
    answers["ML-KEM-512"]["single"] = "0" * 64
    (headers / KNOWN_ANSWERS).write_text(json.dumps(answers))
    draft, same = select(catalog_of(headers), ["liboqs/ml-kem-512", "liboqs/ml-kem-768"])
    assert (draft.security, draft.answers.model) == ("unassessed", "")
    assert (same.security, same.answers.model) == ("ind-cca", "ml-kem:ml-kem-768/fo")
    assert (draft.answers.release, same.answers.release) == ("ML-KEM-512", "ML-KEM-768")


@pytest.mark.parametrize("text", ["", "[1]", '{"Kyber512": 5}', '{"Kyber512": {"single": 5}}'])
def test_unreadable_answers_count_as_none(headers, text):
    (headers / KNOWN_ANSWERS).write_text(text)
    variant = catalog_of(headers).variants["liboqs/kyber512"]
    assert (variant.answered, variant.security) == (False, "unassessed")


def test_our_piece_is_skipped_if_its_kem_has_other_sizes(catalog, headers):
    pinned = locate_pinned(catalog, "liboqs").folder
    for folder in ("src/kem/frodokem/external", "src/common/pqclean_shims"):
        shutil.copytree(pinned / folder, headers / folder)
    macro = "OQS_KEM_frodokem_640_aes_length_ciphertext"
    edit(headers / "src/kem/frodokem/kem_frodokem.h", f"{macro} 9720", f"{macro} 9752")
    own = catalog_of(headers)
    assert own.variants["liboqs/frodokem-640-aes"].sizes["ct"] == 9752
    assert own.variants["frodokem-640-aes/fo"].targets == ()
    assert "ct of 9752 bytes, not 9720" in own.misfit("frodokem-640-aes/fo", "ref")
    assert "ref" in own.variants["frodokem-640-shake/fo"].targets
