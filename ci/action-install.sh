#!/usr/bin/env bash
# For action.yml: installs kembench from this copy of it, and says what to cache under which key.
set -euo pipefail
cd -P "$(dirname "$0")/.."
source ci/checks.sh
[[ $(uname -s) == Linux ]] || refuse "kembench needs a Linux runner"

NO_ARM=1 ci/packages.sh reproduce
ci/venv.sh reproduce

digest() {
  sha256sum | cut -c 1-16
}

# kembench names each file in its cache after all that went into it, so a stale one is never used.
# The key changes when most files would be stale, which keeps them from piling up.
describe_builds() {
  local compiler
  read -ra compiler <<<"${CC:-cc}"
  "${compiler[@]}" --version
  stat --dereference --format '%s %Y' "$(command -v "${compiler[0]}")"
  printf '%s\n' "${CFLAGS:-}" "${INPUT_FOLDER:-}" "${INPUT_CONFIG:-}" "${INPUT_TARGETS:-}"
  find impls catalog -type f -exec sha256sum {} + | sort
}

builds_digest=$(describe_builds | digest)
crates_digest=$(digest <impls/upstream/Cargo.lock)
cat >>"$GITHUB_OUTPUT" <<END
builds=${KEMBENCH_CACHE:-$RUNNER_TEMP/kembench-cache}
builds-key=kembench-builds-$(uname -m)-$builds_digest
registry=${CARGO_HOME:-$HOME/.cargo}/registry
crates-key=kembench-crates-$crates_digest
END
