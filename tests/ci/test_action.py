"""The steps of action.yml, as GitHub would run them in a user's repository."""

import base64
import re
import shutil
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from support.paths import ROOT
from support.script_runner import Runner

ACTION = (ROOT / "action.yml").read_text()
WRONG_ANSWER = "    m[0] ^= 1;\n"
LEAK = '    if (m[0] & 1) __asm__ volatile("nop");\n'
SLOWDOWN = "    for (int i = 0; i < 600; i++) shake256(again, 32, ct, 32);\n"


class Repository(Runner):
    def __init__(self, folder):
        folder.mkdir()
        super().__init__(folder)
        self.git("init", "--initial-branch=main")

    def git(self, *arguments):
        author = ("-c", "user.name=A", "-c", "user.email=a@example.invalid")
        return self.run("git", *author, *arguments).stdout.strip()

    def commit(self, message="A change"):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def step(self, script, exits=0, **variables):
        """Gives the step's outputs and its summary. It sets only what action.yml or GitHub does."""
        step = next(one for one in ACTION.split("- name:") if f"/{script.name}" in one)
        for name in variables:
            assert f" {name}: " in step or not name.startswith(("INPUT_", "EVENT_", "BASE_"))
        files = {
            name: self.folder.parent / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")
        }
        for path in files.values():
            path.write_text("")
        self.log = self.run(script, exits=exits, **files, **variables)
        outputs, summary = (path.read_text() for path in files.values())
        return dict(line.split("=", 1) for line in outputs.splitlines()), summary

    def find_base(self, event, exits=0, **variables):
        script = ROOT / "ci/action-base.sh"
        outputs, _ = self.step(script, exits, GITHUB_EVENT_NAME=event, **variables)
        return outputs.get("commit")

    def check(self, base, exits=0, **inputs):
        # So wide a threshold settles at the first look, however busy the machine.
        inputs = {"folder": "my kem", "targets": "ref", "threshold": "50%"} | inputs
        variables = {f"INPUT_{name.upper()}": value for name, value in inputs.items()}
        return self.step(ROOT / "ci/action-check.sh", exits, BASE_COMMIT=base, **variables)[1]


@pytest.fixture
def origin(tmp_path):
    return Repository(tmp_path / "origin")


@pytest.fixture
def check_out(origin, tmp_path):
    """check_out() fetches only the origin's HEAD, as actions/checkout does."""

    def checked_out(depth=("--depth=1",)):
        clone = Repository(tmp_path / "a checkout")
        clone.git("remote", "add", "origin", origin.folder.as_uri())
        clone.git("fetch", *depth, "origin", "HEAD")
        clone.git("checkout", "--detach", "FETCH_HEAD")
        return clone

    return checked_out


def headings(summary):
    return re.findall(r"^## (.*)", summary, re.MULTILINE)


def test_a_pull_request_is_compared_with_what_it_was_merged_into(origin, check_out):
    stale = origin.commit()
    origin.git("switch", "--create", "fork")
    origin.commit("Theirs")
    origin.git("switch", "main")
    target = origin.commit("Ours")
    origin.git("merge", "--no-ff", "fork", "--message", "Trial")
    merge, clone = origin.git("rev-parse", "HEAD"), check_out()
    assert clone.find_base("pull_request", EVENT_BASE=stale, GITHUB_SHA=merge) == target
    # A workflow may check out something other than GitHub's merge.
    assert clone.find_base("pull_request", EVENT_BASE=stale, GITHUB_SHA="1" * 40) == stale


def test_a_push_is_compared_with_what_was_there_before(origin, check_out):
    before, parent, _ = (origin.commit(message) for message in ("1", "2", "3\n\nparent of all"))
    clone = check_out()
    assert clone.find_base("push", EVENT_BASE=before) == before
    assert clone.find_base("push", EVENT_BASE="0" * 40) == parent
    assert clone.find_base("push", EVENT_BASE="1" * 40) == parent
    assert clone.find_base("workflow_dispatch", EVENT_BASE="") == parent


def test_a_named_base_wins_and_a_full_clone_stays_full(origin, check_out):
    first = origin.commit()
    origin.git("switch", "--create", "stable")
    stable = origin.commit("Stable")
    origin.git("switch", "main")
    clone = check_out(depth=())
    assert clone.find_base("push", INPUT_BASE="origin/stable", EVENT_BASE=first) == stable
    assert clone.git("rev-parse", "--is-shallow-repository") == "false"
    assert clone.find_base("push", exits=2, INPUT_BASE="absent") is None
    assert clone.find_base("push", EVENT_BASE="0" * 40) == "none"


def test_the_token_goes_to_githubs_server_once_and_to_no_other(origin):
    seen = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers.get_all("Authorization"))
            self.send_error(404)

    origin.commit()
    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        origin.git("remote", "add", "origin", f"{address}/kem.git")
        settings = {"INPUT_BASE": "stable", "INPUT_TOKEN": "toy", "no_proxy": "127.0.0.1"}
        origin.find_base("push", 2, GITHUB_SERVER_URL="https://example.invalid", **settings)
        origin.git("config", f"http.{address}/.extraheader", "Authorization: left by the checkout")
        origin.find_base("push", 2, GITHUB_SERVER_URL=address, **settings)
        server.shutdown()
    assert seen == [None, [f"Basic {base64.b64encode(b'x-access-token:toy').decode()}"]]


