"""The commands that describe the catalog and the machine."""

import json
import re


def test_list_gives_sizes_and_security_labels(kembench):
    listed = json.loads(kembench("list", "ml-kem-768/fo", "ml*768/plus-gmac", "--json").stdout)
    sizes = {"pk": 1184, "sk": 2400, "ss": 32}
    assert [(one["name"], one["security"], one["sizes"]) for one in listed] == [
        ("ml-kem-768/fo", "ind-cca", sizes | {"ct": 1088}),
        ("ml-kem-768/plus-gmac", "single-use-key", sizes | {"ct": 1104}),
    ]
    assert listed[0]["targets"] == ["ref", "avx2", "aarch64", "cortex-m4"]


def test_list_prints_no_data_for_a_bad_pattern(kembench):
    result = kembench("list", "kyber769/fo", "--json", exits=2)
    assert result.stdout == ""
    assert "did you mean kyber768/fo" in result.stderr


def test_doctor_finds_a_working_compiler(kembench):
    assert re.search(r"^compiler +ok ", kembench("doctor").stdout, re.MULTILINE)


def test_doctor_says_how_to_mend_a_missing_compiler(kembench):
    result = kembench.using(CC="no-such-cc")("doctor", exits=3)
    assert re.search(r"^compiler +missing .*no-such-cc", result.stdout, re.MULTILINE)
    assert "fix: install gcc" in result.stdout


def test_help_imports_nothing_slow(kembench):
    imports = kembench.using(PYTHONPROFILEIMPORTTIME=1)("--help").stderr
    assert "kembench.cli.options" in imports
    assert not re.findall(r"\| +(numpy|pydantic|matplotlib|pandas)$", imports, re.MULTILINE)
