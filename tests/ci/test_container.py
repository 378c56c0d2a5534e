"""The scripts that build and run the image, with a fake engine and the tools of macOS."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from kembench.build.upstream import locate_pinned
from kembench.errors import MachineError
from support.paths import ROOT
from support.script_runner import Runner

PORTABLE = [
    *("base-image.sh", "docker-reproduce.sh", "docker.sh", "image.sh"),
    *("common.sh", "container.sh", "engine.sh", "mounts.sh"),
]
# The only programs on PATH, each with options that its BSD namesake takes too.
BSD_TOOLS = {
    "awk": "",
    "basename": "",
    "cat": "",
    "cp": "-R",
    "date": "-u",
    "dirname": "",
    "find": "-name -path -prune -o -type -print",
    "grep": "-q",
    "gzip": "",
    "ls": "-dn",
    "mkdir": "-p -m",
    "mktemp": "-d",
    "printenv": "",
    "readlink": "",
    "rm": "-f -rf",
    "sed": "-n -E",
    "sort": "",
    "tr": "",
    "xargs": "",
}
STAND_IN = """#!/bin/sh
for word; do
  case $word in -*) ;; *) continue ;; esac
  case " {options} " in *" $word "*) continue ;; esac
  echo "{name} $word" >>"$0.refused"
  exit 64
done
exec {real} "$@"
"""
ENGINE = f"""
case $1 in
  --version) echo "${{0##*/}} version 1" ;;
  info) echo "${{INFO:-}}"; exit "${{ANSWER:-0}}" ;;
  image) exit "${{INSPECT:-0}}" ;;
  pull) exit "${{PULL:-0}}" ;;
  import) cat >/dev/null ;;
  build) [[ -z ${{KEEP:-}} ]] || cp -R "${{*: -1}}" "$KEEP"; exit "${{BUILD:-0}}" ;;
  run)
    [[ $* != *config-paths.py ]] || exec "{sys.executable}" "{ROOT}/ci/config-paths.py"
    echo ran; exit "${{RUN:-0}}" ;;
  save) echo layers; exit "${{SAVE:-0}}" ;;
