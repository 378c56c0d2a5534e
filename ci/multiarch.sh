# shellcheck shell=bash disable=SC2016,SC2154
# Lets apt install arm64 packages on another architecture. Sourced by packages.sh.

ports_file=sources.list.d/kembench-arm64.sources

# enable_arm64 PACKAGE: makes apt offer PACKAGE, and changes no more than that takes.
enable_arm64() {
  local before
  ! is_available "$1" || return 0
  before=$(dpkg --print-foreign-architectures)
  echo "set-up: adding the architecture arm64 to dpkg" >&2
  "$as_root" dpkg --add-architecture arm64 || fail "dpkg could not add the architecture arm64"
  update_lists
  is_available "$1" || add_ubuntu_ports
  ! is_available "$1" || return 0

  # Left in place, an archive that does not answer would trouble every later `apt-get update`.
  "$as_root" rm -f "$(apt_folder)$ports_file"
  [[ $before == *arm64* ]] || "$as_root" dpkg --remove-architecture arm64
  fail "no archive that apt can reach offers $1"
}

apt_folder() {
  local etc
  eval "$(apt-config shell etc Dir::Etc/d)"
  echo "$etc"
}

# Ubuntu keeps arm64 in an archive of its own, whose address follows from the main one's.
ports_address() {
  local address=$1
  if [[ $address == mirror+file:* ]]; then
    address=${address#mirror+file:}
    address=$(sed -nE '/^[a-z]/{s/[[:space:]].*//;p;q}' "${address%/}")
  fi
  sed -E 's,//([^/@]*\.)?archive\.,//ports.,; s,/*$,-ports,' <<<"$address"
}

add_ubuntu_ports() {
  local address release archive='' releases=() etc file
  while read -r address release; do
    [[ " ${releases[*]} " == *" $release "* ]] || releases+=("$release")
    [[ $release == *-* ]] || archive=${archive:-$address}
  done < <(apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Origin: Ubuntu')
  [[ -n $archive ]] || return 0

  etc=$(apt_folder)
  file=$etc$ports_file
  echo "set-up: writing $file, and taking arm64 off Ubuntu's other sources" >&2
  "$as_root" tee "$file" >/dev/null <<END
Types: deb
URIs: $(ports_address "$archive")
Suites: ${releases[*]}
Components: main
Architectures: arm64
Signed-By: /usr/share/keyrings/ubuntu-archive-keyring.gpg
END
  # Otherwise every later `apt-get update` fails on the arm64 lists that they do not have.
  file=${etc}sources.list
  [[ ! -f $file ]] || "$as_root" sed -Ei 's/^deb +([^[ ])/deb [arch-=arm64] \1/' "$file"
  file=${etc}sources.list.d/ubuntu.sources
  if [[ -f $file && $(<"$file") != *$'\n'Architectures* ]]; then
    "$as_root" sed -i '/^Types:/a Architectures-Remove: arm64' "$file"
  fi
  update_lists
}
