"""Each Cortex-M4 step of K-PKE against mlkem-native's portable C, at its stated bounds too."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kembench.build.compiler import make_all
from kembench.build.outside.catalog import load_catalog
from kembench.build.recipes import RecipeBook
from kembench.catalog.additions import Additions
from support.cortex_m4 import partial_library

Q, REDUCED = 3329, 1664
DOT_FACTOR = -pow(2, -32, Q) % Q
MONTGOMERY = 2**16 % Q
EVERY_HALFWORD = np.arange(-(2**15), 2**15).astype(np.int16).reshape(256, 256)

few = settings(max_examples=30)
generators = st.integers(0, 2**32).map(np.random.default_rng)
shapes = st.sampled_from(["uniform", "extreme", "striped"])


def filled(random, shape, bound, *size):
    """Coefficients within +-bound. Stripes make the sums of an inverse NTT as large as can be."""
    if shape == "uniform":
        return random.integers(-bound, bound + 1, size).astype(np.int16)
    signs = random.choice([1, -1], size)
    if shape == "striped":
        parities = np.bitwise_count(np.arange(size[-1]) & random.integers(256)) % 2
        signs = np.where(parities, 1, -1) * signs[..., :1]
    return (signs * bound).astype(np.int16)


def canonical(poly, factor=1):
    return (poly.astype(np.int64) * factor % Q).astype(np.int16)


def zeros(count=256, kind=np.int16):
    return np.zeros(count, kind)


class Sides:
    """`tuned` and `portable` call a function, and return its first argument as it left it."""

    def __init__(self, library, bits, rank):
        self.library, self.rank = library, rank
        self.du, self.dv = (11, 5) if rank == 4 else (10, 4)
        self._prefix = f"PQCP_MLKEM_NATIVE_MLKEM{bits}_C_"

    def tuned(self, name, *arguments):
        return self._first_after(f"kb_dsp_{name}", *arguments)

    def portable(self, name, *arguments):
        return self._first_after(self._prefix + name, *arguments)

    def _first_after(self, function, first, *others):
        guarded = np.append(first, np.full(16, 90, first.dtype))
        getattr(self.library, function)(guarded, *others)
        assert (guarded[first.size :] == 90).all(), "it wrote past its output"
        return guarded[: first.size]


@pytest.fixture(scope="module", params=[512, 768, 1024])
def sides(request, build, catalog, tmp_path_factory):
    """The very objects that are timed, beside upstream's."""
    name = f"ml-kem-{request.param}/fo"
    toolchain = build("cortex-m4", "mac/poly1305").toolchain
    variables = catalog.variants[name].variables
    untuned = load_catalog(Additions(compared_with=frozenset(["liboqs"])))
    recipes = [
        RecipeBook(one, toolchain).recipe(one.piece("ml-kem", "cortex-m4", variables))
        for one in (catalog, untuned)
    ]
    made = make_all(recipes, "building")
    objects = [
        path
        for recipe in recipes
        for unit, path in zip(recipe.units, made.objects[recipe], strict=True)
        if unit.source.parent.name == "kpke_dsp"
        or unit.source.name in ("poly.c", "poly_k.c", "compress.c", "sampling.c")
    ]
    # The functions under test need no Keccak.
    library = partial_library(tmp_path_factory.mktemp("steps"), *objects)
    library.misalignment = 1
    return Sides(library, request.param, int(variables["rank"]))


@few
@given(generators, shapes)
def test_ntt(sides, random, shape):
    poly = filled(random, shape, 4095, 256)
    tuned = sides.tuned("ntt", poly)
    assert np.abs(tuned.astype(int)).max() <= 4095 + 7 * REDUCED
    assert (canonical(tuned) == canonical(sides.portable("poly_ntt", canonical(poly)))).all()


def assert_inverse_ntt(sides, poly):
    tuned = sides.tuned("inverse_ntt", poly)
    assert np.abs(tuned.astype(int)).max() <= REDUCED
    portable = sides.portable("poly_invntt_tomont", poly)
    assert (canonical(tuned, DOT_FACTOR * MONTGOMERY) == canonical(portable)).all()


@few
@given(generators, shapes)
def test_inverse_ntt(sides, random, shape):
    assert_inverse_ntt(sides, filled(random, shape, REDUCED, 256))


def undo_layer(words, distance):
    """The input from which the inverse NTT's layer on words `distance` apart makes `words`."""
    halves = words.reshape(-1, 2, distance)
    nodes = range(len(halves), 2 * len(halves))
    twiddles = np.array([[pow(17, int(f"{node:07b}"[::-1], 2), Q)] for node in nodes])
    sums, differences = halves[:, 0], halves[:, 1] * twiddles
    return np.stack([sums + differences, sums - differences], 1).ravel() * pow(2, -1, Q) % Q


@pytest.mark.parametrize("layers", range(6))
@pytest.mark.parametrize("value", [REDUCED, -REDUCED])
def test_inverse_ntt_with_the_largest_sums(sides, layers, value):
    """After so many layers every word is at the bound, and later sums only double it."""
    words = np.full(128, value)
    for layer in reversed(range(layers)):
        words = undo_layer(words, 1 << layer)
    assert_inverse_ntt(sides, np.repeat((words + REDUCED) % Q - REDUCED, 2).astype(np.int16))


