#!/usr/bin/env bash
# Installs those system packages of packages.txt that this machine lacks.
set -euo pipefail
here=$(dirname "$0")
source "$here/checks.sh"
source "$here/multiarch.sh"

arm=(cortex-m4 aarch64)
optional=()
case $* in
  reproduce)
    required=(build fetch)
    optional=(valgrind)
    [[ ${NO_ARM:-0} != 0 ]] || optional+=("${arm[@]}")
    ;;
  test) required=(build fetch valgrind "${arm[@]}" tools test) ;;
  image) required=(build valgrind "${arm[@]}" tools) ;;
  fetch | lint | pages | bootstrap) required=("$1") ;;
  *) usage "reproduce|test|image|fetch|lint|pages|bootstrap" ;;
esac

# find_missing GROUP...: sets `missing` to their packages whose check fails.
find_missing() {
  local fields
  missing=()
  while read -ra fields; do
    [[ " $* " == *" ${fields[0]:-} "* ]] || continue
    [[ ${fields[1]} != PYTHON ]] || fields[1]=$(python_packages)
    "${fields[@]:2}" </dev/null &>/dev/null || missing+=("${fields[1]}")
  done <"$here/packages.txt"
}

describe_missing() {
  local list
  printf -v list '%s, ' "${missing[@]//|/ or }"
  echo "${list%, }"
}

# apt-cache reads a name that it does not know as a pattern, so match the heading too.
is_available() {
  [[ $(LC_ALL=C apt-cache policy "$1") =~ ^"$1":.*Candidate:\ [0-9] ]]
}

first_available() {
  local name
  for name in ${1//|/ }; do
    if is_available "$name"; then
      echo "$name"
      return
    fi
  done
  [[ $1 != "$(python_packages)" ]] || require_python >/dev/null
  fail "this distribution has no package ${1//|/ or }; install an equivalent yourself"
}

apt_get() {
  "$as_root" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 "$@"
}

# One unreachable third-party source fails the update without affecting these packages.
update_lists() {
  apt_get update || echo "set-up: apt-get update failed; trying the package lists at hand" >&2
}

# Prints why nothing can be installed here, or fails if something can.
find_obstacle() {
  if ! has_command apt-get; then
    echo "there is no apt-get here"
  elif [[ $(id -u) != 0 ]] && ! { has_command sudo && sudo apt-get --version >/dev/null; }; then
    echo "installing them takes root or sudo"
  else
    return 1
  fi
}

# install_groups GROUP...: stops the shell unless all their checks pass afterwards.
install_groups() {
  local choices name chosen=()
  find_missing "$@"
  ((${#missing[@]})) || return 0
  for choices in "${missing[@]}"; do
    [[ $choices != *:arm64 ]] || enable_arm64 "$choices"
    name=$(first_available "$choices") || exit
    chosen+=("$name")
  done
  echo "set-up: installing ${chosen[*]}" >&2
  apt_get install --yes --no-install-recommends --no-remove "${chosen[@]}" ||
    fail "apt-get could not install ${chosen[*]}"

  [[ " $* " != *" build "* ]] || require_python >/dev/null
  find_missing "$@"
  ((${#missing[@]} == 0)) || fail "installed, but still not working: $(describe_missing); check PATH"
}

# go_without GROUP
go_without() {
  if [[ $1 == valgrind ]]; then
    echo "set-up: going on without Valgrind, which counts instructions and checks for leaks" >&2
  else
    echo "set-up: going on without the target $1; NO_ARM=1 leaves ARM out from the start" >&2
  fi
}

# No package can mend a Python that the user chose.
[[ -z ${PYTHON:-} ]] || require_python >/dev/null

find_missing "${required[@]}" "${optional[@]}"
((${#missing[@]})) || exit 0
echo "set-up: missing system packages: $(describe_missing)" >&2
[[ ${NO_INSTALL:-0} == 0 ]] || fail "NO_INSTALL forbids installing them; install them and try again"

if obstacle=$(find_obstacle); then
  find_missing "${required[@]}"
  ((${#missing[@]} == 0)) || fail "$obstacle; install $(describe_missing) and try again"
  echo "set-up: $obstacle" >&2
  for group in "${optional[@]}"; do
    find_missing "$group"
    ((${#missing[@]} == 0)) || go_without "$group"
  done
  exit 0
fi

find_root "installing them"
update_lists
install_groups "${required[@]}"
# Each in a shell of its own, so that one failure costs only one target.
for group in "${optional[@]}"; do
  (install_groups "$group") || go_without "$group"
done
