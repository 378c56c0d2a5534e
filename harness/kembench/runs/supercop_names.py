"""How SUPERCOP spells what we name."""

import re

from kembench.base.digests import digest_of
from kembench.base.names import VariantName

OPERATIONS = {"keypair_cycles": "keygen", "enc_cycles": "encaps", "dec_cycles": "decaps"}
SIZES = {
    "publickeybytes": "pk",
    "secretkeybytes": "sk",
    "outputbytes": "ss",
    "ciphertextbytes": "ct",
}
ABIS = {"x86_64": "amd64", "aarch64": "aarch64"}


def primitive_name(variant: str) -> str:
    """Letters and digits alone: `mlkem768` for `ml-kem-768/fo`, `mlkem768etmgmac` for its EtM."""
    name = VariantName.parse(variant)
    if name.is_imported:
        return name.without_primitive.partition("@")[0]
    squashed = re.sub(r"[^a-z0-9]", "", variant.lower().removesuffix("/fo"))
    is_users = name.is_outside_kem or name.is_outside_pke
    if is_users and not re.fullmatch(r"ext/[a-z0-9]+|pke-[a-z0-9]+/.*", variant):
        return squashed + digest_of(variant)[:6]  # Two users' names must not become one.
    return squashed


def implementation_name(target: str, parameters: dict[str, int], build: str | None = None) -> str:
    settings = (f"{name.replace('_', '')}{value}" for name, value in sorted(parameters.items()))
    return "-".join([re.sub(r"[^A-Za-z0-9]", "", target), *settings, *filter(None, [build])])
