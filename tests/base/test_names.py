"""Names of variants, and the patterns that select them."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kembench.base.names import VariantName
from kembench.base.patterns import Pattern

PART = st.text("abc12", min_size=1, max_size=6)


@pytest.mark.parametrize(
    ("text", "transform", "authenticator", "masked", "protocol"),
    [
        ("ml-kem-768/fo", "fo", "", False, ""),
        ("kyber768/fo-masked", "fo", "", True, ""),
        ("ml-kem-768/etm-gmac/gake-fsxy", "etm", "gmac", False, "gake-fsxy"),
        ("mceliece348864/etm-unchecked-kmac256", "etm-unchecked", "kmac256", False, ""),
        ("ml-kem-512/ets-ml-dsa-44-masked", "ets", "ml-dsa-44", True, ""),
    ],
)
def test_name_gives_its_construction(text, transform, authenticator, masked, protocol):
    name = VariantName.parse(text)
    found = (name.transform, name.authenticator, name.is_masked, name.protocol)
    assert found == (transform, authenticator, masked, protocol)


def test_every_name_of_the_catalog_survives_parsing(catalog):
    assert [str(VariantName.parse(name)) for name in catalog.variants] == list(catalog.variants)


@given(st.lists(PART, min_size=1, max_size=3), st.text("abc12*/", max_size=10))
def test_pattern_matches_as_its_regular_expression_does(parts, pattern):
    name = "/".join(parts)
    expected = re.fullmatch(pattern.replace("*", "[^/]*"), name) is not None
    assert Pattern.parse(pattern.upper()).matches(name) == expected


def test_lone_stars_are_completed_from_a_name():
    completed = Pattern.parse("*/FO/*").completed_from("ml-kem-768/etm-gmac/ake")
    assert str(completed) == "ml-kem-768/fo/ake"
