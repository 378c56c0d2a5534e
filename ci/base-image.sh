#!/bin/sh
# Makes a Debian base image with debootstrap, for machines that reach no image registry.
set -euf
here=$(dirname "$0")
. "$here/common.sh"
. "$here/engine.sh"
[ $# = 1 ] || usage "IMAGE"

PATH=$PATH:/usr/sbin
has_command debootstrap || fail "making a base image takes Linux and debootstrap; install it"
find_engine
find_root "debootstrap"

scratch=$(mktemp -d)
trap '"$as_root" rm -rf --one-file-system "$scratch"' EXIT
trap 'exit 130' HUP INT TERM
root=$scratch/root
mkdir -m 755 "$root"
echo "set-up: making $1 with debootstrap" >&2
"$as_root" debootstrap --variant=minbase bookworm "$root" ${MIRROR:+"$MIRROR"} >/dev/null ||
  fail "debootstrap failed; MIRROR names another Debian archive"
"$as_root" tar -C "$root" --exclude='./var/cache/apt/archives/*.deb' -c . >"$scratch/root.tar"
engine import - "$1" <"$scratch/root.tar"
