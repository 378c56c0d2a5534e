"""NIST's .rsp files, as people save them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kembench.checks.answers.drbg import vector_seeds
from kembench.checks.answers.rsp import read_responses
from kembench.errors import InputError
from model import nist
from model.variants import KEMS
from support.paths import EXAMPLES


@pytest.fixture(scope="module")
def text():
    blocks = ["# Kyber512\n"]
    for count, seed in zip(range(2), vector_seeds(), strict=False):
        vector = nist.vector(KEMS["kyber512/fo"], count)
        fields = {
            "seed": seed,
            **{name: getattr(vector, name) for name in ("pk", "sk", "ct", "ss")},
        }
        lines = (f"{name} = {value.hex().upper()}\n" for name, value in fields.items())
        blocks.append(f"count = {count}\n{''.join(lines)}")
    return "\n".join(blocks)


def vectors(folder, content):
    (folder / "kat.rsp").write_bytes(content)
    return [one.fields for one in read_responses(folder / "kat.rsp")]


def test_every_way_of_saving_gives_the_same_vectors(text, tmp_path):
    saved = [
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        text.lower().rstrip().encode(),
        text.replace("\n", " # remark\n").encode("utf-16"),
    ]
    expected = vectors(tmp_path, text.encode())
    assert len(expected) == 2
    assert all(vectors(tmp_path, content) == expected for content in saved)


def test_a_cut_inside_a_vector_is_placed(text, tmp_path):
    @settings(max_examples=60)
    @given(st.integers(text.index("count = 1") + 1, len(text.rstrip()) - 1))
    def check(length):
        with pytest.raises(InputError, match=r"line \d+"):
            vectors(tmp_path, text[:length].encode())

    check()
    with pytest.raises(InputError, match="empty"):
        vectors(tmp_path, b"# nothing\n")


def test_a_kem_is_held_to_the_file(kembench, text, tmp_path):
    path = tmp_path / "kat.rsp"
    path.write_text(text)
    assert "2 vectors" in kembench("kat", "kyber512/fo", "--rsp", path).stdout
    path.write_text(text[:-3] + f"{int(text[-3:], 16) ^ 1:02X}\n")
    assert "count = 1: ss" in kembench("kat", "kyber512/fo", "--rsp", path, exits=1).stderr


@pytest.mark.parametrize("option", ["--rsp", "--vectors"])
def test_own_kem_needs_no_pattern(kembench, text, tmp_path, option):
    (tmp_path / "kat.rsp").write_text(text)
    own = f"--impl=toy={EXAMPLES / 'kem'}"
    output = kembench("kat", own, option, tmp_path / "kat.rsp", exits=1).stdout
    assert output.startswith("FAIL  ext/toy")
    assert "pk has 800 bytes" in output