@pytest.mark.parametrize(
    ("planted", "outcomes", "detail"),
    [
        (WRONG_ANSWER, ["failed", None, "failed"], "FAIL  ext/mine ref"),
        (LEAK, ["passed", "failed", "passed"], "kem.c:"),
        (SLOWDOWN, ["passed", "passed", "failed"], "**regressed**"),
    ],
    ids=["wrong answer", "leak", "slowdown"],
)
def test_each_fault_fails_the_job_and_all_three_checks_run(
    toy_kem, origin, check_out, planted, outcomes, detail
):
    toy_kem(origin.folder / "my kem")
    before = origin.commit()
    toy_kem(origin.folder / "my kem", planted)
    origin.commit()
    clone = check_out()
    summary = clone.check(clone.find_base("push", EVENT_BASE=before), exits=1)
    titles = ("Known answers", "Constant time", "kembench")
    for heading, title, outcome in zip(headings(summary), titles, outcomes, strict=True):
        assert heading.startswith(f"{title}: {outcome or ''}"), summary
    assert detail in summary
    assert " ...\n" not in summary
    assert "::error" in clone.log.stdout


@pytest.mark.parametrize("earlier", ["no folder", "no KEM", "wrong answer"])
def test_a_new_or_mended_kem_passes_with_a_warning(toy_kem, origin, earlier):
    folder = origin.folder / "my kem"
    if earlier != "no folder":
        toy_kem(folder, WRONG_ANSWER)
    if earlier == "no KEM":
        (folder / "api.h").unlink()
    base = origin.commit()
    toy_kem(folder)
    assert headings(origin.check(base))[2] == "kembench: nothing was compared"
    assert "::warning" in origin.log.stdout


def test_changed_outputs_pass_if_an_input_says_so(toy_kem, origin):
    source = toy_kem(origin.folder / "my kem") / "kem.c"
    base = origin.commit()
    drawn = "randombytes(sk + REJECTION_AT, CRYPTO_BYTES);"
    source.write_text(source.read_text().replace(drawn, f"{drawn} sk[REJECTION_AT] ^= 1;"))
    assert "- ext/mine on ref, keygen: sk differs" in origin.check(
        base, allow_changed_outputs="true"
    )


def test_the_base_of_a_submodule_is_fetched(origin, tmp_path):
    library = Repository(tmp_path / "library")
    old, _ = library.commit("Old"), library.commit("New")
    origin.git("clone", "--depth=1", library.folder.as_uri(), "a lib")
    origin.git("update-index", "--add", "--cacheinfo", f"160000,{old},a lib")
    origin.git("commit", "--message", "Pin")
    base, _ = origin.git("rev-parse", "HEAD"), origin.commit()
    assert origin.find_base("push", EVENT_BASE=base) == base
    assert origin.git("-C", "a lib", "cat-file", "-t", old) == "commit"


def test_a_sound_kem_passes_and_a_config_may_name_it(toy_kem, origin):
    toy_kem(origin.folder / "kem", '    if (sk[PK_AT] & 1) __asm__ volatile("nop");\n')
    (origin.folder / "own.toml").write_text('[impl.toy]\nfolder = "kem"\npublic = [[256, 768]]\n')
    summary = origin.check(origin.commit(), folder="", config="own.toml")
    assert "clean: ext/toy ref" in summary
    assert [heading.partition(": ")[2] for heading in headings(summary)] == ["passed"] * 3
    assert "::" not in origin.log.stdout


@pytest.mark.parametrize(
    ("base", "exits", "outcome"), [("", 2, "could not run"), ("none", 0, "nothing to compare")]
)
def test_without_a_base_the_other_checks_still_run(toy_kem, origin, base, exits, outcome):
    toy_kem(origin.folder / "my kem")
    expected = ["Known answers: passed", "Constant time: passed", f"Regression gate: {outcome}"]
    assert headings(origin.check(base, exits)) == expected


def test_a_missing_folder_fails_every_check_and_is_no_shell_code(origin):
    summary = origin.check(origin.commit(), exits=2, folder="$(touch ran)")
    assert [": could not run" in heading for heading in headings(summary)] == [True] * 3
    assert summary.count("$(touch ran)") == 3
    assert not (origin.folder / "ran").exists()


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"folder": ""}, "a 'folder' or a 'config'"),
        ({"folder": "", "config": "empty.toml"}, "[impl.NAME]"),
        ({"undecided": "maybe"}, "warn or fail"),
        ({"allow_broken_base": "yes"}, "true or false"),
    ],
)
def test_inputs_that_would_gate_nothing_are_refused(origin, inputs, message):
    (origin.folder / "empty.toml").touch()
    assert origin.check("none", exits=2, **inputs) == ""
    assert message in origin.log.stderr


def test_the_cache_keys_follow_the_compiler_and_the_sources(origin, tmp_path):
    copy = tmp_path / "the action"
    for name in ("ci", "impls", "catalog"):
        shutil.copytree(ROOT / name, copy / name)
    for name in ("packages.sh", "venv.sh"):
        (copy / "ci" / name).write_text(f'#!/bin/sh\necho "{name} $* ${{NO_ARM:-}}"\n')

    def install():
        return origin.step(copy / "ci/action-install.sh", RUNNER_TEMP=tmp_path, CC="toycc")[0]

    origin.fake("toycc", "echo 13")
    first = install()
    assert origin.log.stdout.startswith("packages.sh reproduce 1\nvenv.sh reproduce")
    assert set(re.findall(r"steps\.install\.outputs\.([\w-]+)", ACTION)) == first.keys()
    assert install() == first
    origin.fake("toycc", "echo 14")
    second = install()
    assert [name for name in first if first[name] != second[name]] == ["builds-key"]
    (copy / "impls/upstream/Cargo.lock").write_text("")
    third = install()
    assert [name for name in first if third[name] != second[name]] == ["builds-key", "crates-key"]
