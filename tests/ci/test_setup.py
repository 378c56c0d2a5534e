"""The set-up scripts of ci/, on a PATH that holds only fake programs and a few real basics."""

import re
import shutil
import subprocess
import sys
import tomllib

import pytest
from support.paths import ROOT

BASICS = ("bash", "cat", "cmp", "cp", "dirname", "env", "flock", "mkdir", "rm", "touch")
EDITORS = ("sed", "tee")
PROVIDERS = {
    "make": "make",
    "gcc": "gcc",
    "binutils": "objdump",
    "cargo-web": "cargo",
    "cargo": "cargo",
    "python3.11-venv": "python3",
    "git": "git",
    "clang": "clang",
    "g++": "g++",
    "valgrind": "valgrind",
    "gcc-arm-none-eabi": "arm-none-eabi-gcc",
    "qemu-system-arm": "qemu-system-arm",
    "qemu-user": "qemu-aarch64",
    "gcc-aarch64-linux-gnu": "aarch64-linux-gnu-gcc",
    # These have no program, so a file of their own name stands for them.
    "libnewlib-arm-none-eabi": "libnewlib-arm-none-eabi",
    "libc6-dev-arm64-cross": "libc6-dev-arm64-cross",
    "libssl-dev:arm64": "libssl-dev:arm64",
}
ARM_TOOLS = ["gcc-arm-none-eabi", "libnewlib-arm-none-eabi", "qemu-system-arm"]
CROSS_TOOLS = ["gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross", "libssl-dev:arm64"]

APT_GET = """
[[ $1 != --version ]] || exit 0
echo "apt-get $*" >>"$FAKE/log"
[[ $1 != indextargets ]] || printf "${UBUNTU_SOURCES:-}"
[[ $* != *update || ! -e $FAKE/${ARM64_NEEDS:-arm64} ]] || touch "$FAKE/arm64-lists"
[[ $* == *install* ]] || exit 0
for name; do
  if [[ -d $FAKE/archive/$name ]]; then cp "$FAKE/archive/$name"/* "$FAKE/bin"; fi
done
"""
APT_CACHE = """
[[ $2 != *:arm64 || -e $FAKE/arm64-lists ]] || exit 0
[[ ! -d $FAKE/archive/$2 ]] || printf "%s:\\n  Candidate: 1.0\\n" "$2"
"""
DPKG = """
[[ $* != "--add-architecture arm64" ]] || touch "$FAKE/arm64"
[[ $* != "--remove-architecture arm64" ]] || rm "$FAKE/arm64"
[[ $* != --print-foreign-architectures || ! -e $FAKE/arm64 ]] || echo arm64
"""
DPKG_QUERY = "[[ $3 == *arm64* && ! -e $FAKE/bin/$3 ]] || echo installed"
PYTHON = """
case "$1 $2" in
  "-c "*sysconfig*) echo "${kind:-cpython 3.11}" ;;
  "-m venv") echo venv >>"$FAKE/log"; mkdir -p "$3/bin"; cp "$0" "$3/bin/python" ;;
  "-m pip") echo "pip ${*: -1}" >>"$FAKE/log"; [[ ! -e $FAKE/kill-pip ]] || kill -9 $PPID ;;
esac
"""


class Machine:
    """A complete Debian 12 with a checkout, from which a test takes things away."""

    def __init__(self, root):
        self.root = root
        self.checkout = root / "a checkout"
        shutil.copytree(ROOT / "ci", self.checkout / "ci")
        for name in ("Makefile", "pyproject.toml", "requirements.lock", "requirements-test.lock"):
            shutil.copy(ROOT / name, self.checkout)
        for package, program in PROVIDERS.items():
            for folder in ("bin", f"archive/{package}"):
                self.fake(program, PYTHON if program == "python3" else "", folder)
        self.fake("apt-get", APT_GET)
        self.fake("apt-cache", APT_CACHE)
        self.fake("apt-config", 'echo "etc=$FAKE/apt/"')
        self.fake("dpkg", DPKG)
        self.fake("dpkg-query", DPKG_QUERY)
        self.fake_uname("Linux", "x86_64")
        (root / "apt" / "sources.list.d").mkdir(parents=True)
        self.fake("id", "echo 0")
        for name in BASICS + EDITORS:
            (root / "bin" / name).symlink_to(shutil.which(name))

    def fake(self, name, body, folder="bin"):
        path = self.root / folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/usr/bin/env bash\n{body}\n")
        path.chmod(0o755)

    def fake_uname(self, system, processor):
        self.fake("uname", f"[[ $1 == -s ]] && echo {system} || echo {processor}")

    def fake_python(self, name, kind, folder="bin"):
        self.fake(name, f"kind='{kind}'\n{PYTHON}", folder)

    def remove(self, *programs):
        for program in programs:
            (self.root / "bin" / program).unlink()

    def run(self, *command, **variables):
        """Also leaves in `self.log` what the fake programs were asked to do."""
        log = self.root / "log"
        log.write_text("")
        result = subprocess.run(
            command,
            cwd=self.checkout,
            env={"PATH": str(self.root / "bin"), "FAKE": str(self.root), **variables},
            capture_output=True,
            text=True,
            timeout=60,
        )
        self.log = log.read_text().splitlines()
        return result

    def installed(self):
        return [word for line in self.log for word in line.split() if word in PROVIDERS]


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


