"""The signature schemes, randomized as liboqs builds them."""

import json
import subprocess
import sys
from copy import copy
from dataclasses import dataclass
from functools import cache

from dilithium_py.dilithium import Dilithium2, Dilithium3, Dilithium5
from dilithium_py.dilithium.dilithium import Dilithium as DilithiumScheme
from dilithium_py.ml_dsa import ML_DSA_44, ML_DSA_65, ML_DSA_87
from dilithium_py.ml_dsa.ml_dsa import ML_DSA

from model.interfaces import Draw, Signature


@dataclass(frozen=True)
class MlDsa:
    """FIPS 204, hedged, with an empty context."""

    scheme: ML_DSA | DilithiumScheme
    signature_bytes: int

    def keygen(self, draw: Draw) -> tuple[bytes, bytes]:
        return self._drawing_from(draw).keygen()

    def sign(self, sk: bytes, message: bytes, draw: Draw) -> bytes:
        return self._drawing_from(draw).sign(sk, message)

    def verify(self, pk: bytes, message: bytes, signature: bytes) -> bool:
        try:
            return self.scheme.verify(pk, message, signature)
        except (ValueError, IndexError):  # How dilithium-py refuses a malformed hint.
            return False

    def _drawing_from(self, draw: Draw) -> ML_DSA | DilithiumScheme:
        scheme = copy(self.scheme)
        scheme.random_bytes = draw
        return scheme


class Dilithium(MlDsa):
    """Round 3. dilithium-py derives the masking seed rho', and randomized signing draws it."""

    def sign(self, sk: bytes, message: bytes, draw: Draw) -> bytes:
        scheme, seed = copy(self.scheme), draw(64)
        scheme._expand_mask_vector = lambda _, nonce: self.scheme._expand_mask_vector(seed, nonce)
        return scheme.sign(sk, message)


@dataclass(frozen=True)
class Falcon:
    """Padded Falcon, from the `kembench` command, so not independent of the code under test.

    `answers` stores nothing from it unless its first NIST vector has upstream's digest.
    """

    name: str
    signature_bytes: int

    def keygen(self, draw: Draw) -> tuple[bytes, bytes]:
        keys = _call(self.name, "keygen", random=draw(48))
        return keys["pk"], keys["sk"]

    def sign(self, sk: bytes, message: bytes, draw: Draw) -> bytes:
        random = draw(40) + draw(48)
        return _call(self.name, "sign", sk=sk, message=message, random=random)["signature"]

    def verify(self, pk: bytes, message: bytes, signature: bytes) -> bool:
        answer = _call(self.name, "verify", pk=pk, message=message, signature=signature)
        return answer["valid"] == b"\1"


@cache
def _call(name: str, op: str, **fields: bytes) -> dict[str, bytes]:
    request = json.dumps({"op": op} | {field: one.hex() for field, one in fields.items()})
    command = [sys.executable, "-m", "kembench", "call", f"sig/{name}", "--target", "ref"]
    result = subprocess.run(command, input=request, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(f"no {op} from sig/{name}: {result.stdout}{result.stderr}")
    answer = json.loads(result.stdout)
    return {field: bytes.fromhex(one) for field, one in answer.items() if field != "unused_random"}


SIGNATURES: dict[str, Signature] = {
    "dilithium2": Dilithium(Dilithium2, 2420),
    "dilithium3": Dilithium(Dilithium3, 3293),
    "dilithium5": Dilithium(Dilithium5, 4595),
    "ml-dsa-44": MlDsa(ML_DSA_44, 2420),
    "ml-dsa-65": MlDsa(ML_DSA_65, 3309),
    "ml-dsa-87": MlDsa(ML_DSA_87, 4627),
    "falcon512": Falcon("falcon512", 666),
    "falcon1024": Falcon("falcon1024", 1280),
}
