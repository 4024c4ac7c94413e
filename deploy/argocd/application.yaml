apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: karmada
  namespace: argocd
spec:
  project: platform # chooses the keyring
  source:
    repoURL: https://git.example.com/platform/clusters.git
    targetRevision: main
    path: karmada/host
    plugin:
      name: certplan
  destination:
    server: https://kubernetes.default.svc
    namespace: karmada-system # the layout's namespace
  syncPolicy:
    automated:
      prune: true
      # A renewal changes the output with no new commit, and only selfHeal syncs a commit twice.
      selfHeal: true
    syncOptions:
      - CreateNamespace=true
      # Keeps a second copy of each key out of the last-applied-configuration annotation.
      - ServerSideApply=true
      # Old pods keep their Secrets until the new ones are healthy.
      - PruneLast=true
