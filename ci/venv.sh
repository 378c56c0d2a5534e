#!/usr/bin/env bash
# Brings .venv up to date: the pinned packages, and this checkout as an editable install.
set -euo pipefail
cd -P "$(dirname "$0")/.."
source ci/checks.sh
require_purpose "$@"

locks=(requirements.lock)
[[ $1 == reproduce ]] || locks+=(requirements-test.lock)

# .venv/stamps holds a copy of each file as it was when it was installed.
stamps=.venv/stamps

is_current() {
  cmp -s "$1" "$stamps/$1"
}

# An interrupted pip leaves half a package that it later takes for a whole one, and a moved
# environment has the old path in its scripts. Neither can be repaired in place.
is_sound() {
  [[ ! -e $stamps/unfinished ]] &&
    [[ ! -e $stamps/checkout || $(<"$stamps/checkout") == "$PWD" ]] &&
    fits_wheels .venv/bin/python &&
    .venv/bin/python -c 'import pip' 2>/dev/null
}

create() {
  local python
  # The interpreter goes first, so that a half-removed environment never looks sound.
  rm -f .venv/bin/python
  rm -rf .venv
  hash -r
  python=$(require_python)
  echo "set-up: making .venv with $python" >&2
  begin
  "$python" -m venv .venv || fail "$python could not make .venv"
  finish
}

begin() {
  mkdir -p "$stamps"
  touch "$stamps/unfinished"
}

finish() {
  echo "$PWD" >"$stamps/checkout"
  rm "$stamps/unfinished"
}

# install FILE PIP_ARGUMENT...: runs pip unless FILE is as it was the last time.
install() {
  is_current "$1" && return
  echo "set-up: installing $1 into .venv" >&2
  begin
  .venv/bin/python -m pip install --quiet --disable-pip-version-check --no-compile --no-deps \
    "${@:2}" || fail "pip could not install $1"
  cp "$1" "$stamps/$1"
  finish
}

# A second set-up waits for the first.
exec 9<ci/venv.sh
flock 9

is_sound || create
for lock in "${locks[@]}"; do
  install "$lock" --only-binary :all: --requirement "$lock"
done
install pyproject.toml --no-build-isolation --editable .
# Python may be told to keep no bytecode, and would then compile NumPy and the rest for every
# command. This is quicker than pip's own compiling: it uses all cores and skips the packages' tests.
.venv/bin/python -m compileall -q -j 0 -x '/tests/' .venv/lib
.venv/bin/python -m compileall -q harness
