"""Installing the system packages, by ci/packages.sh and through make."""

import re
import shutil

import pytest
from support.fake_debian import ARM_TOOLS, CROSS_TOOLS, PROVIDERS, Machine


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_a_complete_machine_is_left_alone(machine):
    result = machine.run("ci/packages.sh", "test")
    assert (result.returncode, result.stderr, machine.log) == (0, "", [])


def test_missing_packages_are_named_and_installed(machine):
    machine.remove("gcc", "cargo", "python3")
    result = machine.run("ci/packages.sh", "reproduce")
    assert result.returncode == 0
    assert result.stderr.startswith("set-up: missing system packages: gcc, cargo-web or cargo, py")
    assert machine.log[0].endswith(" update")
    assert machine.installed() == ["gcc", "cargo-web", "python3.11-venv"]


def test_newer_distributions_get_plain_cargo(machine):
    machine.remove("cargo")
    shutil.rmtree(machine.root / "archive/cargo-web")
    assert machine.run("ci/packages.sh", "reproduce").returncode == 0
    assert machine.installed() == ["cargo"]


@pytest.mark.parametrize(("purpose", "installed"), [("reproduce", []), ("test", ["git"])])
def test_test_packages_are_not_installed_for_reproduce(machine, purpose, installed):
    machine.remove("git")
    assert machine.run("ci/packages.sh", purpose).returncode == 0
    assert machine.installed() == installed


@pytest.mark.parametrize(
    ("purpose", "no_arm", "host", "installed"),
    [
        ("reproduce", "", "x86_64", ["valgrind", *ARM_TOOLS, *CROSS_TOOLS]),
        ("reproduce", "", "aarch64", ["valgrind", *ARM_TOOLS]),
        ("reproduce", "1", "x86_64", ["valgrind"]),
        ("test", "1", "x86_64", ["valgrind", *ARM_TOOLS, *CROSS_TOOLS, "qemu-user"]),
        ("test", "", "aarch64", ["valgrind", *ARM_TOOLS, "qemu-user"]),
    ],
)
def test_arm_tools_suit_the_purpose_and_the_host(machine, purpose, no_arm, host, installed):
    machine.remove("valgrind", "qemu-aarch64")
    machine.remove(*(PROVIDERS[package] for package in ARM_TOOLS + CROSS_TOOLS))
    machine.fake_uname("Linux", host)
    assert machine.run("ci/packages.sh", purpose, NO_ARM=no_arm).returncode == 0
    assert machine.installed() == installed
    assert (machine.root / "arm64").exists() == ("libssl-dev:arm64" in installed)
    assert list(machine.root.glob("apt/*/*")) == []


@pytest.mark.parametrize(
    ("archive", "ports"),
    [
        ("http://de.archive.distro.example/ubuntu/", "http://ports.distro.example/ubuntu-ports"),
        ("https://mirror.example/pub/ubuntu/", "https://mirror.example/pub/ubuntu-ports"),
        ("mirror+file:{root}/mirrors/", "http://ports.distro.example/ubuntu-ports"),
    ],
)
def test_ubuntu_gets_arm64_from_its_ports(machine, archive, ports):
    machine.remove("libssl-dev:arm64")
    (machine.root / "mirrors").write_text("http://archive.distro.example/ubuntu/\tpriority:1\n")
    old, new = machine.root / "apt/sources.list", machine.root / "apt/sources.list.d/ubuntu.sources"
    old.write_text("deb http://a.example/ubuntu noble main\n")
    new.write_text("Types: deb\nSuites: noble\n")
    added = "apt/sources.list.d/kembench-arm64.sources"
    archive = archive.format(root=machine.root)
    sources = f"http://security.example/ubuntu/ noble-security\n{archive} noble\n{archive} noble\n"
    result = machine.run("ci/packages.sh", "test", UBUNTU_SOURCES=sources, ARM64_NEEDS=added)
    assert (result.returncode, machine.installed()) == (0, ["libssl-dev:arm64"])
    assert f"URIs: {ports}\nSuites: noble-security noble\n" in (machine.root / added).read_text()
    assert old.read_text() == "deb [arch-=arm64] http://a.example/ubuntu noble main\n"
    assert new.read_text() == "Types: deb\nArchitectures-Remove: arm64\nSuites: noble\n"


