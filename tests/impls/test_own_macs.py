"""Our own MACs against OpenSSL's, called in this process so that a test can place the buffers."""

import ctypes
import hashlib
from ctypes import c_size_t, c_void_p
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

FAMILIES = [("portable", "ref"), ("mac", "avx2")]
"""The variants FAMILY/MAC, each with a native target to run them on."""
TAGS = [(mac, 16) for mac in ("poly1305", "gmac", "cmac", "kmac256")]
TAGS += [("kmac256", 24), ("kmac256", 32)]
ALIGNMENT = 64
FILLER = b"\xa5"


class Placed:
    """Bytes that start `offset` past an aligned address, with filler on both sides."""

    def __init__(self, data, offset):
        self._buffer = ctypes.create_string_buffer(len(data) + 4 * ALIGNMENT)
        base = ctypes.addressof(self._buffer)
        self._start, self._length = -base % ALIGNMENT + ALIGNMENT + offset, len(data)
        self._buffer.raw = self._padded(data)
        self.address = c_void_p(base + self._start)

    def _padded(self, data):
        return (FILLER * self._start + data).ljust(len(self._buffer), FILLER)

    def read(self):
        data = self._buffer.raw[self._start : self._start + self._length]
        assert self._buffer.raw == self._padded(data), "it wrote outside the buffer"
        return data


class Mac:
    def __init__(self, glue, built, name, tag_bytes):
        core, piece = (ctypes.CDLL(binary.path) for binary in built.binaries[:2])
        self._glue, self._tag_bytes = glue, tag_bytes
        self._mac = glue.open_mac(core.kb_core, piece.kb_piece, name.encode(), b"%d" % tag_bytes)
        assert self._mac

    def __call__(self, key, message, offsets=(0, 0, 0)):
        buffers = list(map(Placed, (bytes(self._tag_bytes), key, message), offsets))
        addresses = (one.address for one in buffers)
        assert self._glue.write_tag(c_void_p(self._mac), *addresses, c_size_t(len(message))) == 0
        tag, *inputs = (one.read() for one in buffers)
        assert inputs == [key, message]
        return tag

    def leaves_upper_state_dirty(self, length):
        return self._glue.leaves_upper_state_dirty(c_void_p(self._mac), c_size_t(length))


@pytest.fixture(scope="module")
def glue(catalog, shared_object):
    includes = (f"-I{catalog.root}/impls/{folder}" for folder in ("include", "shims"))
    library = ctypes.CDLL(shared_object("own_macs", *includes))
    library.open_mac.restype = c_void_p
    return library


@pytest.fixture(
    scope="module",
    params=[(*family, *tag) for family in FAMILIES for tag in TAGS],
    ids=lambda row: "-".join(map(str, row)),
)
def assert_as_openssl(request, build, glue):
    family, target, name, tag_bytes = request.param
    variants = (f"{family}/{name}", f"mac/{name}-openssl")
    built = [build(target, *variants).variants[variant] for variant in variants]
    assert ["openssl" in one.backend for one in built] == [False, True]
    ours, theirs = (Mac(glue, one, name, tag_bytes) for one in built)

    def check(key, message, offsets=(0, 0, 0)):
        assert ours(key, message, offsets) == theirs(key, message), (len(message), offsets)

    return check


def seeded(length):
    """A key, and a message of that length."""
    stream = hashlib.shake_128(b"%d" % length).digest(32 + length)
    return stream[:32], stream[32:]


def test_every_length_up_to_4096(assert_as_openssl):
    for length in range(4097):
        assert_as_openssl(*seeded(length), (length % 7, length % 5, length % 61))


def test_unaligned_buffers(assert_as_openssl):
    for offset in range(1, 33):
        for length in (1, 16, 47, 300, 1088):
            assert_as_openssl(*seeded(length), (offset, 33 - offset, offset))


def test_all_ones_and_all_zeros(assert_as_openssl):
    """Ones make the longest carries. Under r = 1, they leave Poly1305's sum around its modulus."""
    for key in (b"\xff" * 32, bytes(32), b"\1" + bytes(15) + b"\xff" * 16):
        for length in (*range(301), 1568, 4096):
            assert_as_openssl(key, b"\xff" * length)
            assert_as_openssl(key, bytes(length))


def test_any_key_and_message(assert_as_openssl):
    offsets = st.tuples(*[st.integers(0, ALIGNMENT - 1)] * 3)
    messages = st.binary(max_size=300) | st.integers(0, 5000).map(lambda size: seeded(size)[1])

    @settings(max_examples=60)
    @given(st.binary(min_size=32, max_size=32), messages, offsets)
    def check(key, message, offsets):
        assert_as_openssl(key, message, offsets)

    check()


@pytest.mark.skipif(
    "xgetbv1" not in Path("/proc/cpuinfo").read_text(), reason="the CPU cannot tell its state"
)
@pytest.mark.parametrize("name", ["poly1305", "gmac", "cmac", "kmac256"])
def test_no_tag_of_openssl_slows_the_sse_code_after_it(build, glue, name):
    variant = f"mac/{name}-openssl"
    mac = Mac(glue, build("ref", variant).variants[variant], name, 16)
    assert [length for length in range(1600) if mac.leaves_upper_state_dirty(length)] == []
