"""The rewired decoders: each distinct one, the checks that guard them, and the stored key."""

import re
import resource
import subprocess
import sys

import pytest
from kembench.build.upstream import locate
from kembench.catalog.selection import select
from kembench.checks.answers.keys import key_file, recall_key
from kembench.runs.folder import RunFolder
from kembench.stats.shares import share_finding

BIT_SLICED_2019 = [f"mceliece{name}-2019" for name in ("348864", "460896f", "6960119f", "8192128f")]
SUBSET = {
    "ref": ["mceliece348864", *BIT_SLICED_2019],
    "avx2": ["mceliece348864", "mceliece6960119f", "mceliece8192128f", *BIT_SLICED_2019],
}


def decoder_text(catalog, primitive, target):
    piece = catalog.pieces_of(catalog.variants[f"{primitive}/fo"], target)[1]
    path = locate(catalog, piece.upstream).folder / piece.upstream_folders[0] / "decrypt.c"
    return re.sub(r"PQCLEAN_MCELIECE\d+F?_|\s+", "", path.read_text())


@pytest.mark.parametrize("target", SUBSET)
def test_the_subset_has_every_distinct_decoder(catalog, target):
    every = [variant.name.removesuffix("/fo") for variant in select(catalog, ["mceliece*/fo"])]
    assert len(every) == 20
    texts = [
        {decoder_text(catalog, name, target) for name in names} for names in (every, SUBSET[target])
    ]
    assert texts[0] == texts[1]


def test_each_distinct_decoder(kembench, target):
    endings = {
        "fo": "upstream (first vector)",
        "etm-kmac256": "wrong weights rejected",
        "etm-unchecked-gmac": "wrong weights accepted, as the control must",
    }
    names = [f"{primitive}/{one}" for primitive in SUBSET[target] for one in endings]
    lines = kembench("kat", *names, "--target", target).stdout.splitlines()
    for line, ending in zip(lines, [*endings.values()] * len(SUBSET[target]), strict=True):
        assert re.search(rf"; {re.escape(ending)}; [\w ]+ of ct changed; ", line)


@pytest.mark.parametrize(
    ("path", "old", "new", "message"),
    [
        (
            "impls/primitives/mceliece_checked.c",
            "KB_CHECK_FIRST_ENTRY 1",
            "KB_CHECK_FIRST_ENTRY 0",
            "t - 1 errors, tagged for the decoder's output: ss is not the rejection key",
        ),
        (
            "impls/primitives/mceliece.c",
            "unchecked ? decode_unchecked : decode",
            "unchecked ? decode : decode_unchecked",
            "ss is not the rejection key",
        ),
    ],
    ids=["weight alone", "no check"],
)
def test_a_weaker_check_is_caught(private_copy, target, path, old, new, message):
    private_copy.plant(path, old, new)
    result = private_copy.kembench("kat", "mceliece348864/etm-gmac", "--target", target, exits=1)
    assert message in result.stderr


def test_a_run_records_how_often_forgeries_pass(kembench, tmp_path):
    options = ("--op", "encaps", "--budget", "0.001", "--target", "ref", "--out", tmp_path)
    kembench("bench", "mceliece348864-2019/etm*-poly1305", *options)
    findings = RunFolder(tmp_path).read_run().findings
    rates = {(one.variant.partition("/")[2], one.operation): one.value for one in findings}
    assert 25 < rates.pop(("etm-unchecked-poly1305", "extra-error")) < 60
    assert list(rates.values()) == [0, 0, 0]


@pytest.mark.parametrize("primitive", ["mceliece348864", "mceliece348864-2019"])
def test_attempts_are_counted(kembench, require_target, tmp_path, primitive):
    config = tmp_path / "attempts.toml"
    config.write_text(
        f'targets = "{require_target("avx2")}"\nbudget = 0.001\n[[bench]]\n'
        f'variants = "{primitive}/fo"\noperations = "encaps"\ncount_attempts = 6\n'
    )
    kembench("reproduce", config, "--out", tmp_path / "run")
    (finding,) = RunFolder(tmp_path / "run").read_run().findings
    assert finding.low < 29 < finding.high < 100


def test_wilson_interval():
    finding = share_finding("v", "t", "o", {}, "m", 5, 10)
    assert (finding.low, finding.value, finding.high) == pytest.approx((23.66, 50, 76.34), abs=0.01)


def test_the_key_is_made_once_and_again_if_damaged(private_copy, build):
    # A core of its own gives this test a key that no other test reads.
    private_copy.plant("impls/core/core.c", "no piece of the variant", "none of the pieces")
    name = "mceliece348864/fo"
    built = build("ref", name, catalog=private_copy.catalog()).variants[name]
    private_copy.kembench("kat", name, "--target", "ref")
    key, made = recall_key(built), key_file(built).stat().st_ino
    private_copy.kembench("kat", "mceliece348864/etm-gmac", "--target", "ref")
    assert key_file(built).stat().st_ino == made
    key_file(built).write_bytes(bytes(sum(map(len, key.keys.values()))))
    private_copy.kembench("kat", name, "--target", "ref")
    assert recall_key(built) == key


def test_the_largest_set_needs_no_large_stack(build):
    build("avx2", "mceliece8192128f/fo")
    command = [sys.executable, "-m", "kembench", "call", "mceliece8192128f/fo", "--target", "avx2"]
    answer = subprocess.run(
        command,
        input=b'{"op": "keygen"}',
        capture_output=True,
        check=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, 1 << 20)),
    )
    assert len(answer.stdout) > 2 * 1357824


def test_a_missing_back_end_is_reported(private_copy, require_target):
    line = 'on.avx2 = { backend = "avx2", variables = { flavour = "avx2", FLAVOUR = "AVX2" } }'
    private_copy.plant("catalog/ntru-saber.toml", line, "on.avx2 = false")
    result = private_copy.kembench("bench", "saber/fo", "--target", require_target("avx2"), exits=2)
    assert "saber/fo: it has no avx2 back end" in result.stderr
