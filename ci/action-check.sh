#!/usr/bin/env bash
# For action.yml: runs kat, leaks and regress, whatever each finds, and writes the job summary.
# It exits as the first of them that failed.
set -euo pipefail
here=$(cd -P "$(dirname "$0")" && pwd)
source "$here/checks.sh"
PATH=${here%/*}/.venv/bin:$PATH

folder=${INPUT_FOLDER:-}
config=${INPUT_CONFIG:-}
export UNDECIDED=${INPUT_UNDECIDED:-warn}
[[ -n $folder || -n $config ]] || refuse "give the action a 'folder' or a 'config'"
[[ $UNDECIDED =~ ^(warn|fail)$ ]] || refuse "the input 'undecided' must be warn or fail"

allowances=()
# allow INPUT VALUE: passes an input that is true on to the gate, as the flag of the same name.
allow() {
  [[ $2 =~ ^(true|false)$ ]] || refuse "the input '$1' must be true or false"
  [[ $2 == false ]] || allowances+=("--$1")
}
allow allow-changed-outputs "${INPUT_ALLOW_CHANGED_OUTPUTS:-false}"
allow allow-broken-base "${INPUT_ALLOW_BROKEN_BASE:-false}"

# Without own code, the commands would check kembench's own KEMs, and pass.
has_own_code() {
  python - "$config" <<'END'
import sys
from pathlib import Path

from kembench.catalog.additions import Additions
from kembench.errors import InputError
from kembench.profiles.own_code import with_profile

try:
    sys.exit(not with_profile(Additions(), Path(sys.argv[1])).folders)
except InputError as error:
    sys.exit(str(error))
END
}
[[ -n $folder ]] || has_own_code || refuse "the 'config' must have a valid [impl.NAME] table"

selection=()
[[ -z $folder ]] || selection+=("--impl=${INPUT_NAME:-mine}=$folder")
[[ -z $config ]] || selection+=("--config=$config")
target_list=${INPUT_TARGETS:-}
read -ra targets <<<"${target_list//$'\n'/ }"
for target in "${targets[@]}"; do
  selection+=("--target=$target")
done

log=$(mktemp)
trap 'rm -f "$log"' EXIT
first_failure=0

# note_failure TITLE STATUS
note_failure() {
  echo "::error title=$1::Exit code $2. The job summary has the details."
  ((first_failure)) || first_failure=$2
}

# The log without its lines of progress, as a code block. Most of the summary is left to the gate.
quote_log() {
  LC_ALL=C awk -v limit=16000 '
    /^[a-z].* \.\.\.$/ { next }
    (size += length + 5) <= limit { print "    " $0 }
    END { if (size > limit) print "\nCut short. The log has the rest." }
  ' "$log"
}

# check TITLE COMMAND
check() {
  local status=0 outcome
  kembench "$2" "${selection[@]}" 2>&1 | tee "$log" || status=$?
  case $status in
    0) outcome=passed ;;
    1) outcome=failed ;;
    *) outcome="could not run" ;;
  esac
  printf '## %s: %s\n\n%s\n\n' "$1" "$outcome" "$(quote_log)" >>"$GITHUB_STEP_SUMMARY"
  ((status == 0)) || note_failure "$1" $status
}

# skip_gate OUTCOME REASON
skip_gate() {
  printf '## Regression gate: %s\n\n%s\n' "$1" "$2" | tee -a "$GITHUB_STEP_SUMMARY"
}

gate() {
  if [[ -z ${BASE_COMMIT:-} ]]; then
    skip_gate "could not run" "The base commit was not found. The log says why."
    return 2
  elif [[ $BASE_COMMIT == none ]]; then
    skip_gate "nothing to compare" "This is the repository's first commit."
  else
    NOTHING_IN_COMMON=warn "$here/gate.sh" "${selection[@]}" "${allowances[@]}" \
      "--base=$BASE_COMMIT" "--threshold=${INPUT_THRESHOLD:-1%}"
  fi
}

check "Known answers" kat
check "Constant time" leaks
gate || note_failure "Regression gate" $?
exit "$first_failure"
