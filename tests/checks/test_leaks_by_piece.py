"""A few variants' constant-time checks stand for many, and for no code that they did not run."""

import pytest
from kembench.checks.leaks.check import check_leaks
from kembench.checks.leaks.cover import choose_cover, find_covers
from kembench.profiles.config import find_profile, plan_profile
from kembench.runs.model import LeakCheck
from support.csv_files import read_csv


def covers(catalog, names, outcomes):
    checks = [LeakCheck(variant=name, target="ref", outcome=one) for name, one in outcomes.items()]
    found = find_covers(catalog, [catalog.variants[name] for name in names], "ref", checks)
    return {one.variant: one.through for one in found}


def test_the_paper_profile_checks_every_piece_that_it_measures(catalog):
    plan = plan_profile(catalog, find_profile("paper"))
    assert plan.leaks_by_piece
    for target in {one.target for one in plan.measurements}:
        names = dict.fromkeys(one.variant for one in plan.measurements if one.target == target)
        measured = [catalog.variants[name] for name in names]
        chosen = choose_cover(catalog, measured, target)

        def pieces(variants, target=target):
            stacks = (catalog.pieces_of(one, target)[:-1] for one in variants)
            return {piece.name for stack in stacks for piece in stack}

        assert pieces(chosen) == pieces(measured)
        assert len(chosen) < len(measured)
        checks = [LeakCheck(variant=one.name, target=target, outcome="clean") for one in chosen]
        covered = find_covers(catalog, measured, target, checks)
        assert {one.variant for one in (*checks, *covered)} >= names.keys()


def test_a_variant_is_covered_by_its_primitive_and_its_construction(catalog):
    others = dict.fromkeys(["ml-kem-512/etm-gmac", "ml-kem-768/etm-cmac"], "clean")
    assert covers(catalog, ["ml-kem-768/etm-gmac"], others) == {"ml-kem-768/etm-gmac": list(others)}


@pytest.mark.parametrize(
    ("name", "checked"),
    [
        ("ml-kem-768/fo", ["ml-kem-768/etm-gmac", "ml-kem-512/fo"]),
        ("ml-kem-768/etm-gmac", ["ml-kem-768/etm-cmac", "mac/gmac"]),
        ("ml-kem-768/fo/ake", ["ml-kem-768/fo", "ml-kem-768/fo/ke"]),
        ("ml-kem-768/fo/ake", ["ml-kem-512/fo", "ml-kem-512/fo/ake"]),
        ("mceliece348864/etm-gmac", ["mceliece348864/etm-unchecked-gmac", "ml-kem-512/etm-gmac"]),
    ],
)
def test_loading_a_piece_does_not_cover_its_other_uses(catalog, name, checked):
    assert covers(catalog, [name], dict.fromkeys(checked, "clean")) == {}


def test_a_check_with_a_gap_covers_nothing_and_a_leak_is_never_passed_over(catalog):
    name, others = "ml-kem-768/etm-gmac", {"ml-kem-768/etm-cmac": "clean"}
    assert covers(catalog, [name], others | {"ml-kem-512/etm-gmac": "not checked"}) == {}
    others |= {"ml-kem-512/etm-gmac": "clean", "ml-kem-1024/etm-gmac": "leak"}
    assert "ml-kem-1024/etm-gmac" in covers(catalog, [name], others)[name]


def test_a_run_says_which_variants_were_checked_through_their_pieces(kembench, tmp_path):
    names = [f"ml-kem-{level}/etm-{mac}" for level in (512, 768) for mac in ("poly1305", "gmac")]
    (tmp_path / "mine.toml").write_text(
        f'targets = "ref"\nbudget = 0.002\nleaks = "pieces"\n'
        f'[[bench]]\nvariants = {names}\noperations = "decaps"\nset.key_checks = 0\n'
        f'baseline = "{names[0]}"\n'
    )
    kembench("reproduce", tmp_path / "mine.toml", "--out", tmp_path / "run")
    rows = read_csv(tmp_path / "run" / "coverage.csv")
    found = {row["variant"]: row["constant_time"] for row in rows if row["measured"] == "yes"}
    assert found == dict.fromkeys(names, "clean") | {names[-1]: "clean through its pieces"}
    assert "3 were checked directly" in (tmp_path / "run" / "setup.tex").read_text()


def test_a_key_from_outside_valgrind_still_counts_as_secret(catalog, require_target):
    """A decapsulation with nothing secret in it would be `not checked`."""
    first, second = "mceliece348864f/fo", "mceliece348864f/etm-gmac"
    variants = [catalog.variants[first], catalog.variants[second]]
    target = catalog.target(require_target("avx2"))
    generating, borrowing = check_leaks(catalog, target, variants, borrowers=[first, second])
    assert generating.outcome == borrowing.outcome == "known upstream finding"
    assert set(generating.findings) <= set(borrowing.findings)
    assert f"its key generation was checked in {first}" in borrowing.notes[-1]
    assert not generating.notes
