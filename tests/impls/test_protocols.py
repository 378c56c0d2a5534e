"""Whole protocol transcripts from `kembench call`, against the model."""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from model import answers, transcripts
from model.hashes import shake256_stream

GROUPS = ("gake-fsxy", "gake-fo-ake")
WITHOUT_STORED_ANSWERS = ("ml-kem-768/plus-gmac", "kyber768/fo")


def variants(*kems):
    return [f"{kem}/{protocol}" for kem in kems for protocol in transcripts.protocols_over(kem)]


def group_of(parties, variant):
    return {"parties": parties} if variant.endswith(GROUPS) else {}


def modelled(variant, seed, **parameters):
    """The model's transcript, and exactly the bytes that it drew."""
    stream, drawn = shake256_stream(seed), []

    def draw(length):
        drawn.append(stream(length))
        return drawn[-1]

    return transcripts.run(variant, draw, **parameters), b"".join(drawn)


def assert_as_model(client, variant, seed, **parameters):
    expected, random = modelled(variant, seed, **parameters)
    assert client("run", random=random, **parameters) == expected


@pytest.mark.parametrize("variant", variants("ml-kem-512/fo"))
def test_any_random_stream_gives_the_models_transcript(call, target, variant):
    @settings(max_examples=4, phases=[Phase.generate])
    @given(st.binary(max_size=32))
    def check(seed):
        assert_as_model(call(variant, target), variant, seed, **group_of(2, variant))

    check()


@pytest.mark.parametrize("parties", [2, 3, 7])
@pytest.mark.parametrize("protocol", GROUPS)
def test_a_group_gives_the_models_transcript(call, target, protocol, parties):
    variant = f"ml-kem-512/fo/{protocol}"
    assert_as_model(call(variant, target), variant, b"group", parties=parties)


@pytest.mark.parametrize("variant", variants(*WITHOUT_STORED_ANSWERS))
def test_a_kem_without_stored_answers_gives_the_models_transcript(call, target, variant):
    assert variant.rpartition("/")[0] not in answers.PROTOCOL_KEMS
    assert_as_model(call(variant, target), variant, b"other", **group_of(3, variant))


@pytest.mark.parametrize("protocol", ["fsxy", "fo-ake"])
def test_key_checks_do_not_change_a_transcript(call, target, protocol):
    variant = f"ml-kem-512/fo/{protocol}"
    expected, random = modelled(variant, b"unchecked")
    assert call(variant, target)("run", random=random, key_checks=0) == expected


@pytest.mark.parametrize("variant", variants("ml-kem-512/fo"))
def test_a_run_needs_every_byte_that_the_model_draws(call, variant):
    parties = group_of(2, variant)
    _, random = modelled(variant, b"short", **parties)
    assert "random" in call(variant, "ref")("run", random=random[:-1], **parties)["error"]


@pytest.mark.parametrize(
    ("variant", "file", "right", "wrong"),
    [
        ("kyber512/fo/fsxy", "fsxy.c", "{b->pk, self->kem->pk_bytes}", "{b->pk, 0}"),
        ("kyber768/fo/gake-fsxy", "group.c", "group->members[j].id,", "group->members[0].id,"),
    ],
    ids=["a public key is not hashed", "the members are not hashed, over another KEM"],
)
def test_kat_finds_a_mistake_that_all_parties_share(private_copy, variant, file, right, wrong):
    private_copy.kembench("kat", variant, "--target", "ref")
    private_copy.plant(f"impls/protocols/{file}", right, wrong)
    result = private_copy.kembench("kat", variant, "--target", "ref", exits=1)
    assert "key" in result.stdout + result.stderr
