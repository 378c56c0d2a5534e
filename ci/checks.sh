# shellcheck shell=bash
# What this machine already has. Sourced by the other scripts.

# shellcheck source=common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
# shellcheck source=python.sh
source "$(dirname "${BASH_SOURCE[0]}")/python.sh"

require_purpose() {
  [[ $# == 1 && $1 =~ ^(reproduce|test)$ ]] || usage "reproduce|test"
}

has_browser() {
  chromium --version || chromium-browser --version
}

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# has_header HEADER PACKAGE: without a compiler to ask, the package database answers.
has_header() {
  if has_command gcc; then
    gcc -E -x c - <<<"#include <$1>"
  else
    is_installed "$2"
  fi
}

has_newlib() {
  arm-none-eabi-gcc -E -x c - <<<"#include <string.h>"
}

# Systems without dpkg have their own ways, and are not asked.
has_debian_package() {
  ! has_command dpkg-query || is_installed "$1"
}

# unless_arm CHECK...: an ARM host builds aarch64 natively, and needs no cross tools for it.
unless_arm() {
  [[ $(uname -m) == aarch64 ]] || "$@"
}
