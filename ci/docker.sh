#!/bin/sh
# Builds the image and runs any kembench command in it, in the working folder.
# docs/container.md has the settings.
set -euf
here=$(dirname "$0")
. "$here/common.sh"
. "$here/engine.sh"
. "$here/mounts.sh"
. "$here/container.sh"
[ $# != 0 ] || usage "COMMAND [ARGUMENT...], as for kembench"

# share_argument WORD: shares it if it is a path, and likewise what follows each = in it.
share_argument() {
  path=$(absolute "$1")
  if [ -z "$1" ] || [ ! -e "$path" ]; then
    case $1 in *=*) share_argument "${1#*=}" ;; esac
  elif [ -f "$path/run.json" ]; then
    # A report is written into its run.
    share_for_writing "$path"
  else
    share "$path"
    [ ! -f "$path" ] || share_config "$path"
  fi
}

share_for_writing "$(pwd -P)"
share_checkout "$(pwd -P)"
volumes >/dev/null
find_engine
"$here/image.sh"

previous=''
for word in "$@"; do
  case $previous/$word in
    --out/* | */--out=*)
      out=$(absolute "${word#--out=}")
      share_for_writing "$out"
      ;;
    *) share_argument "$word" ;;
  esac
  previous=$word
done
run_kembench "$@"
