"""The example hybrid of ML-KEM-768 and X25519. As a program, it prints its response file."""

from Crypto.Protocol import DH

from model import nist
from model.hashes import sha3_256
from model.interfaces import Draw
from model.variants import kem

BYTES = 32
VECTORS = 2
ML_KEM = kem("ml-kem-768/fo")


def public_value(secret: bytes) -> bytes:
    return DH.import_x25519_private_key(secret).public_key().export_key(format="raw")


def exchange(secret: bytes, theirs: bytes, ct: bytes, pk: bytes) -> bytes:
    return DH.key_agreement(
        static_priv=DH.import_x25519_private_key(secret),
        static_pub=DH.import_x25519_public_key(theirs),
        kdf=lambda shared: sha3_256(bytes(shared) + ct + pk),
    )


class Hybrid:
    def keygen(self, draw: Draw) -> tuple[bytes, bytes]:
        pk, sk = ML_KEM.keygen(draw)
        secret = draw(BYTES)
        return pk + public_value(secret), sk + secret + public_value(secret)

    def encaps(self, pk: bytes, draw: Draw) -> tuple[bytes, bytes]:
        ct, first = ML_KEM.encaps(pk[:-BYTES], draw)
        secret, theirs = draw(BYTES), pk[-BYTES:]
        share = public_value(secret)
        return ct + share, sha3_256(first + exchange(secret, theirs, share, theirs))

    def decaps(self, sk: bytes, ct: bytes) -> bytes:
        first, share = ML_KEM.decaps(sk[: -2 * BYTES], ct[:-BYTES]), ct[-BYTES:]
        return sha3_256(first + exchange(sk[-2 * BYTES : -BYTES], share, share, sk[-BYTES:]))


def response_file() -> str:
    """Each vector also has a changed ciphertext, with its rejection key."""
    hybrid, blocks = Hybrid(), []
    for count in range(VECTORS):
        seed = nist.kem_seed(count)
        draw = nist.drbg(seed)
        pk, sk = hybrid.keygen(draw)
        ct, ss = hybrid.encaps(pk, draw)
        changed = bytes([ct[0] ^ 1]) + ct[1:]
        fields = {"seed": seed, "pk": pk, "sk": sk, "ct": ct, "ss": ss}
        fields |= {"ct_n": changed, "ss_n": hybrid.decaps(sk, changed)}
        lines = (f"{name} = {value.hex().upper()}\n" for name, value in fields.items())
        blocks.append(f"count = {count}\n{''.join(lines)}")
    return "\n".join(blocks)


if __name__ == "__main__":
    print(response_file(), end="")
