"""Files in the formats of Wycheproof, ACVP and CCTV, and longer response files, from the model."""

import io
import json
import os
from contextlib import ExitStack
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kembench.checks.answers.under_test import Depth, VariantUnderTest, flip
from kembench.checks.answers.vector_files import check_vector_file, vet_vector_file
from kembench.errors import CheckError, InputError
from kembench.worker.session import Refusal, Worker
from model.variants import kem

NAME, SET = "ml-kem-512/fo", "ML-KEM-512"
D, Z, M = (bytes([value]) * 32 for value in (1, 2, 3))
EK, DK = kem(NAME).keygen(io.BytesIO(D + Z).read)
C, K = kem(NAME).encaps(EK, io.BytesIO(M).read)
BAD_C, BAD_EK, BAD_DK = flip(C, 5), b"\xff\xff" + EK[2:], flip(DK, -64)
REJECTION = kem(NAME).rejection_key(DK, BAD_C)
RESPONSE = {"z": Z, "d": D, "msg": M, "seed": bytes(48), "pk": EK, "sk": DK}
RESPONSE |= {"ct_n": BAD_C, "ss_n": REJECTION, "ct": C, "ss": K}


def as_json(document):
    return json.dumps(document, default=bytes.hex)


def assignments(**fields):
    return "".join(f"{name} = {value.hex()}\n" for name, value in fields.items() if value)


def response(**changes):
    return "count = 0\n" + assignments(**RESPONSE | changes)


def wycheproof(*tests):
    groups = [
        {
            "type": kind,
            "parameterSet": fields.get("set", SET),
            "tests": [{"tcId": number, "result": "valid"} | fields],
        }
        for number, (kind, fields) in enumerate(tests, 1)
    ]
    return as_json({"algorithm": "ML-KEM", "testGroups": groups})


def acvp(*tests, mode="encapDecap"):
    groups = [
        {"parameterSet": SET, **group, "tests": [{"tcId": number} | fields]}
        for number, (group, fields) in enumerate(tests, 1)
    ]
    return as_json({"vsId": 1, "algorithm": "ML-KEM", "mode": mode, "testGroups": groups})


def results(*tests, **header):
    groups = [{"tests": [{"tcId": number} | fields]} for number, fields in enumerate(tests, 1)]
    return as_json({"vsId": 1, "testGroups": groups} | header)


KEYGEN = ("MLKEMKeyGen", {"seed": D + Z, "ek": EK, "dk": DK})
INVALID = {"result": "invalid", "m": M, "c": b"", "K": b""}
SHORT_KEY = ("MLKEMEncapsTest", INVALID | {"ek": EK[1:]})
WYCHEPROOF = wycheproof(
    KEYGEN,
    ("MLKEMEncapsTest", {"ek": EK, "m": M, "c": C, "K": K}),
    ("MLKEMTest", {"seed": D + Z, "ek": EK, "c": BAD_C, "K": REJECTION}),
    ("MLKEMEncapsTest", INVALID | {"ek": BAD_EK}),
    ("MLKEMDecapsValidationTest", {"result": "invalid", "dk": BAD_DK, "c": C}),
    SHORT_KEY,
    ("MLKEMTest", {"result": "invalid", "seed": D, "c": C}),
    ("MLKEMEncapsTest", INVALID | {"ek": bytes(1184), "set": "ML-KEM-768"}),
    ("MLKEMNew", {}),
)
ENCAPS, DECAPS = {"function": "encapsulation"}, {"function": "decapsulation"}
EK_CHECK, DK_CHECK = {"function": "encapsulationKeyCheck"}, {"function": "decapsulationKeyCheck"}
ACVP = acvp(
    (ENCAPS, {"ek": EK, "m": M, "c": C, "k": K}),
    (DECAPS | {"dk": DK}, {"c": BAD_C, "k": REJECTION}),
    (DECAPS | {"keyFormat": "seed"}, {"d": D, "z": Z, "c": C, "k": K}),
    (EK_CHECK, {"ek": EK, "testPassed": True}),
    (EK_CHECK, {"ek": BAD_EK, "testPassed": False}),
    (DK_CHECK, {"dk": DK, "testPassed": True}),
    (DK_CHECK, {"dk": BAD_DK, "testPassed": False}),
    (DK_CHECK, {"testPassed": False}),
)
ACVP_KEYGEN = acvp(({}, {"d": D, "z": Z, "ek": EK, "dk": DK}), mode="keyGen")
CCTV = assignments(d=D, z=Z, ek=EK, dk=DK, m=M, K=K, c=C) + "s[0] = {1, 2}\n"


@pytest.fixture(scope="module")
def under_test(build):
    """By the value of key_checks."""
    made = build("ref", NAME)
    built = made.variants[NAME]
    with ExitStack() as stack:
        worker = stack.enter_context(Worker(made, counts=False))
        yield [
            VariantUnderTest(made, built, one, worker.open(built, one), Depth.STANDARD, [])
            for one in ({"key_checks": 0}, {"key_checks": 1})
        ]


