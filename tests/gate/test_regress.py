"""`regress` and `calibrate` as a user runs them, in scratch git repositories."""

import json
import shutil

import pytest
from kembench.build.upstream import locate_pinned
from kembench.cli.calibrate import SCENARIOS
from support.commands import PrivateCopy
from support.repositories import commit_all, git

COUNTING = ("--counter", "instructions")
SHORT = ("--set", "bytes=64")
DRIVER = "impls/drivers/mac.c"
TAGGING = "    return mac->tag("
LOOP = "for (volatile int turn = 0; turn < 20000; turn++) {}"
SLOWDOWN = (DRIVER, TAGGING, f"    if (self->driver->length == 64) {LOOP}\n{TAGGING}")
WRONG_ANSWER = ("catalog/macs.toml", 'mac = "{mac}", tag', 'mac = "poly1305", tag')
"""Every MAC becomes Poly1305."""


class Repository(PrivateCopy):
    def regress(self, *arguments, exits=0):
        options = ("--base", "HEAD", *arguments)
        if "--target" not in arguments:
            options += ("--target", "ref", *COUNTING)
        done = self.kembench("regress", *options, exits=exits)
        return done.stdout or done.stderr

    def add_variant(self, name):
        with (self.root / "catalog" / "macs.toml").open("a") as rules:
            rules.write(f'\n[[rules]]\nlike = "mac/{{mac}}"\nname = "{name}"\n')


@pytest.fixture
def repository(tmp_path):
    made = Repository(tmp_path / "scratch repository")
    shutil.rmtree(made.root / "harness")  # The installed package serves, with its bytecode.
    commit_all(made.root)
    return made


def line_of(summary, start):
    (line,) = (one for one in summary.splitlines() if one.startswith(start))
    return line


def test_commit_passes_against_itself_even_if_archives_omit_files(repository):
    (repository.root / ".gitattributes").write_text("mac.c export-ignore\n")
    commit_all(repository.root)
    summary = repository.regress("mac/poly1305", *SHORT)
    assert summary.startswith("## kembench: passed\n")
    assert "| +0.00% | exact |" in line_of(summary, "| mac/poly1305 tag bytes=64 ")
    assert "base bytes" not in summary


def test_slowdown_fails_by_name_and_the_checkout_is_untouched(repository, contents):
    repository.plant(*SLOWDOWN)
    (repository.root / "staged").write_text("staged")
    git(repository.root, "add", "staged")
    (repository.root / "untracked").write_text("untracked")
    before = contents(repository.root)
    summary = repository.regress("mac/poly1305", "--set", "bytes=64,65", exits=1)
    assert line_of(summary, "| mac/poly1305 tag bytes=64 | ref | +").endswith("**regressed** |")
    assert ".git/index" in before
    assert contents(repository.root) == before


def test_slowdown_of_every_twentieth_call_fails_on_counts(repository):
    repository.plant(
        DRIVER, TAGGING, f"static int calls;\nif (++calls % 20 == 0) {LOOP}\n{TAGGING}"
    )
    summary = repository.regress("mac/poly1305", *SHORT, exits=1)
    mean, tail = line_of(summary, "| ref | mac/poly1305 tag bytes=64 |").split("|")[3:5]
    assert mean.startswith(" **+")
    assert tail.startswith(" **+")
    assert "these functions grew: run +" in line_of(summary, "- mac/poly1305 tag bytes=64 on ref: ")


def test_cortex_m4_shows_counts_and_growth(repository, require_target):
    hoard = "    volatile char hoard[4096];\n    for (int at = 0; at < 4096; at++) hoard[at] = 0;\n"
    call = "    KB_MAC(tag, key"
    repository.plant("impls/mac/one_time.c", call, f"{hoard}    (void)hoard[0];\n{call}")
    target = require_target("cortex-m4")
    summary = repository.regress("mac/poly1305", *SHORT, "--target", target, exits=1)
    assert "| emulated instructions | **regressed** |" in summary
    stack = line_of(summary, "| mac/poly1305 tag bytes=64 | cortex-m4 | stack |")
    assert 3500 < int(stack.split("|")[-2].replace(",", "")) < 4500
    assert "| +" in line_of(summary, "| mac/poly1305 all | cortex-m4 | code |")


def test_modelled_cycles_show_what_instructions_hide(repository, require_target):
    """The base is as an earlier release: it has another calling convention."""
    call, targets = "    KB_MAC(tag, key", repository.root / "catalog" / "targets.toml"
    hundred = '    __asm__ volatile(".rept 100; mul ip, r0, r0; .endr" ::: "ip");\n'
    repository.plant("impls/mac/one_time.c", call, hundred + call)
    today = targets.read_text()
    repository.plant("catalog/targets.toml", "-mfloat-abi=hard", "-mfloat-abi=soft")
    git(repository.root, "commit", "-am", "Multiply")
    targets.write_text(today)
    repository.plant("impls/mac/one_time.c", "mul ip", "udiv ip")
    # The calling convention alone moves the count by a few percent with some compilers.
    threshold = ("--threshold", "10%")
    options = ("mac/poly1305", *SHORT, *threshold, "--target", require_target("cortex-m4"))
    assert "| emulated instructions | passed |" in repository.regress(*options)
    summary = repository.regress(*options, "--counter", "modelled", exits=1)
    assert "| modelled cycles | **regressed** |" in summary
    assert "the modelled cycles went from" in summary
    assert f" +{100 * (7 - 1)} (" in summary


