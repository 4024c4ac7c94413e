#!/bin/sh
# Renders the sample control plane into demo-output/, with a keyring that is deleted afterwards.
set -eu
cd "$(dirname "$0")/.."
out=demo-output
keyring=$(mktemp -d)
trap 'rm -rf "$keyring"' EXIT
unset CERTPLAN_SEED
export CERTPLAN_SEED_FILE="$keyring/seeds"
certplan() { node dist/certplan.cjs "$@"; }

rm -rf "$out"
certplan init "$out/certplan.yaml" --profile karmada --layout split --name demo >/dev/null
for cluster in host karmada-api; do
  certplan render "$out/certplan.yaml" "testdata/control-plane/$cluster" --out "$out/$cluster"
done

echo "Rendered testdata/control-plane, whose manifests have no certificate, volume or TLS flag:"
echo
echo "  $out/certplan.yaml   the layout, which is safe to commit"
echo "  $out/host/           $(find "$out/host" -name '*.certplan-secret.yaml' | wc -l | tr -d ' ') Secrets, and $(grep -rh 'certplan.dev/wired-by' "$out/host" | wc -l | tr -d ' ') workloads with their mounts and flags"
echo "  $out/karmada-api/    $(grep -rh ' caBundle:' "$out/karmada-api" | wc -l | tr -d ' ') caBundles, and no Secret"
echo
echo "certplan check $out/host $out/karmada-api"
certplan check "$out/host" "$out/karmada-api"
echo
echo "The keyring was a throw-away, so do not deploy these files."
