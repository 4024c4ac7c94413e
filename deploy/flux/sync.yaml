apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: karmada
  namespace: flux-system
spec:
  interval: 10m
  sourceRef:
    kind: GitRepository
    name: flux-system
  # The folder of `certplan render --out`. Add no namePrefix, and no targetNamespace but the layout's: certificates hold the names.
  path: ./rendered
  prune: true
  wait: true
  decryption:
    provider: sops
    secretRef:
      name: sops-age