@pytest.mark.parametrize("name", ["ref", "cortex-m4"])
def test_a_base_whose_worker_speaks_an_earlier_protocol_is_counted(
    repository, require_target, name
):
    today, earlier = "kb_put_costs(answer, 2 +", "kb_put_costs(answer + 1, 1 +"
    repository.plant("impls/worker/batch.c", today, earlier)
    git(repository.root, "commit", "-am", "Answer with one number fewer")
    repository.plant("impls/worker/batch.c", earlier, today)
    options = ("mac/poly1305", *SHORT, "--target", require_target(name), *COUNTING)
    assert "| emulated instructions | passed |" in repository.regress(*options)


def test_lost_variant_fails(repository):
    rules = repository.root / "catalog" / "macs.toml"
    without = rules.read_text()
    repository.add_variant("mac/{mac}-extra")
    commit_all(repository.root)
    rules.write_text(without)
    summary = repository.regress("mac/poly1305-extra", *SHORT, exits=1)
    assert "**Lost**\n\n- mac/poly1305-extra on ref\n" in summary


def test_new_variant_passes_but_not_alone(repository):
    repository.add_variant("mac/{mac}-extra")
    operations = ("--op", "tag", "--op", "encaps")  # The base has neither `tag` nor `bytes`.
    summary = repository.regress("mac/poly1305-extra", "kyber512/fo", *operations, *SHORT)
    assert "**New**\n\n- mac/poly1305-extra on ref\n" in summary
    assert summary.startswith("## kembench: passed where comparable\n")
    assert ": 1 passed. **Not compared: 1 new.** Outputs: 1 the same, 0 changed." in summary
    alone = repository.regress("mac/poly1305-extra", *SHORT, exits=2)
    assert alone.startswith("## kembench: nothing was compared\n")


def test_wrong_answer_fails_in_the_head_and_is_a_remark_in_the_base(repository):
    rules = repository.root / "catalog" / "macs.toml"
    right = rules.read_text()
    repository.plant(*WRONG_ANSWER)
    summary = repository.regress("mac/gmac", *SHORT, exits=1)
    assert "**Failed**\n\n- mac/gmac on ref: " in summary
    commit_all(repository.root)
    rules.write_text(right)
    summary = repository.regress("mac/gmac", "mac/poly1305", *SHORT)
    assert "- mac/gmac on ref is not compared, as the base fails" in summary
    assert "1 passed" in summary


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--base", "no-such-branch"), "git knows no commit 'no-such-branch'"),
        (("--base=--help",), "git knows no commit"),
        (("mac/poly1306",), "mac/poly1305"),
        (("mac/gmac", "--op", "decaps"), "no selected variant has the operation 'decaps'"),
    ],
)
def test_bad_usage(repository, arguments, message):
    assert message in repository.regress(*arguments, exits=2)


def test_needs_a_repository(kembench):
    outside = kembench.using(GIT_CEILING_DIRECTORIES=kembench.folder.parent)
    assert "not in a git repository" in outside("regress", "--base", "HEAD", exits=2).stderr
    assert "--base REF" in outside("regress", exits=2).stderr


def test_own_checkout_of_liboqs(kembench, catalog, tmp_path):
    pinned, own = locate_pinned(catalog, "liboqs").folder, tmp_path / "my liboqs"
    kyber = "src/kem/kyber/pqcrystals-kyber_kyber512_ref"
    for folder in ("src/common/pqclean_shims", "src/common/sha3", kyber):
        shutil.copytree(pinned / folder, own / folder)
    commit_all(own)
    chosen = ("kyber512/fo", "--op", "encaps", "--target", "ref", *COUNTING)
    chosen += ("--source", f"liboqs={own}")

    kembench("bench", *chosen, "--out", tmp_path / "run")
    record = (tmp_path / "run" / "run.json").read_text()
    assert json.loads(record)["environments"][0]["libraries"]["liboqs"].startswith("own checkout")
    assert own.name not in record

    source, hashing = own / kyber / "kem.c", "  hash_g(kr, buf, 2*KYBER_SYMBYTES);"
    source.write_text(source.read_text().replace(hashing, f"{LOOP}\n{hashing}", 1))
    summary = kembench("regress", *chosen, exits=1).stdout
    assert "Compared your sources with the pinned sources" in summary
    assert "1 regressed" in summary
    inside = type(kembench)(own)
    assert "1 regressed" in inside("regress", *chosen, "--base", "HEAD", exits=1).stdout


def test_calibrate_prints_its_table(kembench):
    with kembench.start(
        "calibrate", "mac/poly1305", "--runs", "1", "--threshold", "50%"
    ) as process:
        output, errors = process.communicate()
    assert process.returncode in (0, 1), errors  # Whether it meets its aim is up to the machine.
    assert "3 measurements on" in output
    rows = [line.split()[:2] for line in output.splitlines()]
    assert all([scenario, "1"] in rows for scenario in SCENARIOS)
