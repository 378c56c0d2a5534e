"""Round 4 with prepared keys: the same bytes, every commitment checked, its cost kept apart."""

import ctypes
import hashlib

import model
import pytest
from model.answers import flip_bit
from model.exchanges import Party, identity
from support.ring import Pieces, Ring, stream

PARTIES = 7
"""Six others: one whole batch of four, and one that is filled up."""


@pytest.mark.parametrize("name", ["kyber768/fo/gake-fsxy", "ml-kem-1024/fo/gake-fo-ake"])
def test_the_transcript_is_that_of_the_plain_method(call, target, name):
    request = {"parties": PARTIES, "random": hashlib.shake_128(b"group").digest(1 << 14)}
    prepared, plain = (call(name, target)("run", prepared=one, **request) for one in (1, 0))
    assert len(prepared["session_keys"]) == PARTIES
    assert prepared == plain


@pytest.fixture(scope="module")
def pieces(shared_object, build, target):
    return Pieces(shared_object, build(target, "ml-kem-512/fo/gake-fsxy"))


@pytest.mark.parametrize("sender", [None, 0, 1, 3, 4, 5, 6])
@pytest.mark.parametrize("place", [0, -1])
def test_a_changed_commitment_is_noticed_in_every_place_of_a_batch(pieces, sender, place):
    kem, victim = model.kem("ml-kem-512/fo"), 2
    parties = [Party(identity(i), *kem.keygen(stream("all", i, "keys"))) for i in range(PARTIES)]
    ring = Ring(pieces, [parties] * PARTIES)
    room = ctypes.create_string_buffer(1 << 16)
    assert ring.members[victim].prepare(ctypes.c_void_p(ctypes.addressof(room) + 31 & -32)) == 0

    def change(mail):
        if sender is not None:
            mail[sender, victim] = [flip_bit(mail[sender, victim][0], place)]

    outcomes = ring.run(3, change).outcomes()
    assert outcomes[victim] == (outcomes[0] if sender is None else "abort4")


def test_preparation_is_reported_apart(kembench, summary, tmp_path):
    groups = ("kyber512/fo/gake-fsxy", "lightsaber/fo/gake-fsxy")
    settings = ("--set=parties=3", "--set=prepared=0,1", "--budget=0.01")
    kembench("bench", *groups, *settings, "--out", tmp_path)
    rows = summary(tmp_path)
    preparing = {row["metric"]: row for row in rows if row["operation"] == "prepare"}
    assert {(row["variant"], row["parameters"]) for row in preparing.values()} == {
        (groups[0], "parties=3;prepared=1")
    }
    assert float(preparing["cost"]["estimate"]) > 0
    assert int(preparing["memory"]["estimate"]) == 2 * (6 * 512 + 32)
    plain = {(row["variant"], row["parameters"]) for row in rows if "plain method" in row["note"]}
    assert plain == {(groups[1], "parties=3;prepared=1")}
