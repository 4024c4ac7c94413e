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

# etcd 3.4.16 is conda-forge's newest.
conda main kustomize=5.8.1 kubernetes-helm=4.2.0 etcd=3.4.16 kubernetes-server=1.34.3 kubernetes-client=1.34.3 \
  go-sops=3.13.1 age=1.3.1 bubblewrap=0.11.1
conda helm3 kubernetes-helm=3.19.0

for program in ip:iproute2 openssl:openssl setpriv:util-linux hyperfine:hyperfine; do
  command -v "${program%:*}" >/dev/null || apt_get install "${program#*:}"
done

# Unpacked, not installed: the package would start a Prometheus server.
if [[ ! -x $tools/debian/bin/promtool ]]; then
  download=$(mktemp -d)
  trap 'rm -rf "$download"' EXIT
  chmod a+rwx "$download"
  cd "$download"
  apt_get download prometheus
  dpkg-deb --extract prometheus_*.deb .
  install -D usr/bin/promtool "$tools/debian/bin/promtool"
fi
