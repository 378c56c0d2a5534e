# shellcheck shell=sh
# What every script needs. POSIX sh, since the scripts of the container source it on macOS.

fail() {
  printf 'set-up: %s\n' "$*" >&2
  exit 3
}

refuse() {
  printf '%s\n' "$*" >&2
  exit 2
}

usage() {
  refuse "usage: $0 $*"
}

has_command() {
  command -v "$1" >/dev/null
}

# find_root DOING: sets `as_root` to the program that runs a command as root.
# shellcheck disable=SC2034
find_root() {
  as_root='env'
  [ "$(id -u)" != 0 ] || return 0
  has_command sudo || fail "$1 takes root or sudo; ask an administrator"
  as_root=sudo
}
