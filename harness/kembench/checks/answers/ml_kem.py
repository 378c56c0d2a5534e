"""The checks that only ML-KEM has: NIST's ACVP vectors, and the key checks of FIPS 203."""

from collections.abc import Mapping
from pathlib import Path

from kembench.checks.answers.acvp_kem import acvp_kem_tests
from kembench.checks.answers.kem_tests import run_test
from kembench.checks.answers.under_test import VariantUnderTest, flip
from kembench.checks.answers.vector_files import Suite
from kembench.errors import CheckError
from kembench.worker.session import KeyRefusal, Rejection


def check_acvp(tested: VariantUnderTest) -> str:
    passed = 0
    for mode in ("keyGen", "encapDecap"):
        path = Path(f"tests/ACVP_Vectors/ML-KEM-{mode}-FIPS203/internalProjection.json")
        suite = Suite(path, "ACVP", acvp_kem_tests(Path("ACVP"), tested.liboqs_file(str(path))))
        for test in suite.select(tested.variant)[0]:
            run_test(tested, test)
            passed += 1
    return f"ACVP ({passed} tests)"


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
        except (KeyRefusal, Rejection):
            refused = True
        if refused != checking:
            raise CheckError(f"{case}: {operation} {'refused' if refused else 'accepted'} it")
    return "bad keys refused" if checking else "key checks off"
