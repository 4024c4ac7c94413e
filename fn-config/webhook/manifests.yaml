apiVersion: apps/v1
kind: Deployment
metadata: {name: guard, namespace: policy}
spec:
  replicas: 2
  selector:
    matchLabels: {app: guard}
  template:
    metadata:
      labels: {app: guard}
    spec:
      securityContext: {runAsNonRoot: true, runAsUser: 65532}
      containers:
        - name: guard
          image: example.com/guard:1
          command: [/guard]
          args:
            - --port=8443
          ports:
            - {name: https, containerPort: 8443}
---
apiVersion: v1
kind: Service
metadata: {name: guard-admission, namespace: policy}
spec:
  selector: {app: guard}
  ports:
    - {port: 443, targetPort: https}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: guard}
webhooks:
  - name: configmaps.guard.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: guard-admission, namespace: policy, path: /validate}
    objectSelector:
      matchLabels: {guarded: "true"}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}
