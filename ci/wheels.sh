#!/usr/bin/env bash
# Checks that every pinned package has a wheel for each Python of ci/python.sh, or for each VERSION,
# on x86-64 and on ARM. It downloads them all, so `make locks` runs it and the tests do not.
set -euo pipefail
cd "$(dirname "$0")/.."
source ci/checks.sh
(($#)) || set -- "${python_versions[@]}"

# That of Debian 12, the oldest system that we support.
glibc_minor=36

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# has_wheels VERSION MACHINE
has_wheels() {
  local minor platforms=(--platform "manylinux2014_$2")
  for ((minor = 17; minor <= glibc_minor; minor++)); do
    platforms+=(--platform "manylinux_2_${minor}_$2")
  done
  .venv/bin/python -m pip download --quiet --disable-pip-version-check --no-deps \
    --only-binary :all: --python-version "$1" "${platforms[@]}" --dest "$scratch" \
    --requirement requirements.lock --requirement requirements-test.lock
}

lacking=()
for version; do
  for machine in x86_64 aarch64; do
    if has_wheels "$version" "$machine"; then
      echo "Python $version on $machine has every wheel"
    else
      lacking+=("$version/$machine")
    fi
  done
done
((${#lacking[@]} == 0)) || fail "wheels are missing for ${lacking[*]}; change the pins or ci/python.sh"
