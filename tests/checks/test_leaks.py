"""The constant-time check fires on what is planted, and on nothing of ours."""

import re

import pytest

PLANTED = {
    "branch": 'if (m[0] & 1) __asm__ volatile("nop");\n',
    "address": "{ static volatile uint8_t table[256]; ss[0] = table[m[0]]; }\n",
    "division": "{ volatile unsigned by = 3329, out = m[0] / by; (void)out; }\n",
}
OURS = (
    "ml-kem-512/etm-*",
    "ml-kem-512/plus-poly1305",
    "ml-kem-512/fo/*",
    "ml-kem-512/ets-ml-dsa-44",
    "ml-kem-512/fo-masked",
)


@pytest.mark.parametrize("kind", PLANTED)
def test_a_planted_leak_is_found_at_its_line(toy_kem, kembench, tmp_path, kind):
    source = toy_kem(tmp_path, PLANTED[kind]) / "kem.c"
    line = source.read_text().splitlines().index(PLANTED[kind].strip()) + 1
    output = kembench("leaks", "ext/bad", "--impl", f"bad={tmp_path}", exits=1).stdout
    assert output.startswith("leak: ext/bad")
    assert f"{kind} in crypto_kem_dec (kem.c:{line})" in output


def test_a_branch_on_public_key_bytes_is_clean_once_they_are_declared(toy_kem, kembench, tmp_path):
    toy_kem(tmp_path / "kem", 'if (sk[PK_AT] & 1) __asm__ volatile("nop");\n')
    config = tmp_path / "own.toml"
    config.write_text('[impl.own]\nfolder = "kem"\n')
    kembench("leaks", "ext/own", "--config", config, exits=1)
    config.write_text(config.read_text() + "public = [[256, 768]]\n")
    assert kembench("leaks", "ext/own", "--config", config).stdout.startswith("clean")


def test_the_compiler_and_its_flags_are_the_ones_asked_for(toy_kem, kembench, tmp_path):
    conditional = (
        f"#if defined(__clang__) && defined(__OPTIMIZE_SIZE__)\n{PLANTED['branch']}#endif\n"
    )
    command = ("leaks", "ext/own", "--impl", f"own={toy_kem(tmp_path, conditional)}")
    kembench(*command)
    kembench(*command, "--cc=clang", "--cflags=-Os", exits=1)


def test_our_own_code_is_clean(kembench, target):
    output = kembench("leaks", *OURS, "--target", target).stdout
    outcomes = dict(map(reversed, re.findall(r"^(\S.*): (\S+) \w+$", output, re.MULTILINE)))
    assert len(outcomes) == 15
    assert {outcome for name, outcome in outcomes.items() if "ets" not in name} == {"clean"}


def test_an_emulated_target_is_not_called_clean(kembench, require_target):
    result = kembench("leaks", "mac/gmac", "--target", require_target("cortex-m4"), exits=3)
    assert result.stdout.startswith("not checked")