@pytest.fixture
def check(under_test, tmp_path):
    def checked(text, tested=under_test[1], name="file", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return check_vector_file(tested, tmp_path / name).removeprefix(f"{name}: ")

    return checked


PASSING = {
    WYCHEPROOF: "Wycheproof (1 answered by keygen, 1 answered by encaps, "
    "1 answered by keygen + decaps, 1 refused by encaps, 1 refused by decaps), not checked: "
    "2 with an input of the wrong length, 1 for ML-KEM-768, 1 of the type MLKEMNew",
    ACVP: "ACVP (1 answered by encaps, 2 answered by decaps, 1 accepted by encaps, "
    "1 refused by encaps, 1 accepted by decaps, 1 refused by decaps), "
    "not checked: 1 without the key to check",
    f'[{{"acvVersion": "1.0"}}, {ACVP_KEYGEN}]': ("ACVP (1 answered by keygen)"),
    CCTV: "CCTV (1 answered by keygen, 1 answered by encaps + decaps)",
    # The draft's hash of this d is the standard's of D at rank 2.
    CCTV.replace(D.hex(), D.hex() + "02", 1): "CCTV (1 answered by encaps + decaps), "
    "not checked: 1 of the key generation of FIPS 203's draft",
    assignments(dk=DK, c=BAD_C, K=REJECTION): "CCTV (1 answered by decaps)",
    f"{BAD_EK.hex()}\n" * 2: "CCTV (2 refused by encaps)",
    response() + response(seed=None): "response file (2 vectors, 2 with rejection keys)",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", PASSING, ids=range(len(PASSING)))
def test_each_test_is_counted_for_what_it_shows(check, text, encoding):
    assert check(text, encoding=encoding) == PASSING[text]


def test_without_key_checks_invalid_keys_do_not_count(check, under_test):
    assert check(BAD_EK.hex(), under_test[0]) == (
        "CCTV (nothing checked), not checked: 1 to be refused only at key_checks=1"
    )


def test_code_that_has_no_such_setting_must_refuse_invalid_keys(check, under_test):
    with pytest.raises(CheckError, match="test 4: encaps accepted an invalid input"):
        check(WYCHEPROOF, replace(under_test[0], parameters={}))


def changed(text, value):
    assert value.hex() in text
    return text.replace(value.hex(), flip(value, -1).hex())


FAILING = {
    changed(WYCHEPROOF, DK): "test 1: sk differs",
    changed(WYCHEPROOF, C): "test 2: ct differs",
    changed(WYCHEPROOF, K): "test 2: ss differs",
    changed(WYCHEPROOF, REJECTION): "test 3: decapsulated ss differs",
    WYCHEPROOF.replace(BAD_DK.hex(), DK.hex()): "test 5: decaps accepted an invalid input",
    changed(ACVP, K): "test 1: ss differs",
    changed(ACVP, REJECTION): "test 2: decapsulated ss differs",
    acvp((EK_CHECK, {"ek": BAD_EK, "testPassed": True})): "test 1: encapsulation refused",
    acvp((DK_CHECK, {"dk": DK, "testPassed": False})): "test 1: decaps accepted",
    changed(CCTV, K): "ss differs",
    f"{BAD_EK.hex()}\n{EK.hex()}": "line 2: encaps accepted",
    response(ss_n=K): "count = 0, ct_n and ss_n: decapsulated ss differs",
    response(d=Z, z=D): "pk differs from the known answer; keygen draws z before d",
    response(msg=M[:16]): "ct differs .*; encaps drew 32 random bytes, and the file gives it 16",
    response(d=Z + Z): "pk differs .*; keygen drew 64 random bytes, and the file gives it 96",
}


@pytest.mark.parametrize("text", FAILING, ids=FAILING.values())
def test_a_wrong_answer_is_named(check, text):
    with pytest.raises(CheckError, match=FAILING[text]):
        check(text)


def test_an_overrun_is_no_refusal(check, under_test):
    class Overrunning:
        def call(self, *_, **__):
            raise Refusal("it overran a buffer")

    with pytest.raises(CheckError, match="line 1: it overran a buffer"):
        check(BAD_EK.hex(), replace(under_test[1], opened=Overrunning()))


BAD_FILES = {
    wycheproof(): "no test of .* applies to ml-kem-512/fo .*: it has none",
    wycheproof(SHORT_KEY): "no test of .* it has 1 with an input of the wrong length",
    wycheproof(("MLKEMNew", {"set": "ML-KEM-768"})): "no test of .* it has 1 for ML-KEM-768",
    wycheproof(("MLKEMKeyGen", KEYGEN[1] | {"result": "acceptable"})): "1 that may pass or be",
    wycheproof(("MLKEMKeyGen", KEYGEN[1] | {"result": "Valid"})): r"tests\[1\].result",
    wycheproof(("MLKEMKeyGen", KEYGEN[1] | {"dk": b""})): "test 1: its sk has 0 bytes",
    wycheproof(("MLKEMKeyGen", KEYGEN[1] | {"dk": 7})): "dk: expected a string of hex digits",
    wycheproof(("MLKEMTest", {"seed": D + Z, "c": C})): "test 1 has no K",
    wycheproof(("\ud800\n", {})): r"testGroups\[1\].type",
    acvp((EK_CHECK, {"ek": EK}), (DECAPS, {"k": K})): "test 1 has no testPassed",
    acvp((ENCAPS, {"ek": EK, "m": M})): "put expectedResults.json beside it",
    results({"k": K}): "put prompt.json beside it",
    '{"algorithm": "ML-DSA", "testGroups": []}': "vectors for 'ML-DSA'",
    '{"testGroups": [], "testGroups": []}': "'testGroups' is given twice",
    f"// vectors\n{ACVP}": "line 1 starts neither JSON nor a response or CCTV file: '// vectors'",
    "{}": "must hold one object with testGroups",
    WYCHEPROOF[:-9]: "is not valid JSON",
    "[" * 100_000: "nested too deeply",
    "[" + "1" * 5000 + "]": "is not valid JSON",
    "[" + " " * (8 << 20): "larger than the limit of 8,388,608 bytes",
    assignments(d=D, dk=DK, c=C, K=K): "has no z",
    CCTV + CCTV: "line 9: d is given twice",
    f"{BAD_EK.hex()}\n{BAD_EK.hex()[2:]}": "line 2: no pk of ML-KEM has 799 bytes",
    response(ss_n=None): "its ss_n is missing",
    response(ct_n=C[1:]): "its ct_n is missing or has the wrong length",
    response(z=None): "its z is missing",
    response() + response(ct_n=None, ss_n=None): "line 12 is cut off: its ct_n is missing",
}


@pytest.mark.parametrize("text", BAD_FILES, ids=BAD_FILES.values())
def test_a_bad_file_is_refused_with_its_cause(check, text):
    with pytest.raises(InputError, match=BAD_FILES[text]):
        check(text)


def test_a_pipe_is_refused_and_not_waited_for(catalog, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="a pipe"):
        vet_vector_file(tmp_path / "pipe", catalog.variants[NAME])


def test_a_prompt_is_joined_with_its_own_results(check, tmp_path):
    prompt = acvp((ENCAPS, {"ek": EK, "m": M}), (EK_CHECK, {"ek": BAD_EK}))
    answers = ({"c": C, "k": K}, {"testPassed": False})
    (tmp_path / "v1_prompt.json").write_text(prompt)
    summary = "ACVP (1 answered by encaps, 1 refused by encaps)"
    assert check(results(*answers), name="v1_expectedResults.json") == summary
    assert check(prompt, name="v1_prompt.json") == summary
    for other in (results(answers[0]), results(*answers, vsId=2), results(*answers, mode="keyGen")):
        with pytest.raises(InputError, match="not of the same tests"):
            check(other, name="v1_expectedResults.json")


def test_any_damage_gives_a_verdict_or_a_clear_error(check):
    scraps = st.sampled_from(["", "null", "[]", "{}", '"', "0", "=", "\n", "#", "count = 1\n"])

    @settings(max_examples=150)
    @given(st.sampled_from(range(len(PASSING))), st.data())
    def damage(choice, data):
        text = list(PASSING)[choice]
        marks = [place for place, character in enumerate(text) if character in '{}[]:,"=\n']
        start, end = sorted(data.draw(st.sampled_from(marks)) + shift for shift in (0, 1))
        try:
            summary = check(text[:start] + data.draw(scraps) + text[end:])
        except (CheckError, InputError):
            return
        assert "nothing checked" not in summary

    damage()


def test_kat_checks_every_file_and_vets_them_first(kembench, tmp_path):
    files = {"good.json": ACVP, "good.rsp": response(), "bad.txt": EK.hex()}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    good, rsp, bad = (tmp_path / name for name in files)
    command = ("kat", NAME, "--target", "ref")
    output = kembench(*command, "--rsp", good, "--vectors", rsp, "--vectors", bad, exits=1)
    assert "key_checks=1, bad.txt, line 1: encaps accepted an invalid input" in output.stderr
    assert "good.json: ACVP (1 answered by encaps" in output.stdout
    assert "good.rsp: response file (1 vectors, 1 with rejection keys)" in output.stdout
    refused = kembench("kat", "ml-kem-768/fo", "--vectors", good, exits=2).stderr
    assert "it has 8 for ML-KEM-512" in refused
    assert "building" not in refused
