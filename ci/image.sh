#!/bin/sh
# Builds the image, and saves it to FILE.tar.gz if one is named. docs/container.md has the settings.
set -euf
here=$(dirname "$0")
. "$here/common.sh"
. "$here/engine.sh"
[ $# -le 1 ] || usage "[FILE.tar.gz]"
[ -z "${CA_BUNDLE:-}" ] || [ -f "$CA_BUNDLE" ] || refuse "CA_BUNDLE: there is no file $CA_BUNDLE"
find_engine

checkout=$here/..
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' HUP INT TERM

# Without BuildKit, a file reaches a build only through its context. So the bundle goes into a copy
# of the context, and the checkout stays as it is.
copy_context_with_bundle() {
  context=$scratch/context
  mkdir "$context"
  # shellcheck disable=SC2013
  for name in Dockerfile .dockerignore $(sed -n 's/^!//p' "$checkout/.dockerignore"); do
    cp -R "$checkout/$name" "$context/"
  done
  cat <"$CA_BUNDLE" >"$context/ci/with-ca.pem"
}

has_image() {
  engine image inspect "$1" >/dev/null 2>&1
}

explain_failure() {
  engine info >/dev/null 2>&1 || fail "could not build the image: $ENGINE does not answer"
  if has_image "$base" || engine pull "$base" >/dev/null 2>&1; then
    fail "could not build the image; the engine's messages above say why"
  fi
  fail "could not get the base image $base; where no registry is reachable, try BASE=debootstrap"
}

context=$checkout
[ -z "${CA_BUNDLE:-}" ] || copy_context_with_bundle

base=${BASE:-$(sed -n 's/^ARG BASE=//p' "$checkout/Dockerfile")}
if [ "$base" = debootstrap ]; then
  base=localhost/kembench-base
  has_image "$base" || "$here/base-image.sh" "$base" >&2
fi

# shellcheck disable=SC2086
engine build ${BUILD_OPTIONS:-} --build-arg "BASE=$base" --tag "$image" "$context" </dev/null >&2 ||
  explain_failure

if [ $# = 1 ]; then
  mkdir -p "$(dirname "$1")"
  # sh has no pipefail, so a file tells whether the engine succeeded.
  { engine save "$image" && : >"$scratch/saved"; } | gzip >"$1"
  if [ ! -e "$scratch/saved" ]; then
    rm -f "$1"
    fail "could not save the image"
  fi
fi
