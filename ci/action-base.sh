#!/usr/bin/env bash
# For action.yml: finds the commit to compare with, and fetches it if the checkout lacks it.
# It does the same for that commit's submodules.
# The output `commit` is its hash, or `none` for a repository's first commit.
set -euo pipefail
source "$(dirname "$0")/checks.sh"

resolve() {
  git rev-parse --quiet --verify --end-of-options "$1^{commit}"
}

# Read from the commit itself, as a shallow clone hides them from every other command.
parents() {
  git cat-file commit HEAD | sed -n '1,/^$/s/^parent //p'
}

# Git sends the token to this server only. The empty value drops one that the checkout has left.
authorize() {
  local setting=http.$GITHUB_SERVER_URL/.extraheader credentials
  credentials=$(printf 'x-access-token:%s' "$INPUT_TOKEN" | base64 --wrap=0)
  export GIT_CONFIG_COUNT=2
  export GIT_CONFIG_KEY_0=$setting GIT_CONFIG_VALUE_0=
  export GIT_CONFIG_KEY_1=$setting GIT_CONFIG_VALUE_1="Authorization: Basic $credentials"
}

# obtain REFERENCE: prints its commit.
obtain() {
  local options=(--quiet --no-tags --no-recurse-submodules)
  resolve "$1" && return
  # A depth would cut the history of a full clone short.
  [[ $(git rev-parse --is-shallow-repository) == false ]] || options+=(--depth=1)
  GIT_TERMINAL_PROMPT=0 git fetch "${options[@]}" --end-of-options origin "${1#origin/}" &&
    resolve FETCH_HEAD
}

# obtain_submodules COMMIT: for those that are checked out. The gate names any other that it needs.
obtain_submodules() {
  local entry pinned
  git ls-tree -r -z "$1" | while IFS= read -r -d '' entry; do
    [[ $entry == 160000* && -e ${entry#*$'\t'}/.git ]] || continue
    read -r _ _ pinned _ <<<"$entry"
    (cd "./${entry#*$'\t'}" && obtain "$pinned" >/dev/null && obtain_submodules "$pinned") </dev/null ||
      echo "cannot fetch $pinned in the submodule ${entry#*$'\t'}" >&2
  done
}

first_parent() {
  if ((${#head_parents[@]})); then
    obtain "${head_parents[0]}"
  else
    echo none
  fi
}

# The event may name an older state of the target branch than the one that GitHub merged into.
is_trial_merge() {
  [[ ${GITHUB_EVENT_NAME:-} == pull_request && $head == "${GITHUB_SHA:-}" ]] &&
    ((${#head_parents[@]} == 2))
}

find_base() {
  if [[ -n ${INPUT_BASE:-} ]]; then
    obtain "$INPUT_BASE"
  elif is_trial_merge || [[ ${EVENT_BASE:-} =~ ^0*$ ]]; then
    # A push that makes a branch or tag names a commit of zeros, and other events name none.
    first_parent
  elif [[ ${GITHUB_EVENT_NAME:-} == push ]]; then
    # What a forced push replaced may be gone.
    obtain "$EVENT_BASE" || first_parent
  else
    obtain "$EVENT_BASE"
  fi
}

head=$(resolve HEAD) || refuse "there is no checkout here; put actions/checkout before this action"
mapfile -t head_parents < <(parents)
[[ -z ${INPUT_TOKEN:-} ]] || authorize
commit=$(find_base) ||
  refuse "cannot fetch the base; check the input 'base', or check out with 'fetch-depth: 0'"
[[ $commit == none ]] || obtain_submodules "$commit"
echo "commit=$commit" | tee -a "$GITHUB_OUTPUT"
