# shellcheck shell=bash disable=SC2154
# Makes and enters the minimal Debian in the folder `root`. Sourced by fresh-debian.sh.

bundle=/etc/ssl/certs/ca-certificates.crt

# Mounts and processes end with the command, however it ends. The host never sees a mount, so
# removing the root cannot reach through one.
isolated() {
  unshare --mount --propagation private --pid --fork --kill-child --mount-proc "$@"
}

# make_root SUITE
make_root() {
  echo "set-up: making Debian $1 in $root" >&2
  isolated debootstrap --variant=minbase --include=ca-certificates "$1" "$root" \
    ${MIRROR:+"$MIRROR"} >/dev/null || fail "debootstrap failed; MIRROR names another Debian archive"
  # No package may start a service.
  printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
  chmod +x "$root/usr/sbin/policy-rc.d"
}

# copy_in FILE PATH: copies FILE, if there is one, to PATH in the root.
copy_in() {
  [[ ! -f $1 ]] || install -D -m 644 "$1" "$root$2"
}

# Gives the root the host's way to the package registries, and none of its programs.
copy_network_settings() {
  local home
  home=$(getent passwd "${SUDO_USER:-root}" | cut -d : -f 6)
  copy_in /etc/resolv.conf /etc/resolv.conf
  copy_in /etc/hosts /etc/hosts
  copy_in /etc/pip.conf /etc/pip.conf
  copy_in "$home/.pip/pip.conf" /root/.pip/pip.conf
  copy_in "$home/.config/pip/pip.conf" /root/.config/pip/pip.conf
  copy_in "${CARGO_HOME:-$home/.cargo}/config.toml" /root/.cargo/config.toml
  copy_in "$home/.config/go/env" /root/.config/go/env
  apt-config dump | sed -nE '/^Acquire::(https?::|Retries)/p' >"$root/etc/apt/apt.conf.d/90host"
  copy_in "${SSL_CERT_FILE:-$bundle}" /usr/local/share/ca-certificates/host.crt
  inside update-ca-certificates &>/dev/null || fail "could not add the host's certificates to $root"
}

# Prints the names of the variables that say how to reach a registry.
network_variables() {
  local proxies='(https?|all|no)_proxy|(HTTPS?|ALL|NO)_PROXY'
  local pip='PIP_((EXTRA_)?INDEX_URL|PROXY|TRUSTED_HOST|(DEFAULT_)?TIMEOUT|RETRIES)'
  local cargo='CARGO_(HTTP_PROXY|HTTP_TIMEOUT|NET_.*|REGISTRIES_.*_(INDEX|PROTOCOL))'
  local go='GO(PROXY|NOPROXY|SUMDB|NOSUMDB)'
  compgen -e | grep -xE "$proxies|$pip|$cargo|$go" || true
}

# inside COMMAND...: runs it in the root, with a clean environment.
inside() {
  local name variables=(HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin:/sbin:/bin "PIP_CERT=$bundle")
  for name in $(network_variables); do
    variables+=("$name=${!name}")
  done
  # shellcheck disable=SC2016
  isolated bash -ec '
    mount --bind "$0" "$0"
    mount -t proc proc "$0/proc"
    mount --rbind /sys "$0/sys"
    mount --rbind /dev "$0/dev"
    exec chroot "$0" "$@"
  ' "$root" env -i "${variables[@]}" "$@"
}
