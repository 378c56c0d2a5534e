"""Fixtures that drive kembench as a user does, on the shipped sources or on a private copy."""

import os
import platform
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from kembench.build.variants import build_variants
from kembench.catalog.load import shipped_catalog
from kembench.catalog.selection import select
from kembench.catalog.targets import why_unavailable
from support.commands import TIME_LIMIT, CallClient, Kembench, PrivateCopy
from support.csv_files import read_csv
from support.paths import EXAMPLES, TESTS

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

ARM_TARGETS = ("aarch64", "cortex-m4")
IN_DECAPSULATION = "    lwe_decrypt(m, ct, sk);\n"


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
def new_private_copy(tmp_path_factory):
    """new_private_copy(name) gives a PrivateCopy to a fixture that outlives one test."""
    return lambda name: PrivateCopy(tmp_path_factory.mktemp(name))


@pytest.fixture(scope="session")
def toy_kem():
    """toy_kem(folder, planted) copies the example KEM.

    `planted` is C that runs in decapsulation, where `m` is the secret plaintext.
    """

    def copied(folder, planted=""):
        shutil.copytree(EXAMPLES / "kem", folder, dirs_exist_ok=True)
        source = folder / "kem.c"
        assert IN_DECAPSULATION in source.read_text()
        source.write_text(source.read_text().replace(IN_DECAPSULATION, IN_DECAPSULATION + planted))
        return folder

    return copied


@pytest.fixture(scope="session")
def faulty_gmac(new_private_copy):
    """A command line in which timing GMAC goes wrong as c/planted_fault.h describes."""
    copy = new_private_copy("faulty")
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
    return lambda run: read_csv(run / "summary.csv")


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
