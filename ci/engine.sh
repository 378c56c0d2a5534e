# shellcheck shell=sh
# Finds Docker or Podman. Sourced after common.sh.

# shellcheck disable=SC2034
image=${IMAGE:-kembench}

# Sets ENGINE to the first engine that answers, unless the user has set it.
find_engine() {
  [ -z "${ENGINE:-}" ] || return 0
  for ENGINE in docker podman; do
    if "$ENGINE" info >/dev/null 2>&1; then
      export ENGINE
      return
    fi
  done
  fail "neither docker nor podman answers here; install or start one, and see that you may use it"
}

engine() {
  # ENGINE may carry options.
  # shellcheck disable=SC2086
  $ENGINE "$@"
}
