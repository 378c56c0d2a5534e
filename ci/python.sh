# shellcheck shell=bash
# Which Pythons the pinned wheels fit. Sourced by checks.sh.

# The versions of CPython that every pinned package has wheels for, newest first.
# ci/wheels.sh checks this list against the locks.
python_versions=(3.14 3.13 3.12 3.11)

# Prints a name such as "cpython 3.13" or, for a free-threaded build, "cpython 3.13t".
describe_python() {
  "$1" -c '
import sys, sysconfig
threads = "t" if sysconfig.get_config_var("Py_GIL_DISABLED") else ""
print("%s %d.%d%s" % (sys.implementation.name, *sys.version_info[:2], threads))
' 2>/dev/null
}

fits_wheels() {
  local found version
  found=$(describe_python "$1") || return
  for version in "${python_versions[@]}"; do
    [[ $found != "cpython $version" ]] || return 0
  done
  return 1
}

# Prints PYTHON, or else every python3 and python3.N on PATH: one may hide another.
python_candidates() {
  if [[ -n ${PYTHON:-} ]]; then
    echo "$PYTHON"
  else
    type -aP python3 "${python_versions[@]/#/python}" || true
  fi
}

# Prints a Python that fits the wheels and can make a virtual environment with pip in it.
find_python() {
  local python
  while IFS= read -r python; do
    if fits_wheels "$python" && "$python" -c 'import ensurepip, venv' 2>/dev/null; then
      echo "$python"
      return
    fi
  done < <(python_candidates)
  return 1
}

require_python() {
  local python found
  find_python && return
  while IFS= read -r python; do
    found=$(describe_python "$python") || found="not a working Python 3"
    ! fits_wheels "$python" || found+=" without the venv and ensurepip modules"
    echo "set-up: $python is $found" >&2
  done < <(python_candidates)
  fail "the pinned wheels need CPython ${python_versions[-1]} to ${python_versions[0]}," \
    "not free-threaded, with venv and ensurepip; install one, and name it with PYTHON=PROGRAM"
}

# Prints the packages that would give such a Python, joined by |.
python_packages() {
  local names
  printf -v names 'python%s-venv|' "${python_versions[@]}"
  echo "${names%|}"
}
