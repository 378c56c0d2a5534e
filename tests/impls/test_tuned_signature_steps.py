"""Each Cortex-M4 function of the signatures against upstream's portable one, at its bounds too."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kembench.build.upstream import locate_pinned
from support.cortex_m4 import Library, partial_library
from support.crafted_signatures import (
    DILITHIUM_Q,
    DILITHIUMS,
    FALCON_Q,
    FALCONS,
    compressed,
    from_bits,
    little_endian_fields,
)

Q = DILITHIUM_Q
AFTER_NTT = int(5.1 * Q)
few = settings(max_examples=25)
seeds = st.integers(0, 2**32).map(np.random.default_rng)
shapes = st.sampled_from(["uniform", "extreme", "constant", "striped"])


def filled(random, shape, bound, *size):
    """Coefficients below `bound`. Stripes make the sums of an inverse NTT as large as can be."""
    if shape == "uniform":
        return random.integers(1 - bound, bound, size, np.int32)
    if shape == "extreme":
        signs = random.choice([1, -1], size)
    else:
        stripe = 1 << random.integers(10) if shape == "striped" else 0
        signs = np.where(np.arange(np.prod(size)) & stripe, 1, -1) * random.choice([1, -1])
    return (signs * (bound - 1)).astype(np.int32).reshape(size)


def zeros(count=256, kind=np.int32):
    return np.zeros(count, kind)


def as_array(data):
    return np.frombuffer(data, np.uint8).copy()


@dataclass(frozen=True)
class Sides:
    scheme: object
    tuned: Library
    portable: Library

    def outputs(self, name, *arguments, portable_name=None):
        """The first argument as each side leaves it."""
        results = []
        for side, function in ((self.tuned, name), (self.portable, portable_name or name)):
            copies = [one.copy() for one in arguments]
            side.ending_in(function)(*copies)
            results.append(copies[0].astype(np.int64))
        return results


@pytest.fixture(scope="module")
def sides(build, catalog, tmp_path_factory):
    """sides(name, *files) has the piece that is timed, and those files of the portable one."""

    def library(*inputs):
        # The functions under test need no Keccak.
        result = partial_library(tmp_path_factory.mktemp("library"), *inputs, "-w", "-O0")
        result.misalignment = 1
        return result

    def linked(name, *files):
        variant = built.variants[f"sig/{name}"]
        piece = catalog.pieces_of(variant.variant, "ref")[1]
        root, shims = locate_pinned(catalog, "liboqs").folder, catalog.root / "impls" / "shims"
        headers = (shims, shims / "liboqs", root / "src/common/pqclean_shims")
        portable = [root / piece.upstream_folders[0] / file for file in files]
        portable += [*piece.flags, *(f"-I{folder}" for folder in headers)]
        scheme = (DILITHIUMS | FALCONS)[name]
        return Sides(scheme, library(variant.binaries[1].path), library(*portable))

    built = build("cortex-m4", "sig/*")
    return linked


@pytest.fixture(scope="module", params=["ml-dsa-44", "dilithium3", "ml-dsa-87"])
def dilithium(request, sides):
    return sides(request.param, "ntt.c", "poly.c", "polyvec.c", "reduce.c", "rounding.c")


@pytest.fixture(scope="module", params=FALCONS)
def falcon(request, sides):
    return sides(request.param, "codec.c")


def assert_congruent(tuned, portable, bound, q=Q):
    assert not ((tuned - portable) % q).any()
    assert abs(tuned).max() < bound


@few
@given(random=seeds, shape=shapes)
def test_dilithium_ntt_and_its_inverse(dilithium, random, shape):
    a = filled(random, shape, Q, 256)
    assert_congruent(*dilithium.outputs("dilithium_ntt", a, portable_name="ref_ntt"), AFTER_NTT)
    inverses = dilithium.outputs("dilithium_inverse_ntt", a, portable_name="ref_invntt_tomont")
    assert_congruent(*inverses, 0.76 * Q)


@few
@given(random=seeds, shape=shapes)
def test_dilithium_products(dilithium, random, shape):
    terms = dilithium.scheme.l + 1
    a, b = filled(random, shape, Q, terms, 256), filled(random, shape, AFTER_NTT, terms, 256)
    a[-1] = filled(random, shape, AFTER_NTT, 256)
    last = dilithium.outputs("poly_pointwise_montgomery", zeros(), a[-1], b[-1])
    assert_congruent(*last, 0.56 * Q)
    others = dilithium.outputs("polyvecl_pointwise_acc_montgomery", zeros(), a[:-1], b[:-1])
    assert_congruent(*others, Q)
    total = zeros()
    dilithium.tuned.ending_in("long_dot_product")(total, a, b)
    assert_congruent(total, last[1] + others[1], 0.7 * Q)


@few
@given(random=seeds, shape=shapes)
def test_dilithium_sums_and_reductions(dilithium, random, shape):
    a, b = filled(random, shape, 2**30, 2, 256)
    for name in ("poly_add", "poly_sub"):
        assert np.array_equal(*dilithium.outputs(name, zeros(), a, b))
    wide = filled(random, shape, 2**31 - 2**22, 256)
    wide[:6] = -(2**31), 2**22 - 1, 2**22, -(2**22), -(2**22) - 1, 0
    assert np.array_equal(*dilithium.outputs("poly_reduce", wide))
    narrow = filled(random, shape, Q, 256)
    narrow[:2] = 0, -1
    assert np.array_equal(*dilithium.outputs("poly_caddq", narrow))


@few
@given(random=seeds, shape=shapes, bound=st.integers(1, (Q - 1) // 8), place=st.integers(0, 255))
def test_dilithium_norm_check(dilithium, random, shape, bound, place):
    a = filled(random, shape, bound, 256)
    for size in (bound - 1, bound, Q):
        for a[place] in (size, -size):
            for side in (dilithium.tuned, dilithium.portable):
                assert side.ending_in("poly_chknorm")(a, bound) == (size >= bound)


def test_dilithium_rounding_on_both_sides_of_every_step(dilithium):
    steps = np.arange(0, Q, dilithium.scheme.gamma2)
    near = np.resize(np.clip(np.add.outer(steps, range(-2, 3)), 0, Q - 1), (2, 256))
    anywhere = np.random.default_rng(0).integers(0, Q, (4, 256))
    for a in np.vstack([near, anywhere]).astype(np.int32):
        parts = np.zeros((2, 2, 256), np.int32)
        for side, (high, low) in zip((dilithium.tuned, dilithium.portable), parts, strict=True):
            side.ending_in("poly_decompose")(high, low, a)
        assert np.array_equal(*parts)
        for hints in (zeros(), zeros() + 1, np.arange(256, dtype=np.int32) % 2):
            expected, positions = zeros(), np.flatnonzero(hints).astype(np.uint8)
            dilithium.portable.ending_in("poly_use_hint")(expected, a, hints)
            for w in (a.copy(), np.where(a == 0, a, a - Q)):
                dilithium.tuned.ending_in("use_hints")(w, positions, len(positions))
                assert np.array_equal(w, expected)


@few
@given(data=st.binary(min_size=1, max_size=640))
def test_dilithium_unpacking(dilithium, data):
    packed = np.resize(as_array(data), 640)
    assert np.array_equal(*dilithium.outputs("polyz_unpack", zeros(), packed))
    t1 = dilithium.outputs("unpack_t1", zeros(), packed, portable_name="polyt1_unpack")
    assert np.array_equal(*t1)


@few
@given(
    candidates=st.lists(
        st.integers(0, 2**24 - 1) | st.sampled_from([Q - 1, Q, Q - 1 + 2**23, Q + 2**23]),
        min_size=1,
        max_size=40,
    )
)
def test_dilithium_rejection_sampling(dilithium, candidates):
    packed, count = as_array(little_endian_fields(candidates, 24)), len(candidates)
    tuned, portable = zeros(count + 1) - 1, zeros(count + 1) - 1
    dilithium.tuned.ending_in("dilithium_accept")(tuned, packed, count)
    dilithium.portable.ending_in("rej_uniform")(portable, count, packed, len(packed))
    assert np.array_equal(tuned, portable)


def traces(side, name, shapes, *more):
    """Of calls on arrays of zeros, of random coefficients, and of extreme ones."""
    random = np.random.default_rng(0)
    found = set()
    for kind, bound in (("uniform", 1), ("uniform", Q), ("extreme", Q)):
        arrays = [filled(random, kind, bound, *one) for one in shapes]
        found.add(side.addresses_during(partial(side.ending_in(name), *arrays, *more)))
    return found


def test_dilithium_secrets_choose_no_branch_and_no_address(dilithium):
    poly, vector = (256,), (dilithium.scheme.l, 256)
    functions = {
        "dilithium_ntt": [poly],
        "dilithium_inverse_ntt": [poly],
        "poly_add": [poly] * 3,
        "poly_sub": [poly] * 3,
        "poly_reduce": [poly],
        "poly_caddq": [poly],
        "poly_decompose": [poly] * 3,
        "poly_pointwise_montgomery": [poly] * 3,
        "polyvecl_pointwise_acc_montgomery": [poly, vector, vector],
        "polyz_unpack": [poly] * 2,
    }
    for name, arrays in functions.items():
        assert len(traces(dilithium.tuned, name, arrays)) == 1, name
    assert len(traces(dilithium.tuned, "poly_chknorm", [poly], 1000)) == 1
    # Upstream's stops early, which shows that the comparison sees a branch.
    assert len(traces(dilithium.portable, "poly_chknorm", [poly], 1000)) > 1


def falcon_blocks(ring, a):
    """Block i is a polynomial in x whose coefficients are evaluated at x^BLOCK = root i."""
    block = ring.n // 256
    small = type(ring)(ring.q, 256, pow(ring.root, block, ring.q))
    return small.evaluate(a.reshape(256, block)).ravel()


@few
@given(random=seeds, shape=shapes)
def test_falcon_ntt_and_its_inverse(falcon, random, shape):
    ring = falcon.scheme.ring
    a = filled(random, shape, FALCON_Q, ring.n)
    forward, inverse = a.copy(), a.copy()
    falcon.tuned.ending_in("falcon_ntt")(forward)
    assert_congruent(forward, falcon_blocks(ring, a), 5.01 * FALCON_Q, FALCON_Q)
    falcon.tuned.ending_in("falcon_inverse_ntt")(inverse)
    assert abs(inverse).max() < FALCON_Q / 2 + 1
    assert np.array_equal(falcon_blocks(ring, inverse), (a.astype(np.int64) << 32) % FALCON_Q)


@few
@given(random=seeds, shape=shapes)
def test_falcon_product_of_blocks(falcon, random, shape):
    ring = falcon.scheme.ring
    a, b = filled(random, shape, int(5.01 * FALCON_Q), 2, ring.n)
    product = a.copy()
    falcon.tuned.ending_in("falcon_multiply")(product, b)
    assert abs(product).max() < 0.51 * FALCON_Q
    factors = [((one + FALCON_Q // 2) % FALCON_Q - FALCON_Q // 2) for one in (a, b)]
    for one in (*factors, product):
        falcon.tuned.ending_in("falcon_inverse_ntt")(one)
    # The inverse multiplies each factor by 2^32, and the product comes out unscaled.
    expected = ring.evaluate(factors[0]) * ring.evaluate(factors[1]) * pow(2, -64, FALCON_Q)
    assert np.array_equal(ring.evaluate(product), expected % FALCON_Q)


@few
@given(random=seeds, planted=st.sampled_from([0, FALCON_Q - 1, FALCON_Q, 2**14 - 1]))
def test_falcon_key_decoding(falcon, random, planted):
    n = falcon.scheme.ring.n
    h = random.integers(0, FALCON_Q, n)
    h[random.integers(n)] = planted
    packed, tuned, portable = as_array(falcon.scheme.pk(h)[1:]), zeros(n), zeros(n, np.uint16)
    valid = falcon.tuned.ending_in("decode_key")(tuned, packed)
    used = falcon.portable.ending_in("modq_decode")(
        portable, n.bit_length() - 1, packed, len(packed)
    )
    assert valid == (used != 0) == (planted < FALCON_Q)
    assert not valid or np.array_equal(tuned, portable)


@settings(max_examples=100)
@given(
    random=seeds,
    last=st.sampled_from([0, 1, -127, 128, 2047, -2047, 2048, -2176]) | st.integers(-2047, 2047),
    spare_bytes=st.integers(-2, 8),
    flipped=st.lists(st.integers(1, 100), max_size=2),
)
def test_falcon_decompression_near_the_end(falcon, random, last, spare_bytes, flipped):
    n = falcon.scheme.ring.n
    bits = compressed([*random.integers(-300, 300, n - 1).tolist(), last])
    packed = as_array(from_bits(bits, (len(bits) + 7) // 8 + spare_bytes))
    for bit in flipped:
        packed[-bit // 8] ^= 1 << bit % 8
    tuned, portable = zeros(n), zeros(n, np.int16)
    valid = falcon.tuned.ending_in("decompress")(tuned, packed, len(packed))
    used = falcon.portable.ending_in("comp_decode")(
        portable, n.bit_length() - 1, packed, len(packed)
    )
    assert valid == (used != 0 and not packed[used:].any())
    assert not valid or np.array_equal(tuned, portable)
