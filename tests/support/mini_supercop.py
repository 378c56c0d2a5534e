"""A miniature SUPERCOP tree. Its subroutines compute nothing of use, but tell which one ran."""

from pathlib import Path

MACROS = """
crypto_core crypto_core_OUTPUTBYTES
crypto_hashblocks crypto_hashblocks_STATEBYTES
crypto_hash crypto_hash_BYTES
crypto_kem_keypair crypto_kem_enc crypto_kem_dec crypto_kem_BYTES
"""
PROTOTYPES = """
int crypto_core(unsigned char *out);
int crypto_hashblocks(unsigned char *out);
int crypto_hash(unsigned char *out);
"""
KEM_API = """
#define CRYPTO_PUBLICKEYBYTES 8
#define CRYPTO_SECRETKEYBYTES 8
#define CRYPTO_CIPHERTEXTBYTES 8
#define CRYPTO_BYTES 8
"""
KEM = """
#include <string.h>
#include "crypto_kem.h"
#include "randombytes.h"
%s
int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    randombytes(pk, 8);
    %s
    memcpy(sk, pk, 8);
    return 0;
}
int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    randombytes(ct, 8);
    for (int i = 0; i < 8; i++) ss[i] = ct[i] ^ pk[i];
    return 0;
}
int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    for (int i = 0; i < 8; i++) ss[i] = ct[i] ^ sk[i];
    return 0;
}
"""
XKCP_TARGETS = """<build>
<fragment name="libXKCP.a" inherits="Sponge Spare Absent"/>
<fragment name="generic64lc" inherits="plain"/>
<fragment name="generic64" inherits="plain"/>
<fragment name="AVX2" inherits="wide"/>
</build>"""
XKCP_HIGH = """<build>
<fragment name="Sponge"><config>HAS_SPONGE</config><h>lib/Sponge.h</h><c>lib/Sponge.c</c></fragment>
<fragment name="Spare"><h>lib/Spare.h</h><c>lib/Spare.c</c></fragment>
</build>"""
XKCP_LOW = """<build>
<fragment name="plain"><h>lib/plain/P-SnP.h</h><c>lib/plain/P-plain.c</c></fragment>
<fragment name="wide"><h>lib/wide/P-SnP.h</h><c>lib/wide/P-wide.c</c></fragment>
</build>"""


class MiniSupercop:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.write(
            {
                "do-part": "",
                "MACROS": MACROS,
                "PROTOTYPES.c": PROTOTYPES,
                "cryptoint/crypto_int8.h": "extern volatile signed char crypto_int8_optblocker;\n",
                "cryptoint/int8_optblocker.c": "volatile signed char crypto_int8_optblocker;\n",
                "cryptoint/intN_optblocker.c": "a template, and not C",
            }
        )

    def write(self, files: dict[str, str], inside: str = "") -> Path:
        folder = self.root / inside
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        return folder

    def subroutine(
        self,
        path: str,
        body: str = "",
        head: str = "",
        architectures: str = "",
        constant_time: bool = True,
    ) -> Path:
        """`body` writes to `out`. Each has a global helper, which clashes without a namespace."""
        operation = path.partition("/")[0]
        code = (
            f'#include "{operation}.h"\n{head}\n'
            "int CRYPTO_NAMESPACE(helper)(void) { return 0; }\n"
            f"int {operation}(unsigned char *out) {{ {body} return CRYPTO_NAMESPACE(helper)(); }}\n"
        )
        files = {"code.c": code, "api.h": "#define CRYPTO_BYTES 3\n"}
        if architectures:
            files["architectures"] = architectures
        if constant_time:
            files |= {"goal-constbranch": "", "goal-constindex": ""}
        return self.write(files, path)

    def kem(self, head: str = "", body: str = "", name: str = "toy") -> Path:
        """`body` writes to `pk`, which is otherwise random."""
        files = {"api.h": KEM_API, "kem.c": KEM % (head, body)}
        return self.write(files, f"crypto_kem/{name}/ref")

    def keccak(self) -> None:
        """sponge() gives 1 with the plain permutation, and 2 with the wide one."""
        files = {
            "Makefile.build": XKCP_TARGETS,
            "lib/HighLevel.build": XKCP_HIGH,
            "lib/LowLevel.build": XKCP_LOW,
            "lib/Sponge.h": '#include "config.h"\n#ifdef HAS_SPONGE\n#include "P-SnP.h"\n'
            "int sponge(void);\n#endif\n",
            "lib/Sponge.c": '#include "Sponge.h"\nint sponge(void) { return permute(); }\n',
            "lib/Spare.h": "int spare(void);\n",
            "lib/Spare.c": "int spare(void) { return 9; }\n",
        }
        for number, name in enumerate(("plain", "wide"), 1):
            files[f"lib/{name}/P-SnP.h"] = "int permute(void);\n"
            files[f"lib/{name}/P-{name}.c"] = f"int permute(void) {{ return {number}; }}\n"
        self.write(files, "k")
