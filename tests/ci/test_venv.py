"""Choosing a Python, making the virtual environment from the locks, and running in it."""

import re
import shutil
import sys
import tomllib

import pytest
from support.fake_debian import FIRST_SET_UP, Machine
from support.paths import ROOT


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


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