@pytest.mark.parametrize(
    ("program", "body", "reason"),
    [
        ("id", "echo 1000", "takes root or sudo"),
        ("apt-get", None, "there is no apt-get"),
        ("apt-get", "exit 100", "could not install gcc-arm-none-eabi"),
    ],
)
def test_reproduce_goes_on_without_arm_tools_and_test_does_not(machine, program, body, reason):
    machine.remove("arm-none-eabi-gcc", program)
    if body:
        machine.fake(program, body)
    machine.fake("kembench", 'echo kembench >>"$FAKE/log"')
    result = machine.run(shutil.which("make"), "reproduce")
    assert (result.returncode, machine.log[-1]) == (0, "kembench")
    assert reason in result.stderr
    assert re.findall(r"without the target ([\w-]+)", result.stderr) == ["cortex-m4"]
    assert machine.run("ci/packages.sh", "test").returncode == 3


def test_a_sudo_that_refuses_is_asked_once(machine):
    machine.remove("arm-none-eabi-gcc", "valgrind")
    machine.fake("id", "echo 1000")
    machine.fake("sudo", 'echo sudo >>"$FAKE/log"; exit 1')
    result = machine.run("ci/packages.sh", "reproduce")
    assert (result.returncode, machine.log) == (0, ["sudo"])
    assert "without Valgrind" in result.stderr


@pytest.mark.parametrize("had_arm64", [False, True])
def test_unreachable_ports_cost_only_aarch64_and_are_taken_out_again(machine, had_arm64):
    machine.remove("libssl-dev:arm64", "qemu-system-arm")
    if had_arm64:
        (machine.root / "arm64").touch()
    sources = "http://archive.distro.example/ubuntu/ noble\n"
    result = machine.run("ci/packages.sh", "reproduce", UBUNTU_SOURCES=sources, ARM64_NEEDS="never")
    assert (result.returncode, machine.installed()) == (0, ["qemu-system-arm"])
    assert "going on without the target aarch64" in result.stderr
    assert (machine.root / "arm64").exists() == had_arm64
    assert list(machine.root.glob("apt/*/*")) == []


def test_make_passes_no_arm_on(machine):
    machine.remove("qemu-system-arm")
    command = (shutil.which("make"), "setup-reproduce", "NO_INSTALL=1")
    assert "packages: qemu-system-arm\n" in machine.run(*command).stderr
    assert machine.run(*command, "NO_ARM=1").returncode == 0


@pytest.mark.parametrize("target", ["reproduce", "test"])
def test_macos_is_sent_to_the_container(machine, target):
    machine.fake_uname("Darwin", "arm64")
    result = machine.run(shutil.which("make"), target)
    assert (result.returncode, machine.log) == (2, [])
    assert "use `make docker-reproduce`" in result.stderr


@pytest.mark.parametrize(
    ("ci", "outcome"), [("", pytest.skip.Exception), ("true", pytest.fail.Exception)]
)
def test_ci_may_not_skip_a_target(require_target, monkeypatch, tmp_path, ci, outcome):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception)) as raised:
        require_target("cortex-m4")
    assert raised.type is outcome


def test_no_install_fails_with_the_list(machine):
    machine.remove("objdump")
    machine.fake("gcc", "[[ $1 == --version || $(cat) != *openssl* ]]")
    result = machine.run("ci/packages.sh", "reproduce", NO_INSTALL="1")
    assert (result.returncode, machine.log) == (3, [])
    assert "packages: binutils, libssl-dev\n" in result.stderr


def test_other_users_install_through_sudo(machine):
    machine.remove("gcc")
    machine.fake("id", "echo 1000")
    result = machine.run("ci/packages.sh", "reproduce")
    assert (result.returncode, machine.log) == (3, [])
    assert "root or sudo" in result.stderr

    machine.fake("sudo", 'echo sudo >>"$FAKE/log"; "$@"')
    assert machine.run("ci/packages.sh", "reproduce").returncode == 0
    assert [line.split()[0] for line in machine.log] == ["sudo"] + ["sudo", "apt-get"] * 2


def test_other_systems_are_told_what_to_install(machine):
    machine.remove("gcc", "apt-get")
    result = machine.run("ci/packages.sh", "reproduce")
    assert result.returncode == 3
    assert "packages: gcc\nset-up: there is no apt-get" in result.stderr


def test_a_package_that_the_distribution_lacks_stops_the_set_up(machine):
    machine.remove("gcc", "git")
    shutil.rmtree(machine.root / "archive/gcc")
    result = machine.run("ci/packages.sh", "test")
    assert (result.returncode, machine.installed()) == (3, [])
    assert "has no package gcc" in result.stderr


@pytest.mark.parametrize(
    ("package", "message"),
    [("python3.11-venv", "wheels need CPython 3.11 to"), ("gcc", "still not working: gcc")],
)
def test_a_package_that_does_not_help_is_reported(machine, package, message):
    machine.remove(PROVIDERS[package])
    machine.fake(PROVIDERS[package], "exit 1", f"archive/{package}")
    result = machine.run("ci/packages.sh", "reproduce")
    assert result.returncode == 3
    assert message in result.stderr
