#!/usr/bin/env bash
# Runs `kembench regress` with these arguments, and appends its verdict to the job summary.
# An undecided gate passes with a warning, unless UNDECIDED=fail.
# With NOTHING_IN_COMMON=warn, so does one that could not compare a new or mended variant.
set -euo pipefail
source "$(dirname "$0")/checks.sh"
[[ ${UNDECIDED:-warn} =~ ^(warn|fail)$ ]] || refuse "UNDECIDED must be warn or fail"

# GitHub drops a summary of more than 1 MiB.
limit=1000000

uncompared=5
options=()
[[ ${NOTHING_IN_COMMON:-} != warn ]] || options+=("--uncompared-exit-code=$uncompared")

log=$(mktemp)
trap 'rm -f "$log"' EXIT

# Standard error is both shown and kept.
status=0
markdown=$({ kembench regress "${options[@]}" "$@" 2>&1 >&3 | tee "$log" >&2; } 3>&1) || status=$?
error=$(sed -n '/^[Ee]rror: /,$s/^/    /p' "$log")

if [[ -z $markdown ]]; then
  printf -v markdown '## Regression gate: could not run (exit code %s)\n\n%s' \
    "$status" "${error:-The log says why.}"
fi
printf '%s\n' "$markdown"

if [[ -n ${GITHUB_STEP_SUMMARY:-} ]]; then
  LC_ALL=C awk -v limit=$limit '
    (size += length + 1) <= limit
    END { if (size > limit) print "\nCut short. The log has the rest." }
  ' <<<"$markdown" >>"$GITHUB_STEP_SUMMARY"
fi

if [[ $status == "$uncompared" && ${NOTHING_IN_COMMON:-} == warn ]]; then
  echo "::warning title=Not compared::A variant was not compared with the base. The summary says why."
  exit 0
fi
if [[ $status == 4 && ${UNDECIDED:-warn} == warn ]]; then
  echo "::warning title=Gate undecided::This machine was too noisy to settle every measurement."
  exit 0
fi
exit $status