esac
"""


def values(call, option):
    return [call[place + 1] for place, word in enumerate(call) if word == option]


class Container:
    """What the engine was told to run, and the files that this would show."""

    def __init__(self, call):
        self.call = call
        self.arguments = call[call.index("kembench") + 1 :]
        volumes = [one.split(":") for one in values(call, "--volume")]
        self.mounts = {Path(place): (Path(origin), not ro) for origin, place, *ro in volumes}
        assert len(self.mounts) == len(volumes), "an engine refuses two mounts in one place"

    def _on_host(self, path):
        for place in (path, *path.parents):
            if place in self.mounts:
                origin, writable = self.mounts[place]
                return origin / path.relative_to(place), writable
        return None, False

    def _resolve(self, path):
        walked = Path("/")
        for part in path.parts[1:]:
            walked = walked.parent if part == ".." else walked / part
            found, _ = self._on_host(walked)
            if found and found.is_symlink():
                walked = self._resolve(walked.parent / found.readlink())
        return walked

    def reads(self, path):
        found, _ = self._on_host(self._resolve(path))
        return found is not None and found.samefile(path)

    def writes(self, path):
        return self._on_host(self._resolve(path))[1]


class Mac(Runner):
    def __init__(self, folder):
        folder.mkdir(parents=True)
        super().__init__(folder)
        for name, options in BSD_TOOLS.items():
            tool = folder / "bin" / name
            tool.write_text(STAND_IN.format(name=name, options=options, real=shutil.which(name)))
            tool.chmod(0o755)
        # The fakes are written in bash, and xargs passes flags to printf as its operands.
        for name in ("bash", "printf"):
            (folder / "bin" / name).symlink_to(shutil.which(name))
        self.fake("docker", ENGINE)
        self.fake("podman", ENGINE)
        self.fake("id", "echo ${USER_ID:-1234}")
        self.fake("chown")
        self.home = folder.parent

    def script(self, name, *arguments, **settings):
        unset = dict.fromkeys(("CC", "CFLAGS", "KEMBENCH_CACHE", "KEMBENCH_UPSTREAM"), "")
        usual = {"PATH": str(self.folder / "bin"), "HOME": str(self.home)}
        result = self.run(ROOT / "ci" / name, *arguments, **unset | usual | settings)
        assert [one.read_text() for one in self.folder.glob("bin/*.refused")] == []
        assert "not found" not in result.stderr
        return result

    def container(self, engine="docker"):
        return Container(self.calls(engine, "run")[-1])


@pytest.fixture
def host(tmp_path):
    return Mac(tmp_path / "home/a folder")


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_what_macos_runs_is_posix_sh(host):
    for name in PORTABLE:
        text = (ROOT / "ci" / name).read_text()
        assert text.startswith(("#!/bin/sh\n", "# shellcheck shell=sh"))
        assert set(re.findall(r"\$here/([\w-]+\.sh)", text)) <= set(PORTABLE)
    files = [ROOT / "ci" / name for name in PORTABLE]
    host.run(shutil.which("shellcheck"), "-s", "sh", "-x", "-P", "SCRIPTDIR", *files, PATH="")


def test_the_container_runs_offline_as_the_user(host):
    result = host.script("docker-reproduce.sh", OUT="runs/a run")
    container, out = host.container(), host.folder / "runs/a run"
    assert values(container.call, "--network") == ["none"]
    assert values(container.call, "--user") == ["1234:1234"]
    assert container.arguments == ["reproduce", "quick", "--out", str(out)]
    assert set(container.mounts) == {host.folder, out}
    assert (container.writes(out), container.writes(host.folder)) == (True, False)
    assert (result.stdout, out.is_dir()) == ("ran\n", True)


def test_the_exit_code_is_that_of_kembench(host):
    host.script("docker-reproduce.sh", RUN="4", exits=4)
    host.script("docker.sh", "doctor", RUN="4", exits=4)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("kem", "project/configs/kem"),
        ("../../far/away/kem", "far/away/kem"),
        ("{root}/far/a way/kem", "far/a way/kem"),
        ("~/code/kem", "home/code/kem"),
        ("link/kem", "far/linked/kem"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_folder_of_a_config_is_there_with_its_neighbours(
    host, tmp_path, written, meant, encoding
):
    config = write(tmp_path / "project/configs/my own.toml")
    written = written.format(root=tmp_path)
    config.write_text(f'impl.mine = {{ folder = "{written}" }}', encoding=encoding)
    (config.parent / "link").symlink_to("../../between/link")
    write(tmp_path / "between/file").with_name("link").symlink_to(tmp_path / "far/linked")
    write(tmp_path / meant / "api.h")
    write(tmp_path / meant / "../common/beside.h")
    unrelated = write(tmp_path / "unrelated/file")

    host.script("docker-reproduce.sh", CONFIG="../../project/configs/my own.toml")
    container = host.container()
    folder = config.parent / written.replace("~", str(host.home))
    assert container.reads(Path(container.arguments[1]))
    assert container.reads(folder / "api.h")
    assert container.reads(folder / "../common/beside.h")
    assert not container.writes(folder)
    assert not container.reads(unrelated)
    assert f"HOME={host.home}" in values(container.call, "--env")


def test_answers_supercop_linked_sources_and_the_checkout_are_there(host, tmp_path):
    folder = tmp_path / "repository/schemes/kem/clean"
    wanted = [
        write(tmp_path / "answers/kem.rsp"),
        write(tmp_path / "trees/supercop/include/crypto_int8.h"),
        write(tmp_path / "repository/common/far.h"),
        folder / "linked.c",
    ]
    write(tmp_path / "repository/.git/HEAD")
    write(folder / "api.h")
    (folder / "linked.c").symlink_to(write(tmp_path / "shared/code.c"))
    (folder / "itself").symlink_to(".")
    text = f'supercop = "{tmp_path}/trees/supercop"\n[impl.a]\nfolder = "{folder}"\n'
    write(host.folder / "mine.toml", f'{text}rsp = "{wanted[0]}"')
    host.script("docker-reproduce.sh", CONFIG="mine.toml")
    assert [path for path in wanted if not host.container().reads(path)] == []


@pytest.mark.parametrize("text", ["[broken", "impl = 3", "impl.a.folder = 3", 'supercop = "/usr"'])
def test_a_bad_config_is_left_to_kembench(host, text):
    write(host.folder / "mine.toml", text)
    host.script("docker-reproduce.sh", CONFIG="mine.toml", OUT="out")
    assert set(host.container().mounts) == {host.folder, host.folder / "out"}


def test_a_link_in_a_crowded_folder_is_replaced_by_what_it_leads_to(host, tmp_path):
    """As /tmp and /var are on macOS."""
    config = write(tmp_path / "private/project/mine.toml")
    link = Path("/tmp") / f"kembench-test-{os.getpid()}"
    link.symlink_to(tmp_path / "private")
    try:
        host.script("docker-reproduce.sh", CONFIG=str(link / "project" / config.name))
        assert host.container().reads(link / "project" / config.name)
        assert Path("/tmp") not in host.container().mounts
    finally:
        link.unlink()


@pytest.mark.parametrize("name", ["published/run.json", "published"])
def test_a_published_run_is_there_with_its_samples(host, tmp_path, name):
    write(tmp_path / "runs/published/run.json")
    samples = write(tmp_path / "runs/published/samples/one")
    host.script("docker-reproduce.sh", CONFIG=str(tmp_path / "runs" / name))
    assert (host.container().reads(samples), host.container().writes(samples)) == (True, False)


def test_settings_are_passed_on_with_the_folders_that_they_name(host, tmp_path):
    header = write(tmp_path / "a/my headers/one.h")
    further = write(tmp_path / "b/further/file")
    settings = {
        "CC": "clang",
        "CFLAGS": f"-O2 -I'{header.parent}' -DA=1",
        "KEMBENCH_TIMEOUT": "5",
        "KEMBENCH_CACHE": "~/new/cache",
    }
    host.script("docker-reproduce.sh", SHARE=str(further.parent), PRIVATE="1", **settings)
    container = host.container()
    passed = dict(one.split("=", 1) for one in values(container.call, "--env"))
    assert settings.items() <= passed.items()
    assert not {"PRIVATE", "KEMBENCH_UPSTREAM"} & passed.keys()
    assert (container.reads(header), container.reads(further)) == (True, True)
    assert container.writes(host.home / "new/cache")


def test_any_command_runs_on_the_folders_that_it_names(host, tmp_path):
    mine = write(tmp_path / "a/mine/api.h")
    listed = write(tmp_path / "b/listed/api.h")
    config = write(tmp_path / "c/own.toml", 'impl.listed.folder = "../b/listed"')
    stored = write(tmp_path / "d/stored/run.json")
    out = write(tmp_path / "e/file").with_name("new")
    arguments = ["bench", "ext/*", f"--impl=mine={mine.parent}", "--config", str(config)]
    arguments += [str(stored.parent), "--out", str(out)]
    host.script("docker.sh", *arguments)
    container = host.container()
    assert container.arguments == arguments
    assert values(container.call, "--workdir") == [str(host.folder)]
    assert all(container.reads(path) for path in (mine, listed, config, stored))
    assert all(container.writes(path) for path in (host.folder, stored, out))
    assert not container.writes(mine)


def test_make_docker_splits_its_arguments_as_a_shell_does(host):
    make = shutil.which("make")
    host.run(make, "-C", ROOT, "docker", "ARGS=list 'mac/*' 'a b'", PATH=str(host.folder / "bin"))
    assert host.container().arguments == ["list", "mac/*", "a b"]


def test_rootless_podman_stands_in_for_a_docker_that_does_not_answer(host):
    host.fake("docker", "exit 1")
    host.script("docker-reproduce.sh", INFO="true")
    assert values(host.container("podman").call, "--userns") == ["keep-id"]
    host.fake("podman", "exit 1")
    assert "neither docker nor podman" in host.script("docker-reproduce.sh", exits=3).stderr


def test_rootless_docker_runs_as_its_root(host):
    host.script("docker-reproduce.sh", INFO="[name=rootless]", RUN_OPTIONS="--cpus 1")
    call = host.container().call
    assert (values(call, "--user"), values(call, "--cpus")) == (["0:0"], ["1"])


def test_root_acts_as_the_owner_of_the_working_folder(host):
    host.fake("ls", "echo drwxr-xr-x 2 501 20 64 .")
    host.script("docker-reproduce.sh", USER_ID="0", OUT="runs/new")
    assert values(host.container().call, "--user") == ["501:20"]
    made = [["501:20", str(host.folder / name)] for name in ("runs", "runs/new")]
    assert host.calls("chown") == made


@pytest.mark.parametrize("name", [".lock", "run.json"])
def test_a_run_is_resumed(host, name):
    write(host.folder / "out" / name)
    host.script("docker-reproduce.sh", OUT="out")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"CONFIG": "absent"}, "neither a shipped profile nor a file"),
        ({"OUT": "bin"}, "something other than a run"),
        ({"OUT": "a:b"}, "colon"),
        ({"OUT": "a\nb"}, "line break"),
        ({"OUT": "loop/run"}, "form a loop"),
        ({"CA_BUNDLE": "absent"}, "no file absent"),
    ],
)
def test_bad_settings_are_refused_before_the_build(host, setting, message):
    (host.folder / "loop").symlink_to("loop")
    assert message in host.script("docker-reproduce.sh", exits=2, **setting).stderr
    assert host.calls("docker", "build") == []


@pytest.mark.parametrize(
    ("engine", "message"),
    [
        ({}, "messages above"),
        ({"INSPECT": "1"}, "messages above"),
        ({"INSPECT": "1", "PULL": "1"}, "base image debian:12-slim"),
        ({"INSPECT": "1", "PULL": "1", "ANSWER": "1", "ENGINE": "docker"}, "does not answer"),
    ],
)
def test_a_failed_build_names_its_cause_and_runs_no_older_image(host, engine, message):
    errors = host.script("docker-reproduce.sh", BUILD="1", exits=3, **engine).stderr
    assert message in errors
    assert ("BASE=debootstrap" in errors) == ("base image" in message)
    assert host.calls("docker", "run") == []


def test_the_image_builds_without_a_registry(host):
    host.fake("debootstrap")
    settings = {"BASE": "debootstrap", "USER_ID": "0"}
    settings["PATH"] = f"{host.folder}/some:{os.environ['PATH']}"
    (host.folder / "some").mkdir()
    for name in ("docker", "debootstrap", "id"):
        (host.folder / "some" / name).symlink_to(host.folder / "bin" / name)
    host.script("image.sh", INSPECT="1", **settings)
    host.script("image.sh", **settings)
    ((_, _, base),) = host.calls("docker", "import")
    builds = host.calls("docker", "build")
    assert [values(build, "--build-arg") for build in builds] == [[f"BASE={base}"]] * 2


def test_the_image_is_saved_whole_or_not_at_all(host):
    host.script("image.sh", "dist/image.tar.gz")
    assert host.run("zcat", "dist/image.tar.gz", PATH=os.environ["PATH"]).stdout == "layers\n"
    host.script("image.sh", "dist/image.tar.gz", SAVE="1", exits=3)
    assert not (host.folder / "dist/image.tar.gz").exists()


def test_certificates_reach_the_build_without_buildkit(host, tmp_path):
    write(host.folder / "ca.pem", "trusted")
    context = tmp_path / "context"
    host.script("image.sh", CA_BUNDLE="ca.pem", KEEP=str(context))
    (build,) = host.calls("docker", "build")
    assert "--secret" not in build
    assert not Path(build[-1]).exists()
    assert (context / "harness/kembench/__init__.py").is_file()
    step = (context / "ci/with-ca.sh", "sh", "-c", 'cat "$PIP_CERT" "$CARGO_HTTP_CAINFO"')
    assert host.run(*step, PATH=os.environ["PATH"]).stdout == "trusted" * 2


def test_the_dockerfile_needs_no_buildkit_and_leaves_the_certificates_behind():
    text = (ROOT / "Dockerfile").read_text()
    assert not re.search(r"^RUN --|^COPY .*--(chmod|link|parents)|<<|^# syntax", text, re.M)
    first, *_, last = re.split(r"^FROM ", text, flags=re.M)[1:]
    assert last.startswith("tools\n")
    copied = re.findall(r"^COPY (?:--from=\w+ )?((?:.*\\\n)*.*) \S+$", first + last, re.M)
    sources = [word for line in copied for word in line.split() if word != "\\"]
    allowed = r"ci/[a-z]+\.(sh|txt)|/usr/local/lib/kembench/.+"
    assert len(sources) > 3
    assert [one for one in sources if not re.fullmatch(allowed, one)] == []


def test_unpacked_sources_need_no_cargo(catalog, monkeypatch, tmp_path):
    sources = {name: locate_pinned(catalog, name) for name in catalog.upstreams}
    monkeypatch.setenv("KEMBENCH_UPSTREAM", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    for name, source in sources.items():
        with pytest.raises(MachineError, match="KEMBENCH_UPSTREAM"):
            locate_pinned(catalog, name)
        folder = tmp_path / source.folder.parent.name / source.folder.name
        folder.mkdir(parents=True)
        found = locate_pinned(catalog, name)
        assert (found.folder, found.version) == (folder, source.version)


def test_the_image_keeps_every_upstream(catalog):
    text = (ROOT / "Dockerfile").read_text()
    assert [one.crate for one in catalog.upstreams.values() if f"/{one.crate}-*" not in text] == []
