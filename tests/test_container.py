"""The scripts that build and run the image, with a fake engine."""

import os

import pytest
from kembench.build.upstream import locate_pinned
from kembench.errors import MachineError
from script_runner import ROOT, Runner

ENGINE = """
case $1 in
  --version) echo "${0##*/} version 1" ;;
  info) echo "${INFO:-}" ;;
  image) exit "${INSPECT:-0}" ;;
  import) cat >/dev/null ;;
  build) exit "${BUILD:-0}" ;;
  run) echo /results/index.html; exit "${RUN:-0}" ;;
  save) echo layers ;;
esac
"""


@pytest.fixture
def host(tmp_path):
    (tmp_path / "a folder").mkdir()
    runner = Runner(tmp_path / "a folder")
    runner.fake("docker", ENGINE)
    runner.fake("podman", ENGINE)
    runner.fake("id", "echo ${USER_ID:-1234}")
    runner.fake("chown")
    return runner


def values(call, option):
    return [call[place + 1] for place, word in enumerate(call) if word == option]


def test_the_container_runs_offline_as_the_user(host):
    config, out = host.folder / "my own.toml", host.folder / "a run"
    config.touch()
    result = host.run("docker-reproduce.sh", CONFIG=config.name, OUT=out.name)
    (run,) = host.calls("docker", "run")
    assert (values(run, "--network"), values(run, "--user")) == (["none"], ["1234:1234"])
    assert values(run, "--volume") == [f"{config}:/config/my own.toml:ro", f"{out}:/results"]
    assert run[-5:] == ["kembench", "reproduce", "/config/my own.toml", "--out", "/results"]
    assert (result.stdout, out.is_dir()) == (f"{out}/index.html\n", True)


def test_rootless_podman_stands_in_for_a_docker_that_does_not_answer(host):
    host.fake("docker", "exit 1")
    host.run("docker-reproduce.sh", INFO="true")
    (run,) = host.calls("podman", "run")
    assert (values(run, "--userns"), values(run, "reproduce")) == (["keep-id"], ["quick"])
    host.fake("podman", "exit 1")
    assert "neither docker nor podman" in host.run("docker-reproduce.sh", exits=3).stderr


def test_root_lends_the_folder_and_takes_it_back_after_a_failure(host):
    host.run("docker-reproduce.sh", USER_ID="0", RUN="1", exits=1)
    assert values(host.calls("docker", "run")[0], "--user") == ["1000:1000"]
    owner = f"{os.geteuid()}:{os.getegid()}"
    assert [call[1] for call in host.calls("chown")] == ["1000:1000", owner]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"CONFIG": "absent"}, "neither a shipped profile nor a file"),
        ({"OUT": "bin"}, "something other than a run"),
        ({"OUT": "a:b"}, "colon"),
        ({"CA_BUNDLE": "absent"}, "no file absent"),
    ],
)
def test_bad_settings_are_refused_before_the_build(host, setting, message):
    assert message in host.run("docker-reproduce.sh", exits=2, **setting).stderr
    assert host.calls("docker", "build") == []


def test_a_failed_build_runs_no_older_image(host):
    assert "BASE=debootstrap" in host.run("docker-reproduce.sh", BUILD="1", exits=3).stderr
    assert host.calls("docker", "run") == []


def test_the_image_builds_without_a_registry_and_behind_a_proxy(host):
    host.fake("debootstrap")
    (host.folder / "ca.pem").touch()
    settings = {"BASE": "debootstrap", "CA_BUNDLE": "ca.pem", "USER_ID": "0"}
    host.run("image.sh", INSPECT="1", **settings)
    host.run("image.sh", "dist/image.tar.gz", **settings)
    ((_, _, base),) = host.calls("docker", "import")
    for build in host.calls("docker", "build"):
        assert values(build, "--build-arg") == [f"BASE={base}"]
        assert values(build, "--secret") == ["id=ca,src=ca.pem"]
    assert host.run("zcat", "dist/image.tar.gz").stdout == "layers\n"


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
