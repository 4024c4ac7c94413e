# A GitHub Actions workflow for the repository that Flux reads: copy it to .github/workflows/.
# It needs the secret CERTPLAN_SEED, and the variable CERTPLAN_PACKAGE: a Git URL or tarball of certplan, pinned to a version.
name: Render

on:
  push:
    branches: [main]
    paths: [certplan.yaml, 'manifests/**']
  # Renewals come with time, and most days nothing changes.
  schedule:
    - cron: '17 4 * * *'
  workflow_dispatch:

permissions:
  contents: write

concurrency: render

jobs:
  render:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          ref: main
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install certplan
        env:
          PACKAGE: ${{ vars.CERTPLAN_PACKAGE }}
        run: |
          npm install --prefix "$RUNNER_TEMP/certplan" "${PACKAGE:?set the variable CERTPLAN_PACKAGE}"
          echo "$RUNNER_TEMP/certplan/node_modules/.bin" >>"$GITHUB_PATH"
      - name: Render
        env:
          CERTPLAN_SEED: ${{ secrets.CERTPLAN_SEED }}
        run: certplan render certplan.yaml manifests --out rendered
      - name: Commit
        run: |
          if [ -n "$(find rendered -name '*.certplan-secret.yaml')" ]; then
            echo 'The Secrets are not encrypted, so Flux would get none: set spec.encryption in the layout.' >&2
            exit 1
          fi
          git add --all rendered
          if ! git diff --cached --quiet; then
            git -c user.name=certplan -c user.email=certplan@example.invalid commit --message 'Render the PKI'
            git push
          fi
