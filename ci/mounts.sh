# shellcheck shell=sh
# Chooses what the container sees of the host. Sourced after common.sh, under `set -f`.
#
# Everything keeps its own path, so that `..`, `~`, absolute paths and symbolic links mean the same
# on both sides. sh has no local variables, so the functions that need some run in a subshell.

newline='
'

# absolute PATH [FOLDER]: expands ~, and starts a relative path from FOLDER or the working folder.
absolute() {
  case $1 in
    *"$newline"*) refuse "cannot mount $1: its path holds a line break" ;;
    \~ | \~/*) printf '%s\n' "$HOME${1#?}" ;;
    /*) printf '%s\n' "$1" ;;
    *) printf '%s\n' "${2:-$(pwd -P)}/$1" ;;
  esac
}

# split_at_link PATH: sets `walked` to PATH up to its first symbolic link, without . and .., and
# `rest` to what follows the link. Fails if there is no link; `walked` is then the whole path.
split_at_link() {
  walked='' rest=$1/
  while [ -n "$rest" ]; do
    part=${rest%%/*} rest=${rest#*/}
    case $part in
      '' | .) ;;
      ..) walked=${walked%/*} ;;
      *) walked=$walked/$part ;;
    esac
    [ ! -L "$walked" ] || return 0
  done
  walked=${walked:-/}
  return 1
}

# After split_at_link: prints the path with that link replaced by its target.
follow_link() {
  case $(readlink "$walked") in
    /*) printf '%s\n' "$(readlink "$walked")/$rest" ;;
    *) printf '%s\n' "${walked%/*}/$(readlink "$walked")/$rest" ;;
  esac
}

# physical PATH: like GNU's `realpath -m`, for an absolute path.
physical() (
  path=$1 links=0
  while split_at_link "$path"; do
    links=$((links + 1))
    [ $links -le 40 ] || refuse "cannot mount $1: its symbolic links form a loop"
    path=$(follow_link)
  done
  printf '%s\n' "$walked"
)

# A mount there would hide a part of the image.
is_system() {
  case $1/ in
    /usr/src/* | /usr/local/src/* | /run/media/*) return 1 ;;
    // | /home/ | /home/kembench/ | /var/ | /usr/* | /etc/* | /bin/* | /sbin/*) return 0 ;;
    /lib/* | /lib64/* | /dev/* | /proc/* | /sys/* | /run/*) return 0 ;;
  esac
  return 1
}

# Such a folder holds everybody's files, so it is not mounted for the sake of one of them.
is_too_wide() {
  case $1 in
    /tmp | /var/tmp | /private | /private/tmp | /private/var | /Users | /Volumes) return 0 ;;
  esac
  is_system "$1"
}

# Prints the parent of PATH if it can, since code includes files from beside its folder.
surroundings() {
  if is_too_wide "$(dirname "$1")"; then
    printf '%s\n' "$1"
  else
    dirname "$1"
  fi
}

# places_for PATH itself|surroundings: prints what to mount, so that PATH can be reached.
places_for() (
  physical "$1" >/dev/null || exit
  path=$1
  while split_at_link "$path"; do
    if is_too_wide "$(dirname "$walked")"; then
      # A link such as /tmp on macOS cannot be shown, so what it leads to is mounted in its place.
      "$2" "$(printf '%s\n' "$walked/$rest" | sed 's,/*$,,')"
    else
      dirname "$walked"
    fi
    path=$(follow_link)
  done
  "$2" "$walked"
)

itself() {
  printf '%s\n' "$1"
}

# Lists of folders and files, one a line.
readable='' writable='' searched=''

# is_within PATH LIST: whether PATH is an entry of LIST, or lies under one.
is_within() (
  IFS=$newline
  for entry in $2; do
    case $1/ in "$entry"/*) exit 0 ;; esac
  done
  exit 1
)

# share_folder FOLDER: makes it readable, and nothing else.
share_folder() {
  readable=$readable$newline$1
}

# share_checkout PATH: makes the git checkout that PATH is in readable, if there is one.
share_checkout() {
  top=$1
  until is_too_wide "$top" || [ -e "$top/.git" ]; do
    top=$(dirname "$top")
  done
  is_too_wide "$top" || share_folder "$top"
}

# share PATH: makes it readable with its surroundings, and all that the links in it lead to.
share() {
  [ -e "$1" ] || return 0
  places=$(places_for "$1" surroundings)
  readable=$readable$newline$places
  real=$(physical "$1")
  share_checkout "$real"
  if [ -d "$real" ] && ! is_too_wide "$real" && ! is_within "$real" "$searched"; then
    searched=$searched$newline$real
    while IFS= read -r link; do
      share "$link"
    done <<END
$(find "$real" -name '.?*' ! -path "$real" -prune -o -type l -print 2>/dev/null)
END
  fi
}

# share_for_writing PATH: makes it writable, or else the nearest folder above it that exists.
share_for_writing() {
  nearest=$1
  until [ -d "$nearest" ]; do
    nearest=$(dirname "$nearest")
  done
  real=$(physical "$nearest")
  ! is_system "$real" || refuse "cannot mount $real: the container has a folder of its own there"
  places=$(places_for "$nearest" itself)
  while IFS= read -r place; do
    if [ "$(physical "$place")" = "$real" ]; then
      writable=$writable$newline$place
    else
      share_folder "$place"
    fi
  done <<END
$places
END
}

# volume PATH [:ro]
volume() {
  origin=$(physical "$1")
  case $origin$1 in *:*) refuse "cannot mount $1: its path holds a colon" ;; esac
  printf '%s\n' "$origin:$1${2:-}"
}

# Prints the value of each --volume. Sorting puts a folder before what it holds.
volumes() (
  IFS=$newline mounted=''
  for place in $(printf '%s\n' "$writable" | LC_ALL=C sort); do
    is_within "$place" "$mounted" || volume "$place"
    mounted=$mounted$newline$place
  done
  for place in $(printf '%s\n' "$readable" | LC_ALL=C sort); do
    if ! is_system "$place" && ! is_within "$place" "$mounted"; then
      volume "$place" :ro
      mounted=$mounted$newline$place
    fi
  done
)