FIRST_SET_UP = ["venv", "pip requirements.lock", "pip ."]


def test_the_environment_gets_only_what_changed(machine):
    def set_up(purpose):
        assert machine.run("ci/venv.sh", purpose).returncode == 0
        return machine.log

    assert set_up("reproduce") == FIRST_SET_UP
    assert set_up("reproduce") == []
    assert set_up("test") == ["pip requirements-test.lock"]
    (machine.checkout / "requirements.lock").write_text("click==8.2.0\n")
    assert set_up("test") == ["pip requirements.lock"]


UNFIT_PYTHONS = ["cpython 3.10", "cpython 3.99", "cpython 3.13t", "pypy 3.11"]


@pytest.mark.parametrize("kind", UNFIT_PYTHONS)
def test_a_python_without_wheels_is_passed_over(machine, kind):
    machine.fake_python("python3", kind)
    result = machine.run("ci/venv.sh", "reproduce")
    assert (result.returncode, machine.log) == (3, [])
    assert f"python3 is {kind}\nset-up: the pinned wheels need CPython 3.11 to" in result.stderr

    machine.fake_python("python3.13", "cpython 3.13")
    assert "bin/python3.13\n" in machine.run("ci/venv.sh", "reproduce").stderr
    assert machine.log == FIRST_SET_UP


def test_a_python_hidden_by_an_unfit_one_is_found(machine):
    machine.fake_python("python3", "cpython 3.99", "ahead")
    path = f"{machine.root}/ahead:{machine.root}/bin"
    assert "/bin/python3\n" in machine.run("ci/venv.sh", "reproduce", PATH=path).stderr
    assert machine.log == FIRST_SET_UP


def test_an_unfit_python_that_the_user_names_is_refused(machine):
    machine.fake_python("mine", "cpython 3.99")
    result = machine.run("ci/packages.sh", "reproduce", PYTHON="mine")
    assert (result.returncode, machine.log) == (3, [])
    assert "mine is cpython 3.99" in result.stderr


def test_an_environment_from_an_unfit_python_is_made_again(machine):
    machine.run("ci/venv.sh", "reproduce")
    machine.fake_python("python", "cpython 3.99", machine.checkout / ".venv/bin")
    assert machine.run("ci/venv.sh", "reproduce").returncode == 0
    assert machine.log == FIRST_SET_UP


@pytest.mark.parametrize(("free_threaded", "suffix"), [(0, ""), (1, "t")])
def test_a_real_python_is_described(machine, free_threaded, suffix):
    change = f"import sysconfig; sysconfig.get_config_vars()['Py_GIL_DISABLED'] = {free_threaded}"
    machine.fake("real", f'exec "{sys.executable}" -c "{change}$2"')
    result = machine.run("bash", "-c", "source ci/checks.sh; describe_python real")
    assert result.stdout == f"cpython 3.{sys.version_info.minor}{suffix}\n"


def test_missing_wheels_are_named_by_version_and_machine(machine):
    refuses = '[[ $* != *"version 3.12 "*aarch64* ]]'
    machine.fake("python", refuses, machine.checkout / ".venv/bin")
    (machine.root / "bin/mktemp").symlink_to(shutil.which("mktemp"))
    result = machine.run("ci/wheels.sh")
    assert result.returncode == 3
    assert "missing for 3.12/aarch64;" in result.stderr


def test_an_interrupted_environment_is_made_again(machine):
    (machine.root / "kill-pip").touch()
    assert machine.run("ci/venv.sh", "reproduce").returncode == -9
    (machine.root / "kill-pip").unlink()
    assert machine.run("ci/venv.sh", "reproduce").returncode == 0
    assert machine.log == FIRST_SET_UP


def test_a_moved_environment_is_made_again(machine):
    machine.run("ci/venv.sh", "reproduce")
    machine.checkout = machine.checkout.rename(machine.root / "elsewhere")
    assert machine.run("ci/venv.sh", "reproduce").returncode == 0
    assert machine.log == FIRST_SET_UP


@pytest.mark.parametrize(
    ("settings", "arguments"),
    [([], []), (["CONFIG=my own.toml", "OUT=a run"], ["my own.toml", "--out", "a run"])],
)
def test_make_reproduce_passes_its_settings_on(machine, settings, arguments):
    machine.fake("kembench", 'printf "%s\\n" "$@" >>"$FAKE/log"')
    assert machine.run(shutil.which("make"), "reproduce", *settings).returncode == 0
    assert machine.log == [*FIRST_SET_UP, "reproduce", *arguments]


def test_locks_pin_every_dependency_and_agree():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    runtime = set((ROOT / "requirements.lock").read_text().splitlines())
    test = set((ROOT / "requirements-test.lock").read_text().splitlines())

    def names(requirements):
        return {re.match(r"[\w.-]+", requirement)[0].lower() for requirement in requirements}

    assert all(re.fullmatch(r"[\w.-]+==[\w.]+", line) for line in runtime | test)
    assert len(runtime | test) == len(names(runtime | test))
    assert names(project["dependencies"]) <= names(runtime), "run `make locks`"
    assert names(project["optional-dependencies"]["test"]) <= names(test), "run `make locks`"
