# shellcheck shell=sh disable=SC2154
# Runs kembench in the image, offline, on the user's files. Sourced after engine.sh and mounts.sh.

# Prints the names of those settings in the environment that kembench reads.
setting_names() {
  awk 'BEGIN {
    for (name in ENVIRON)
      if (name ~ /^(CC|CFLAGS|CPATH|C_INCLUDE_PATH|LIBRARY_PATH|KEMBENCH_[A-Z_]+)$/)
        if (ENVIRON[name] != "") print name
  }'
}

# share_lines LINES [FOLDER]: shares each path. Relative ones start from FOLDER.
share_lines() {
  while IFS= read -r line; do
    [ -z "$line" ] || share "$(absolute "$line" "${2:-}")"
  done <<END
$1
END
}

# share_flags FLAGS: shares the files and folders that compiler flags name. xargs reads quotes.
share_flags() {
  share_lines "$(printf '%s\n' "$1" | xargs printf '%s\n' | sed -E 's/^-(I|L|isystem|iquote)//')"
}

share_settings() {
  share_flags "${CFLAGS:-} ${KEMBENCH_OWN_CFLAGS:-}"
  share_lines "$(printf '%s\n' "${CPATH:-}:${C_INCLUDE_PATH:-}:${LIBRARY_PATH:-}" | tr : '\n')"
  share_lines "${KEMBENCH_UPSTREAM:-}"
  share_lines "$(printf '%s\n' "${SHARE:-}" | tr : '\n')"
  if [ -n "${KEMBENCH_CACHE:-}" ]; then
    cache=$(absolute "$KEMBENCH_CACHE")
    make_folder "$cache"
    share_for_writing "$cache"
  fi
}

# share_config FILE: shares the paths in it. The image reads the TOML, as the host may have no Python.
share_config() {
  case $1 in *.json | *.rsp) return 0 ;; esac
  named=$(engine_run --interactive --entrypoint python "$image" \
    /usr/local/lib/kembench/config-paths.py <"$1") || fail "could not start a container to read $1"
  share_lines "$named" "$(physical "$(dirname "$1")")"
}

# Prints the uid:gid that the files of a run belong to. Without capabilities, root could not read
# another user's folder, so it acts as the owner of the working folder. That also suits sudo.
owner() {
  if [ "$(id -u)" = 0 ]; then
    # shellcheck disable=SC2012
    ls -dn . | awk '{ print $3 ":" $4 }'
  else
    echo "$(id -u):$(id -g)"
  fi
}

# make_folder FOLDER: makes it and its parents, for the owner.
make_folder() {
  [ ! -d "$1" ] || return 0
  make_folder "$(dirname "$1")"
  mkdir -p "$1"
  [ "$(id -u)" != 0 ] || chown "$(owner)" "$1"
}

# Prints the options under which the container writes files as the owner.
user_options() {
  case $(engine --version) in
    podman*)
      [ "$(engine info --format '{{.Host.Security.Rootless}}')" != true ] || echo --userns keep-id
      ;;
    *)
      # Rootless Docker maps only this id to the user who runs it.
      if engine info --format '{{.SecurityOptions}}' | grep -q rootless; then
        echo --user 0:0
        return
      fi
      ;;
  esac
  echo --user "$(owner)"
}

engine_run() {
  # shellcheck disable=SC2046,SC2086
  engine run --rm --network none --cap-drop ALL \
    --security-opt no-new-privileges --security-opt label=disable \
    $(user_options) ${RUN_OPTIONS:-} "$@"
}

# run_kembench ARGUMENT...: with all that has been shared so far.
run_kembench() {
  share_settings
  # HOME is only there for `~`. The image keeps caches elsewhere.
  set -- --env "HOME=$HOME" "$image" "$@"
  is_system "$(pwd -P)" || set -- --workdir "$(pwd -P)" "$@"
  for name in $(setting_names); do
    set -- --env "$name=$(printenv "$name")" "$@"
  done
  chosen=$(volumes)
  while IFS= read -r one; do
    set -- --volume "$one" "$@"
  done <<END
$chosen
END
  [ -t 0 ] || set -- --interactive "$@"
  engine_run "$@"
}
