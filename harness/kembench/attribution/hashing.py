"""Tells by its name whether a function belongs to SHA-2, SHA-3 or AES, which pqm4 calls hashing."""

import re

HASH_WORD = re.compile(
    r"keccak.*|fips202.*|f1600.*|turboshake.*|c?shake(\d.*)?|kmac(\d.*)?"
    r"|sha[23](x\d+)?|sha3?(224|256|384|512).*|aes(ni|\d.*)?|rijndael.*"
)
SCHEME_NAME = re.compile(r"frodo(kem)?_?\d+_?(aes|shake)|(sphincs|slh_?dsa)_?(sha2|shake)", re.I)
"""These schemes have a hash in their own name, and so in that of every function."""
WORD_BREAK = re.compile(r"[^A-Za-z0-9]+|(?<=[a-z])(?=[A-Z])")
MASKED_KECCAK = ("kb_masked_hash", "kb_masked_prf")


def is_hashing(function: str, source: str = "", *, in_core: bool = False) -> bool:
    """`source` is the file in which the function is static, such as fips202.c."""
    # Link-time optimisation loses the file, so the core's permutations do not rely on it.
    if function in MASKED_KECCAK or (in_core and function.startswith("permute")):
        return True
    words = WORD_BREAK.split(SCHEME_NAME.sub("", f"{function} {source}"))
    return any(HASH_WORD.fullmatch(word.lower()) for word in words)
