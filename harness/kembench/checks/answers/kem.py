"""The known answers of a KEM. Each check yields its name once it has passed."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from kembench.checks.answers.conformance import check_conformance
from kembench.checks.answers.drbg import NIST_VECTORS, NistDrbg, vector_seeds
from kembench.checks.answers.keys import KeyPair, recall_key, remember_key
from kembench.checks.answers.ml_kem import check_acvp, check_bad_keys
from kembench.checks.answers.release import check_release
from kembench.checks.answers.rsp import check_responses
from kembench.checks.answers.subject import Depth, Subject, expect_bytes, expect_digests, flip
from kembench.checks.answers.upstream_digests import Vector, check_digest, decapsulate
from kembench.worker.session import Draw


def check_kem(subject: Subject) -> Iterator[str]:
    sources = subject.variant.answers
    vectors = _vectors(subject)
    if "model" in sources:
        answers = subject.model_answers()
        first = [next(vectors) for _ in answers]
        for vector in first:
            _check_against_model(subject, vector, answers[str(vector.count)])
        yield f"model ({len(first)} vectors, with rejection keys)"
    else:
        yield from check_conformance(subject)
        first = [next(vectors)]
    if "rsp" in sources:
        yield check_responses(subject, Path(sources["rsp"]))
    elif not subject.variant.answered:
        yield "no known answers"
    if "liboqs" in sources:
        digests = subject.liboqs_file("tests/KATs/kem/kats.json")[sources["liboqs"]]
        check_digest(subject, first[:1], digests["single"])
        yield "upstream (first vector)"
        if subject.depth >= Depth.FULL:
            rest = islice(vectors, NIST_VECTORS - len(first))
            count = check_digest(subject, chain(first, rest), digests["all"])
            yield f"upstream ({count} vectors)"
    if "release" in sources:
        yield from check_release(subject, chain(first, vectors))
    if "pqclean" in sources:
        meta = subject.upstream_path("pqclean", f"crypto_kem/{sources['pqclean']}/META.yml")
        check_digest(subject, first[:1], meta.read_text().split("nistkat-sha256:")[1].split()[0])
        yield "upstream (first vector)"
    if "wrong_weight" in sources:
        from kembench.checks.answers.wrong_weight import check_wrong_weights  # Imports numpy.

        yield from check_wrong_weights(subject, first[0].fields["pk"], first[0].fields["sk"])
    if "key_checks" in subject.parameters:
        yield check_bad_keys(subject, first[0].fields)
    if "acvp" in sources and subject.depth >= Depth.STANDARD:
        yield check_acvp(subject)


def _vectors(subject: Subject) -> Iterator[Vector]:
    for count, seed in enumerate(vector_seeds()):
        draw = NistDrbg(seed).draw
        shared = subject.variant.slow_keygen and count == 0
        key = _shared_key(subject, draw) if shared else _new_key(subject, draw)
        sent = subject.opened.call("encaps", draw, **subject.inputs("encaps", key.keys))
        yield Vector(count, {"seed": seed, **key.keys, "ct": sent["ct"], "ss": sent["ss"]})


def _new_key(subject: Subject, draw: Draw) -> KeyPair:
    draws: list[int] = []

    def noted_draw(length: int) -> bytes:
        draws.append(length)
        return draw(length)

    keys = subject.opened.call("keygen", noted_draw)
    return KeyPair({name: keys[name] for name in keys.data}, draws)


def _shared_key(subject: Subject, draw: Draw) -> KeyPair:
    """The first vector's key, which these binaries have to generate only once."""
    if key := recall_key(subject.built):
        for length in key.draws:
            draw(length)
        return key
    key = _new_key(subject, draw)
    if "model" in subject.variant.answers:
        expected = subject.model_answers()["0"]
        expect_digests("vector 0", key.keys, {name: expected[name] for name in key.keys})
    remember_key(subject.built, key)
    return key


def _check_against_model(subject: Subject, vector: Vector, expected: dict[str, str]) -> None:
    case = f"vector {vector.count}"
    found = vector.fields | {
        "reject_body": decapsulate(subject, vector, flip(vector.fields["ct"], 0)),
        "reject_tag": decapsulate(subject, vector, flip(vector.fields["ct"], -1)),
    }
    expect_digests(case, found, expected)
    expect_bytes(
        case,
        "decapsulated ss",
        decapsulate(subject, vector, vector.fields["ct"]),
        vector.fields["ss"],
    )
