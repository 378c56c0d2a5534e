"""Fixtures that drive kembench as a user does, on the shipped sources or on a private copy."""

import csv
import json
import os
import platform
import shutil
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from kembench.build.variants import build_variants
from kembench.catalog.load import Catalog, shipped_catalog
from kembench.catalog.reading import read_entries
from kembench.catalog.selection import select
from kembench.catalog.targets import why_unavailable

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

TESTS = Path(__file__).resolve().parent
TIME_LIMIT = 900
"""Seconds. A command may have to build first."""
ARM_TARGETS = ("aarch64", "cortex-m4")


@dataclass(frozen=True)
class Kembench:
    """The command line, in a subprocess."""

    folder: Path
    environment: dict[str, str] = field(default_factory=dict)

    def using(self, **environment):
        return replace(self, environment=self.environment | environment)

    def start(self, *arguments):
        return subprocess.Popen(
            [sys.executable, "-m", "kembench", *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | {name: str(value) for name, value in self.environment.items()},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def __call__(self, *arguments, given="", exits=0):
        """Runs to the end, and insists on the exit code and on the absence of a traceback."""
        with self.start(*arguments) as process:
            try:
                output, errors = process.communicate(given, timeout=TIME_LIMIT)
            finally:
                process.kill()
        assert "Traceback" not in errors, errors
        assert process.returncode == exits, output + errors
        return subprocess.CompletedProcess(process.args, exits, output, errors)


class CallClient:
    """Asks a running `kembench call`. Bytes go in and come out as bytes; an error is text."""

    def __init__(self, process):
        self._process = process

    def __call__(self, op, **fields):
        encoded = {key: one.hex() if isinstance(one, bytes) else one for key, one in fields.items()}
        print(json.dumps({"op": op, **encoded}), file=self._process.stdin, flush=True)
        line = self._process.stdout.readline()
        assert line, self._process.stderr.read()
        answer = json.loads(line)
        return answer if "error" in answer else {key: _unhex(one) for key, one in answer.items()}


def _unhex(value):
    return [_unhex(one) for one in value] if isinstance(value, list) else bytes.fromhex(value)


class PrivateCopy:
    """The package and its data, to be changed. It shares the cache, so only changes are built."""

    def __init__(self, root):
        for name in ("harness", "impls", "catalog", "configs"):
            shutil.copytree(TESTS.parent / name, root / name)
        self.root = root
        self.kembench = Kembench(root, {"PYTHONPATH": str(root / "harness")})

    def plant(self, name, old, new):
        path = self.root / name
        text = path.read_text()
        assert old in text, f"{name} no longer holds {old!r}"
        path.write_text(text.replace(old, new))

    def catalog(self):
        return Catalog(read_entries(self.root))


@pytest.fixture(scope="session")
def kembench(tmp_path_factory):
    return Kembench(tmp_path_factory.mktemp("current folder"))


@pytest.fixture(scope="session")
def catalog():
    return shipped_catalog()


def is_owed_under_ci(target):
    """The set-up provides every target but avx2, for which the kernel's word is taken."""
    if target != "avx2":
        return True
    return platform.machine() == "x86_64" and "avx2" in Path("/proc/cpuinfo").read_text().split()


@pytest.fixture(scope="session")
def require_target(catalog):
    """Skips the test unless this machine runs the named target. With CI set, it fails instead."""

    def require(name):
        if reason := why_unavailable(catalog.target(name)):
            if os.environ.get("CI") and is_owed_under_ci(name):
                pytest.fail(f"CI must run {name}: {reason}")
            pytest.skip(f"{name}: {reason}")
        return name

    return require


@pytest.fixture(scope="session", params=["ref", "avx2"])
def target(request, require_target):
    return require_target(request.param)


@pytest.fixture(scope="session", params=ARM_TARGETS)
def arm_target(request, require_target):
    return require_target(request.param)


@pytest.fixture(scope="session", params=["ref", "avx2", *ARM_TARGETS])
def any_target(request, require_target):
    return require_target(request.param)


@pytest.fixture(scope="session")
def build(catalog, require_target):
    """build(target, *patterns) gives a Build in which nothing failed."""

    def built(target, *patterns, catalog=catalog, counter="auto"):
        chosen = catalog.target(require_target(target))
        result = build_variants(catalog, chosen, select(catalog, patterns), counter)
        assert result.failures == {}
        return result

    return built


@pytest.fixture(scope="module")
def call(kembench):
    """call(variant, target) gives a CallClient, which serves the rest of the module."""
    clients = {}
    with ExitStack() as running:

        def client(variant, target):
            if (variant, target) not in clients:
                process = kembench.start("call", variant, "--target", target)
                clients[variant, target] = CallClient(running.enter_context(process))
            return clients[variant, target]

        yield client


@pytest.fixture
def private_copy(tmp_path):
    return PrivateCopy(tmp_path / "private copy")


@pytest.fixture(scope="session")
def faulty_gmac(tmp_path_factory):
    """A command line in which timing GMAC goes wrong as c/planted_fault.h describes."""
    copy = PrivateCopy(tmp_path_factory.mktemp("faulty"))
    driver = "impls/drivers/mac.c"
    shutil.copy(TESTS / "c" / "planted_fault.h", copy.root / "impls" / "drivers")
    copy.plant(driver, "#include <stdlib.h>", '#include <stdlib.h>\n#include "planted_fault.h"')
    copy.plant(
        driver,
        "    stack->driver = ",
        '    if (kb_field_is(stack->settings, "mac", "gmac"))\n'
        "        faulty_mac = stack->mac;\n    stack->driver = ",
    )
    copy.plant(driver, "    return mac->tag(", "    return planted_fault(mac) | mac->tag(")
    return copy.kembench


@pytest.fixture(scope="session")
def shared_object(tmp_path_factory):
    """shared_object(name, *arguments) compiles c/NAME.c, for LD_PRELOAD or ctypes."""

    def compiled(name, *arguments):
        output = tmp_path_factory.mktemp(name) / f"{name}.so"
        flags = ["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror"]
        command = ["gcc", *flags, TESTS / "c" / f"{name}.c", *arguments, "-ldl", "-o", output]
        subprocess.run(command, check=True, timeout=TIME_LIMIT)
        return output

    return compiled


@pytest.fixture(scope="session")
def summary():
    """summary(run) gives the rows of its summary.csv."""
    return lambda run: list(csv.DictReader((run / "summary.csv").read_text().splitlines()))


@pytest.fixture(scope="session")
def cost_rows(summary):
    """cost_rows(run) gives only the rows whose metric is `cost`."""
    return lambda run: [row for row in summary(run) if row["metric"] == "cost"]


@pytest.fixture(scope="session")
def contents():
    """contents(folder) gives the bytes of every file below it, by relative path."""
    return lambda folder: {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }
