"""The core's sponges, as compiled for each target, against hashlib."""

import ctypes
import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kembench.build.compiler import make_all
from kembench.build.recipes import RecipeBook

HASHES = {
    "shake_128": (168, 0x1F),
    "shake_256": (136, 0x1F),
    "sha3_256": (136, 0x06),
    "sha3_384": (104, 0x06),
    "sha3_512": (72, 0x06),
}
GUARD = bytes(8)
LENGTHS = st.integers(0, 400) | st.sampled_from([0, 1, 8, 135, 136, 137, 167, 168, 169, 336])

pytestmark = pytest.mark.parametrize("ways", [1, 4])


@pytest.fixture(scope="module")
def sponges(build, catalog, shared_object, target):
    toolchain = build(target, "mac/poly1305").toolchain
    core = RecipeBook(catalog, toolchain).recipe(catalog.piece("core", target, {}))
    objects = make_all([core], "building").objects[core]
    return ctypes.CDLL(shared_object("sponges", f"-I{catalog.root}/impls/shims", *objects))


def assert_as_hashlib(sponges, ways, name, absorbs, squeezes):
    inputs = [hashlib.shake_128(bytes([way])).digest(sum(absorbs)) for way in range(ways)]
    outputs = [ctypes.create_string_buffer(sum(squeezes) + len(GUARD)) for _ in inputs]
    steps = [*absorbs, -1, *squeezes, -1]
    (sponges.one_way if ways == 1 else sponges.four_way)(
        (ctypes.c_void_p * ways)(*map(ctypes.addressof, outputs)),
        (ctypes.c_char_p * ways)(*inputs),
        *HASHES[name],
        (ctypes.c_int * len(steps))(*steps),
    )
    length = [sum(squeezes)] if name.startswith("shake") else []
    expected = [hashlib.new(name, one).digest(*length) + GUARD for one in inputs]
    assert [one.raw for one in outputs] == expected, (name, absorbs, squeezes)


def test_every_input_length_up_to_three_blocks(sponges, ways):
    for name, (rate, _) in HASHES.items():
        for length in range(3 * rate + 2):
            assert_as_hashlib(sponges, ways, name, [length], [hashlib.new(name).digest_size or 32])


def test_every_output_length_up_to_three_blocks(sponges, ways):
    for name in ("shake_128", "shake_256"):
        for length in range(3 * HASHES[name][0] + 2):
            assert_as_hashlib(sponges, ways, name, [34], [length])


def test_split_absorbs_and_squeezes(sponges, ways):
    splits = st.lists(LENGTHS, max_size=5)

    @given(st.sampled_from(["shake_128", "shake_256"]), splits, splits)
    def check(name, absorbs, squeezes):
        assert_as_hashlib(sponges, ways, name, absorbs, squeezes)

    check()
