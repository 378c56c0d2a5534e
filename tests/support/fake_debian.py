"""A machine for the set-up scripts, whose PATH holds only fake programs and a few real basics."""

import shutil
import subprocess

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
FIRST_SET_UP = ["venv", "pip requirements.lock", "pip ."]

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
