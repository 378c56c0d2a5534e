"""Which variants a pattern selects."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kembench.catalog.selection import select, select_one
from kembench.errors import InputError


def names(catalog, *patterns):
    return [variant.name for variant in select(catalog, patterns)]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("ML-KEM-768/ETM-Poly1305", ["ml-kem-768/etm-poly1305"]),
        ("Kyber512/fo", ["kyber512/fo"]),
        ("ML_KEM_1024/fo", ["ml-kem-1024/fo"]),
        ("ml-kem-*/fo", ["ml-kem-512/fo", "ml-kem-768/fo", "ml-kem-1024/fo"]),
        ("ml*768/pl*-*mac", ["ml-kem-768/plus-gmac", "ml-kem-768/plus-cmac"]),
        ("liboqs/kyber512", ["liboqs/kyber512"]),
    ],
)
def test_spellings_and_wildcards(catalog, pattern, expected):
    assert names(catalog, pattern) == expected


def test_liboqs_spelling_of_classic_mceliece(private_copy):
    private_copy.plant("catalog/kyber.toml", '"kyber768"', '"mceliece111"')
    assert names(private_copy.catalog(), "Classic-McEliece-111/fo") == ["mceliece111/fo"]


def test_order_is_that_of_the_patterns_without_repeats(catalog):
    found = names(catalog, "kyber768/fo", "kyber*/fo")
    assert found == ["kyber768/fo", "kyber512/fo", "kyber1024/fo"]


def test_yardsticks_are_selected_only_by_name(catalog):
    assert "liboqs/kyber512" not in names(catalog) + names(catalog, "*/*")


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("ml-kem-768*", "did you mean 'ml-kem-768*/*'? (* does not cross /)"),
        ("ml-kem*fo", "no variant matches 'ml-kem*fo'"),
        ("ml-kem-768/etm-poly1350", "did you mean ml-kem-768/etm-poly1305"),
        ("kyber51?/fo", "no variant matches"),
        ("mac/gmac*mac", "no variant matches"),
        ("", "no variant matches ''"),
        ("*" * 201, "at most 200 characters"),
    ],
)
def test_pattern_that_matches_nothing(catalog, pattern, message):
    with pytest.raises(InputError, match=re.escape(message)):
        names(catalog, "kyber512/fo", pattern)


def test_one_variant_is_not_picked_from_several(catalog):
    with pytest.raises(InputError, match="matches 3 variants"):
        select_one(catalog, "kyber*/fo")


@given(st.lists(st.sampled_from(["*", "*", "mac", "c", "g", "-", "openssl", "256"]), max_size=5))
def test_wildcards_agree_with_a_regular_expression(catalog, parts):
    pattern = "mac/" + "".join(parts)
    expected = [one for one in catalog.variants if re.fullmatch(pattern.replace("*", "[^/]*"), one)]
    if expected:
        assert names(catalog, pattern) == expected
    else:
        with pytest.raises(InputError):
            names(catalog, pattern)


@given(st.data())
def test_a_name_in_any_case_selects_itself_alone(catalog, data):
    name = data.draw(st.sampled_from(list(catalog.variants)))
    upper = data.draw(st.sets(st.integers(0, len(name))))
    typed = "".join(one.upper() if place in upper else one for place, one in enumerate(name))
    assert names(catalog, typed) == [name]
