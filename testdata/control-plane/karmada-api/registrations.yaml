# These go to the Karmada API, and each needs the CA of the server that it names.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: policies
webhooks:
  - name: propagationpolicy.karmada.io
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      url: https://karmada-webhook.karmada-system.svc/validate-propagationpolicy
    rules:
      - {apiGroups: [policy.karmada.io], apiVersions: ["*"], resources: [propagationpolicies], operations: [CREATE, UPDATE]}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1alpha1.cluster.karmada.io
spec:
  service: {name: karmada-aggregated-apiserver, namespace: karmada-system}
  group: cluster.karmada.io
  version: v1alpha1
  groupPriorityMinimum: 1000
  versionPriority: 15
