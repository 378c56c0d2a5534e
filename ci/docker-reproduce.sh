#!/bin/sh
# Builds the image and runs `reproduce` in it. docs/container.md has the settings.
set -euf
here=$(dirname "$0")
. "$here/common.sh"
. "$here/engine.sh"
. "$here/mounts.sh"
. "$here/container.sh"
[ $# = 0 ] || usage "(it reads CONFIG and OUT from the environment)"

# Whether `out` is new, empty or a run to resume.
may_write_run() {
  [ -e "$out" ] || return 0
  [ ! -f "$out/run.json" ] || return 0
  [ -d "$out" ] && [ -z "$(find "$out/." ! -name . -prune ! -name .lock)" ]
}

share_folder "$(pwd -P)"

config=${CONFIG:-quick}
file=''
case $config in */*) file=$config ;; esac
[ -f "$here/../configs/$config.toml" ] || file=$config
if [ -n "$file" ]; then
  file=$(absolute "$file")
  [ -f "$file" ] || [ -f "$file/run.json" ] ||
    refuse "CONFIG: $config is neither a shipped profile nor a file"
  share "$file"
fi

name=$(basename "/$config" .toml)
out=$(absolute "${OUT:-runs/${name%.json}-$(date -u +%Y%m%d-%H%M%S)}")
out=$(physical "$out")
may_write_run || refuse "OUT: $out holds something other than a run"
# A path that cannot be mounted is refused now, and not after the build.
volume "$out" >/dev/null
volumes >/dev/null

find_engine
"$here/image.sh"

[ ! -f "$file" ] || share_config "$file"
make_folder "$out"
share_for_writing "$out"
run_kembench reproduce "${file:-$config}" --out "$out" </dev/null
