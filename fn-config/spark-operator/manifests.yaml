# The parts of a release called `jobs` that concern its webhook's certificate.
apiVersion: v1
kind: ServiceAccount
metadata: {name: jobs-webhook}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: jobs-webhook}
rules:
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [jobs-webhook-certs], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: jobs-webhook}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: jobs-webhook}
subjects:
  - {kind: ServiceAccount, name: jobs-webhook, namespace: spark}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: jobs-webhook}
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [list, watch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [jobs-webhook]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: jobs-webhook}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: jobs-webhook}
subjects:
  - {kind: ServiceAccount, name: jobs-webhook, namespace: spark}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: jobs-webhook}
spec:
  selector:
    matchLabels: {app: jobs-webhook}
  template:
    metadata:
      labels: {app: jobs-webhook}
    spec:
      serviceAccountName: jobs-webhook
      containers:
        - name: webhook
          image: example.com/spark-operator:2
          args:
            - webhook
            - start
            - --webhook-secret-name=jobs-webhook-certs
            - --webhook-secret-namespace=spark
            - --webhook-svc-name=jobs-webhook-svc
            - --webhook-svc-namespace=spark
            - --mutating-webhook-name=jobs-webhook
            - --validating-webhook-name=jobs-webhook
          volumeMounts:
            - {name: serving-certs, mountPath: /etc/k8s-webhook-server/serving-certs, subPath: serving-certs}
      volumes:
        - {name: serving-certs, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata: {name: jobs-webhook-svc}
spec:
  selector: {app: jobs-webhook}
  ports:
    - {port: 9443}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: jobs-webhook}
webhooks:
  - name: defaults.spark.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: jobs-webhook-svc, namespace: spark, port: 9443}
    rules:
      - {apiGroups: [sparkoperator.k8s.io], apiVersions: ["*"], resources: [sparkapplications], operations: [CREATE]}