@few
@given(generators, shapes)
def test_inner_product(sides, random, shape):
    left, right = (filled(random, shape, bound, sides.rank, 256) for bound in (4095, 32767))
    tuned = sides.tuned("dot", zeros(), left, right)
    assert np.abs(tuned.astype(int)).max() <= REDUCED
    left, right = canonical(left), canonical(right)
    cache = sides.portable("polyvec_mulcache_compute", zeros(128 * sides.rank), right)
    portable = sides.portable("polyvec_basemul_acc_montgomery_cached", zeros(), left, right, cache)
    assert (sides.tuned("unscale", tuned) == canonical(portable, MONTGOMERY)).all()


def test_every_halfword_is_reduced_and_compressed(sides):
    for poly in EVERY_HALFWORD:
        reduced = canonical(poly)
        assert (sides.tuned("reduce", poly) == reduced).all()
        assert (sides.tuned("unscale", poly) == canonical(poly, pow(DOT_FACTOR, -1, Q))).all()
        for tuned, portable, bits, given_to_tuned in (
            ("compress_u", f"poly_compress_d{sides.du}", sides.du, poly),
            ("compress_v", f"poly_compress_d{sides.dv}", sides.dv, poly),
            ("to_message", "poly_tomsg", 1, poly),
            ("to_bytes", "poly_tobytes", 12, reduced),
        ):
            room = zeros(32 * bits, np.uint8)
            expected = sides.portable(portable, room, reduced)
            assert (sides.tuned(tuned, room, given_to_tuned) == expected).all(), tuned


def packed(fields, bits):
    return np.packbits(fields[:, None] >> np.arange(bits) & 1, bitorder="little")


def test_every_field_is_unpacked(sides):
    for tuned, portable, bits in (
        ("decompress_u", f"poly_decompress_d{sides.du}", sides.du),
        ("decompress_v", f"poly_decompress_d{sides.dv}", sides.dv),
        ("from_bytes", "poly_frombytes", 12),
    ):
        for fields in np.random.default_rng(1).permutation(4096).reshape(16, 256):
            data = packed(fields, bits)
            expected = sides.portable(portable, zeros(), data)
            assert (sides.tuned(tuned, zeros(), data) == expected).all(), tuned


@few
@given(generators, shapes)
def test_steps_that_add(sides, random, shape):
    poly, term = (filled(random, shape, 16383, 256) for _ in range(2))
    assert (sides.tuned("add", poly, term) == poly + term).all()
    assert (sides.tuned("subtract", poly, term) == poly - term).all()
    steps = [("add_message", "poly_frommsg", 32), ("add_binomial2", "poly_cbd2", 128)]
    if sides.rank == 2:
        steps.append(("add_binomial3", "poly_cbd3", 192))
    for tuned, portable, length in steps:
        data = random.bytes(length)
        expected = poly + sides.portable(portable, zeros(), data)
        assert (sides.tuned(tuned, poly, data) == expected).all(), tuned


@settings(max_examples=100)
@given(
    generators, st.integers(0, 255), st.sampled_from([(0, 4096), (Q - 1, Q + 1), (0, Q), (Q, 4096)])
)
def test_rejection_sampling(sides, random, already, limits):
    """Upstream's is a static function, so this has Algorithm 7's rule instead."""
    candidates = random.integers(*limits, 112)
    accepted = candidates[candidates < Q][: 256 - already]
    expected, poly = np.full((2, 256 + 16), -1, np.int16)
    expected[already : already + len(accepted)] = accepted
    count = sides.library.kb_dsp_accept(poly, already, packed(candidates, 12))
    assert count == already + len(accepted)
    assert (poly == expected).all()


def paths_taken(sides, name, *shapes_of_inputs):
    """How many sequences of addresses the function gives, on zeros, ones and random bytes."""
    random = np.random.default_rng(1)
    function = getattr(sides.library, f"kb_dsp_{name}")
    paths = set()
    for make in (bytes, lambda length: b"\xff" * length, random.bytes):
        inputs = [
            np.frombuffer(make(count * np.dtype(kind).itemsize), kind).copy()
            for count, kind in shapes_of_inputs
        ]
        paths.add(sides.library.addresses_during(partial(function, *inputs)))
    return len(paths)


def test_no_branch_or_address_depends_on_a_secret(sides):
    vector, data = (256 * sides.rank, np.int16), (1568, np.uint8)
    steps = {
        (vector,): ["ntt", "inverse_ntt", "reduce", "unscale"],
        (vector, vector): ["add", "subtract"],
        (vector, vector, vector): ["dot"],
        (data, vector): ["to_bytes", "compress_u", "compress_v", "to_message"],
        (vector, data): ["from_bytes", "add_message", "add_binomial2", "add_binomial3"],
        (data, data, data): ["decrypt"],
    }
    for inputs, names in steps.items():
        for name in names:
            assert paths_taken(sides, name, *inputs) == 1, name


def test_that_check_sees_the_branches_of_rejection_sampling(sides):
    paths = {
        sides.library.addresses_during(partial(sides.library.kb_dsp_accept, zeros(), 0, block))
        for block in (bytes(168), b"\xff" * 168)
    }
    assert len(paths) == 2
