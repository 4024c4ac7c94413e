name: Images

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Build the function and the sidecar
        run: |
          docker build --target function --tag certplan .
          docker build --target argocd --tag certplan-argocd .
      - name: Render as nobody, with no network and a read-only root
        run: |
          mkdir app seeds
          docker run --rm --user "$(id -u)" --volume "$PWD:/work" --workdir /work --env CERTPLAN_SEED_FILE=seeds/platform \
            certplan init app/certplan.yaml --profile karmada
          cp testdata/control-plane/host/* app/
          chmod a+r seeds/platform
          CERTPLAN_SEED=$(cat seeds/platform) docker run --rm --network none --read-only --env CERTPLAN_SEED \
            --volume "$PWD/app:/app:ro" certplan render /app/certplan.yaml /app >function.yaml
          grep --quiet '^kind: Secret$' function.yaml
      - name: Render a kustomization as the sidecar
        run: |
          printf 'resources:\n' >app/kustomization.yaml
          for file in testdata/control-plane/host/*; do echo "- ${file##*/}" >>app/kustomization.yaml; done
          docker run --rm --network none --read-only --tmpfs /tmp --volume "$PWD/app:/app:ro" --workdir /app \
            --volume "$PWD/seeds:/seeds:ro" --env CERTPLAN_SEED_DIR=/seeds --env ARGOCD_APP_PROJECT_NAME=platform \
            --entrypoint certplan certplan-argocd argocd >sidecar.yaml
          test "$(grep --count '^kind: Secret$' sidecar.yaml)" = "$(grep --count '^kind: Secret$' function.yaml)"
          docker run --rm --entrypoint helm certplan-argocd template --help | grep skip-schema-validation
