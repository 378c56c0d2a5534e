#!/usr/bin/env bash
# Makes a Debian base image with debootstrap, for machines that reach no image registry.
set -euo pipefail
source "$(dirname "$0")/checks.sh"
source "$(dirname "$0")/engine.sh"
(($# == 1)) || usage "IMAGE"

has_command debootstrap || fail "making a base image takes debootstrap; install it"
find_engine
find_root "debootstrap"

root=$(mktemp -d)
trap '"$as_root" rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"
echo "set-up: making $1 with debootstrap" >&2
"$as_root" debootstrap --variant=minbase bookworm "$root" ${MIRROR:+"$MIRROR"} >/dev/null ||
  fail "debootstrap failed; MIRROR names another Debian archive"
"$as_root" tar -C "$root" --exclude='./var/cache/apt/archives/*.deb' -c . |
  "${engine[@]}" import - "$1"
