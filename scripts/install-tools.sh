#!/usr/bin/env bash
# Installs the programs that e2e/ and bench/ run into .tools/. A second run does nothing.
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p .tools
tools=$(realpath .tools)

need() {
  command -v "$1" >/dev/null || { echo "install-tools: $1 is not on PATH. $2" >&2; exit 1; }
}

# conda PREFIX PACKAGE...: the list is recorded last, so an interrupted or outdated prefix is made again.
conda() {
  local prefix=$tools/$1
  shift
  [[ -f $prefix/.packages && $(<"$prefix/.packages") == "$*" ]] && return
  need micromamba 'See https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html'
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
  echo "$*" >"$prefix/.packages"
}

apt_updated=
apt_get() {
  need apt-get 'These tests expect Debian.'
  [[ $apt_updated ]] || apt-get update -qq
  apt_updated=yes
  DEBIAN_FRONTEND=noninteractive apt-get -qq --yes --no-install-recommends "$@"
}

need kpt 'Neither Debian nor conda-forge has it: see https://kpt.dev/installation/'

conda main kustomize=5.8.1 kubernetes-helm=4.2.0 kubernetes-server=1.34.3 kubernetes-client=1.34.3 \
  go-sops=3.13.1 age=1.3.1 bubblewrap=0.11.1
conda helm3 kubernetes-helm=3.19.0

for program in ip:iproute2 openssl:openssl setpriv:util-linux time:time script:bsdutils; do
  type -P "${program%:*}" >/dev/null || apt_get install "${program#*:}"
done

# debian PACKAGE PROGRAM: unpacked, not installed, since these packages would start a server.
debian() {
  [[ -x $tools/debian/bin/$2 ]] && return
  local download
  download=$(mktemp -d)
  chmod a+rwx "$download"
  pushd "$download" >/dev/null
  apt_get download "$1"
  dpkg-deb --extract ./*.deb .
  install -D "usr/bin/$2" "$tools/debian/bin/$2"
  popd >/dev/null
  rm -rf "$download"
}

debian prometheus promtool
# conda-forge's newest etcd, 3.4.16, exits on the cipher suites in Karmada's manifests.
debian etcd-server etcd
debian etcd-client etcdctl
