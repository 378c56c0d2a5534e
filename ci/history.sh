#!/usr/bin/env bash
# Adds a run, without its samples, to BRANCH of origin. The checkout stays as it is.
# A history report joins runs in order of time, so each further machine needs a FOLDER of its own.
set -euo pipefail
source "$(dirname "$0")/checks.sh"
(($# == 2 || $# == 3)) || usage "RUN BRANCH [FOLDER]"
run=$1 branch=refs/heads/$2 runs=${3:+$3/}runs
files=(run.json summary.csv)
for file in "${files[@]}"; do
  [[ -f $run/$file ]] || refuse "$run is not a finished run: it has no $file"
done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export GIT_INDEX_FILE=$scratch/index

parent=
listed=$(git ls-remote origin "$branch")
if [[ -n $listed ]]; then
  git fetch --quiet origin "$branch"
  parent=$(git rev-parse FETCH_HEAD)
  git read-tree "$parent"
fi

# Named by its record, so that a repeated job adds nothing.
name=$(sha256sum <"$run/run.json" | cut -c 1-16)
for file in "${files[@]}"; do
  blob=$(git hash-object -w --stdin <"$run/$file")
  git update-index --add --cacheinfo "100644,$blob,$runs/$name/$file"
done
tree=$(git write-tree)
[[ -z $parent || $tree != "$(git rev-parse "$parent^{tree}")" ]] || exit 0

commit=$(git -c user.name=kembench -c user.email=kembench@example.invalid \
  commit-tree ${parent:+-p "$parent"} -m "Add run $name" "$tree")
git push --quiet origin "$commit:$branch"
