"""The comparison of outputs, on builds with planted changes."""

from dataclasses import replace

import pytest
from kembench.build.outside.catalog import load_catalog
from kembench.catalog.additions import Additions, Implementation
from kembench.gate.outputs import SCRIPTS, compare_outputs
from kembench.measure.faults import VariantFault
from kembench.worker.session import Opened

BAD = "decaps of a bad ciphertext"
EDITS = {
    "same": ("kem.c", "", ""),
    "secret": ("kem.c", "CRYPTO_BYTES);\n    lwe_encrypt", "CRYPTO_BYTES);\nss[5]++;lwe_encrypt"),
    "rejection": ("kem.c", "memcpy(input, sk + REJECTION_AT,", "memcpy(input, sk + PK_AT,"),
    "longer": ("api.h", "SECRETKEYBYTES 800", "SECRETKEYBYTES 801"),
    "refuses": ("kem.c", "lwe_decrypt(m, ct, sk);", "lwe_decrypt(m, ct, sk); if (*m) return 1;"),
    "crashes": ("kem.c", "lwe_decrypt(m, ct, sk);", "lwe_decrypt(m, ct, sk); __builtin_trap();"),
}


def with_variant(build, name, other, **changes):
    """The build, in which `name` stands for the other variant."""
    built = build.variants[other]
    return replace(
        build, variants={name: replace(built, variant=replace(built.variant, **changes))}
    )


def differences(base, head, name):
    parameters = head.variants[name].variant.as_checked({})
    changes = compare_outputs(base, head, name, parameters, 1)
    return {(one.operation, one.difference) for one in changes}


@pytest.fixture(scope="module")
def toy(toy_kem, build, tmp_path_factory):
    """toy(edit) gives a build whose `kem` has that edit."""
    own = {}
    for name, (file, old, new) in EDITS.items():
        path = toy_kem(tmp_path_factory.mktemp(name)) / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
        own[name] = Implementation(path.parent)
    whole = build("ref", "ext/*", catalog=load_catalog(Additions(implementations=own)))
    return lambda name, **changes: with_variant(whole, "kem", f"ext/{name}", **changes)


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ("same", set()),
        ("secret", {("encaps", "ss differs"), ("decaps", "ss differs")}),
        ("rejection", {(BAD, "ss differs")}),
        ("longer", {("sizes", "sk had 800 bytes, and has 801")}),
        ("refuses", {(one, "only the head rejects it explicitly") for one in ("decaps", BAD)}),
    ],
)
def test_a_change_is_laid_on_its_operation_and_field(toy, edit, expected):
    assert differences(toy("same"), toy(edit), "kem") == expected


@pytest.mark.parametrize("in_base", [True, False])
def test_a_crash_is_laid_on_its_side(toy, in_base):
    sides = ("crashes", "same") if in_base else ("same", "crashes")
    with pytest.raises(VariantFault) as fault:
        differences(*map(toy, sides), "kem")
    assert (fault.value.in_twin, fault.value.failure.stage) == (in_base, "worker")


@pytest.mark.parametrize(("edit", "keys", "changes"), [("same", 0, 0), ("rejection", 2, 1)])
def test_a_slow_key_is_made_once_and_only_if_the_code_differs(
    toy, monkeypatch, edit, keys, changes
):
    operations, call = [], Opened.call

    def noted_call(opened, operation, *arguments, **inputs):
        operations.append(operation)
        return call(opened, operation, *arguments, **inputs)

    monkeypatch.setattr(Opened, "call", noted_call)
    found = differences(toy("same", slow_keygen=True), toy(edit, slow_keygen=True), "kem")
    assert (operations.count("keygen"), len(found)) == (keys, changes)


@pytest.mark.parametrize(
    ("name", "other", "expected"),
    [
        ("mac/gmac", "mac/poly1305", ("tag", "tag differs")),
        ("kyber512/fo/ake", "ml-kem-512/fo/ake", ("run", "key_a differs")),
        ("sig/dilithium2", "sig/ml-dsa-44", ("sizes", "sk had 2,528 bytes, and has 2,560")),
    ],
)
def test_other_kinds(build, name, other, expected):
    both = build("ref", name, other)
    assert differences(both, both, name) == set()
    assert expected in differences(both, with_variant(both, name, other), name)


def test_every_kind_has_a_script(catalog):
    assert {len(SCRIPTS.keys() & kind.calls.keys()) for kind in catalog.kinds.values()} == {1}
