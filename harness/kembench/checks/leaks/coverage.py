"""What a run under Valgrind has left unchecked."""

from collections.abc import Iterator

from kembench.checks.leaks.disassembly import disassemble
from kembench.checks.leaks.memcheck import Watched, real_cpu_features
from kembench.checks.leaks.probed import ProbedVariant

PLANTED = ("branch", "address", "division", "floating-point division")
LIBOQS_DEFAULT_SOURCE = {"getentropy", "fopen", "fread"}
"""liboqs's own build always holds its default random source, which the adapter replaces."""

UNMARKED = {
    "keygen": "nothing in its secret key comes from randombytes",
    "encaps": "nothing in the secret that it encapsulates comes from randombytes",
    "decaps": "nothing in the secret that it decapsulates comes from secret bytes of the key",
}


def gaps_and_notes(probed: ProbedVariant, watched: Watched) -> tuple[list[str], list[str]]:
    """A gap rules out a pass. A note says how far a pass reaches."""
    if watched.failure:
        return [watched.failure], []
    if missed := _missed_plants(probed, watched):
        return [
            f"the check missed a planted leak ({', '.join(missed)}), so it would miss a real one; "
            "look for a compiler flag such as -DNVALGRIND"
        ], []
    gaps, notes = list(_unmarked_secrets(probed, watched)), []
    users: set[str] = set()
    libraries: set[str] = set()
    for piece, binary in probed.under_test:
        code = disassemble(binary.path)
        if piece.outside_folder or piece.root or probed.is_from_checkout(piece):
            users |= code.cpu_queries
        elif code.cpu_queries:
            # Our glue around OpenSSL asks only to clean up after the code that OpenSSL picked.
            libraries.add(piece.upstream or ("OpenSSL" if code.uses_openssl else piece.name))
        if code.uses_openssl:
            libraries.add("OpenSSL")
    if (users or libraries) and (hidden := real_cpu_features(probed) - watched.cpu_features):
        lacking = f"Valgrind's CPU lacks {', '.join(sorted(hidden))}"
        if users:
            gaps.append(
                f"it asks the CPU for its features ({', '.join(sorted(users))}), and {lacking}"
            )
        notes += [
            f"{name} picks its code by the CPU, and {lacking}; its code for those did not run"
            for name in sorted(libraries)
        ]
    return gaps, notes


def _missed_plants(probed: ProbedVariant, watched: Watched) -> list[str]:
    control = probed.control.binaries[-1].path
    found = {
        one.kind
        for one in (*watched.observations, *disassemble(control).divisions)
        if one.frames and one.frames[0].binary == control.name
    }
    return [kind for kind in PLANTED if kind not in found]


def _unmarked_secrets(probed: ProbedVariant, watched: Watched) -> Iterator[str]:
    sources: set[str] = set()
    for piece, binary in probed.under_test:
        unused = LIBOQS_DEFAULT_SOURCE if piece.cmake else set()
        sources |= disassemble(binary.path).random_sources - unused
    if sources:
        yield (
            f"it can draw its own randomness ({', '.join(sorted(sources))}), "
            "and only bytes from randombytes are marked as secret"
        )
        return
    for operation, reason in UNMARKED.items():
        owed = probed.built.variant.is_kem or f"unmarked.{operation}" in watched.numbers
        if owed and f"marked.{operation}" not in watched.numbers:
            yield reason
