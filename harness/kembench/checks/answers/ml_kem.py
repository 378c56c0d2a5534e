"""The checks that only ML-KEM has: NIST's ACVP vectors, and the key checks of FIPS 203."""

from collections.abc import Mapping

from kembench.checks.answers.acvp import acvp_tests
from kembench.checks.answers.under_test import VariantUnderTest, expect_bytes, flip
from kembench.errors import CheckError
from kembench.worker.session import Refusal
from kembench.worker.streams import ByteStream


def check_acvp(tested: VariantUnderTest) -> str:
    call, name = tested.opened.call, tested.variant.answers.acvp
    tests = acvp_tests(tested, "ML-KEM-{}-FIPS203", name, ("keyGen", "encapDecap"))
    for test in tests:
        given = {key: bytes.fromhex(test[key]) for key in test.keys() & {*"dzmck", "ek", "dk"}}
        if "d" in given:
            answer = call("keygen", ByteStream(given["d"] + given["z"]).draw)
            expected = {"pk": given["ek"], "sk": given["dk"]}
        elif "m" in given:
            answer = call("encaps", ByteStream(given["m"]).draw, pk=given["ek"])
            expected = {"ct": given["c"], "ss": given["k"]}
        else:
            answer = call("decaps", sk=given["dk"], ct=given["c"])
            expected = {"ss": given["k"]}
        for name, value in expected.items():
            expect_bytes(f"ACVP {test['mode']} test {test['tcId']}", name, answer[name], value)
    return f"ACVP ({len(tests)} tests)"


def check_bad_keys(tested: VariantUnderTest, good: Mapping[str, bytes]) -> str:
    """Bad keys are refused at key_checks=1, and only there: else a row would be mislabelled."""
    checking = bool(tested.parameters["key_checks"])
    requests = {
        "public key with a coefficient above q": ("encaps", {"pk": b"\xff\xff" + good["pk"][2:]}),
        "secret key with a wrong hash": ("decaps", {"sk": flip(good["sk"], -64)}),
    }
    for case, (operation, bad) in requests.items():
        try:
            tested.opened.call(operation, **tested.inputs(operation, {**good, **bad}))
            refused = False
        except Refusal:
            refused = True
        if refused != checking:
            raise CheckError(f"{case}: {operation} {'refused' if refused else 'accepted'} it")
    return "bad keys refused" if checking else "key checks off"
