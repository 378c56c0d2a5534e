#!/usr/bin/env bash
# Tries a fresh clone of HEAD in a minimal Debian, made with debootstrap. It takes root.
#
#   install        the packages of `make reproduce`
#   reproduce      `make reproduce` from nothing and again when built, timed; checks both reports
#   install-test   the packages of `make test`, which `test` otherwise installs itself
#   test           `make test`, where no target may be skipped
#   shell          a shell in the clone
#
# The default is `install reproduce test`. ROOT=FOLDER keeps the root there, and uses it again.
# MIRROR names another Debian archive.
set -euo pipefail
here=$(dirname "$0")
source "$here/checks.sh"
source "$here/debian-root.sh"

synopsis="bookworm|trixie [install|reproduce|install-test|test|shell]..."
[[ ${1:-} =~ ^(bookworm|trixie)$ ]] || usage "$synopsis"
suite=$1
shift
(($#)) || set -- install reproduce test
for step; do
  [[ $step =~ ^(install|reproduce|install-test|test|shell)$ ]] || usage "$synopsis"
done
[[ $(id -u) == 0 ]] || fail "making and entering a root takes root; run this with sudo"

clone=/root/kembench

in_clone() {
  inside env --chdir "$clone" "$@"
}

choose_root() {
  if [[ -n ${ROOT:-} ]]; then
    root=$(realpath -m -- "$ROOT")
  else
    # /tmp may be small, or forbid devices.
    root=$(mktemp -d -p "${TMPDIR:-/var/tmp}")
    trap 'rm -rf --one-file-system "$root"' EXIT
    chmod 755 "$root"
  fi
}

# The mark is written last, so only a finished root of our own is ever entered.
prepare_root() {
  local mark=$root/kembench-suite
  if [[ -f $mark ]]; then
    [[ $(<"$mark") == "$suite" ]] || refuse "ROOT: $root holds $(<"$mark"), not $suite"
  else
    [[ ! -e $root || -z $(ls -A "$root") ]] ||
      refuse "ROOT: $root is not a finished root of this script; name an empty or a new folder"
    "$here/packages.sh" bootstrap
    make_root "$suite"
    echo "$suite" >"$mark"
  fi
  copy_network_settings
}

clone_head() {
  local head
  head=$(git -C "$here" rev-parse HEAD)
  [[ ! -d $root$clone/.git || $(git -C "$root$clone" rev-parse HEAD) != "$head" ]] || return 0
  rm -rf "${root:?}$clone"
  git -c advice.detachedHead=false clone --quiet --no-local "$here/.." "$root$clone"
}

# timed_reproduce NAME
timed_reproduce() {
  local start=$SECONDS
  in_clone make reproduce "OUT=runs/$1"
  times+=("$suite: the $1 make reproduce took $((SECONDS - start)) s")
  in_clone .venv/bin/python ci/check-report.py "runs/$1"
}

step_reproduce() {
  local times=()
  step_install
  rm -rf "${root:?}$clone" "$root/root/.cache" "$root/root/.cargo/registry"
  clone_head
  timed_reproduce first
  timed_reproduce second
  printf '%s\n' "${times[@]}"
}

step_install() {
  in_clone ci/packages.sh reproduce
}

step_install_test() {
  local purpose
  for purpose in test lint pages; do
    in_clone ci/packages.sh "$purpose"
  done
}

step_test() {
  step_install
  in_clone CI=true make test
}

step_shell() {
  in_clone bash
}

choose_root
prepare_root
clone_head
for step; do
  echo "== $suite: $step" >&2
  "step_${step//-/_}"
done
