apiVersion: v1
kind: Secret
metadata:
  name: etcd-cert
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
    certplan.dev/expires: "2032-05-01T16:00:00Z"
    certplan.dev/renews: "2032-01-01T00:00:00Z"
type: Opaque
data:
  etcd-ca.crt: <f48c14c71c6bb42db2cb6f30>
  etcd-ca.key: <f3e8a51d2def45ec23ce6951>
  etcd-server.crt: <89ffddd2a01c987dd8b3f355>
  etcd-server.key: <f11117139e836f10771c2b71>
---
apiVersion: v1
kind: Secret
metadata:
  name: karmada-aggregated-apiserver-config
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
    certplan.dev/expires: "2032-05-01T16:00:00Z"
    certplan.dev/renews: "2032-01-01T00:00:00Z"
type: Opaque
data:
  karmada.config: <f7bc16568e48db5c40c73a28>
---
apiVersion: v1
kind: Secret
metadata:
  name: karmada-cert
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
    certplan.dev/expires: "2032-05-01T16:00:00Z"
    certplan.dev/renews: "2032-01-01T00:00:00Z"
type: Opaque
data:
  apiserver.crt: <591e3189b51e46638965375f>
  apiserver.key: <e24ff55634af3982a0f2e98b>
  ca-signing.crt: <04957949c3009f2759807dc1>
  ca.crt: <04957949c3009f2759807dc1>
  ca.key: <26601a29e81f08e67718c19f>
  etcd-ca.crt: <f48c14c71c6bb42db2cb6f30>
  etcd-ca.key: <f3e8a51d2def45ec23ce6951>
  etcd-client.crt: <57e2bd0ae2e27564081f7766>
  etcd-client.key: <9e84d98c761a002c3faa74f8>
  etcd-server.crt: <89ffddd2a01c987dd8b3f355>
  etcd-server.key: <f11117139e836f10771c2b71>
  front-proxy-ca.crt: <07f7062ddbf01e0e2ab5d9e5>
  front-proxy-ca.key: <18b8991170faf5e0f7cd79fb>
  front-proxy-client.crt: <e06c41cbc402ec1457f4bfec>
  front-proxy-client.key: <79b1d767726ddb0dc4326568>
  karmada.crt: <0326f729518234c4379c99ab>
  karmada.key: <088d3be2160d42c09311d5e9>
  sa.pub: <554d617e540b0a429879af77>
---
apiVersion: v1
kind: Secret
metadata:
  name: karmada-controller-manager-config
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
    certplan.dev/expires: "2032-05-01T16:00:00Z"
    certplan.dev/renews: "2032-01-01T00:00:00Z"
type: Opaque
data:
  karmada.config: <f7bc16568e48db5c40c73a28>
---
apiVersion: v1
kind: Secret
metadata:
  name: karmada-scheduler-config
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
    certplan.dev/expires: "2032-05-01T16:00:00Z"
    certplan.dev/renews: "2032-01-01T00:00:00Z"
type: Opaque
data:
  karmada.config: <f7bc16568e48db5c40c73a28>
---
apiVersion: v1
kind: Secret
metadata:
  name: karmada-webhook-cert
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
    certplan.dev/expires: "2032-05-01T16:00:00Z"
    certplan.dev/renews: "2032-01-01T00:00:00Z"
type: Opaque
data:
  tls.crt: <0326f729518234c4379c99ab>
  tls.key: <088d3be2160d42c09311d5e9>
---
apiVersion: v1
kind: Secret
metadata:
  name: karmada-webhook-config
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
    certplan.dev/expires: "2032-05-01T16:00:00Z"
    certplan.dev/renews: "2032-01-01T00:00:00Z"
type: Opaque
data:
  karmada.config: <f7bc16568e48db5c40c73a28>
---
apiVersion: v1
kind: Secret
metadata:
  name: kube-controller-manager-config
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
    certplan.dev/expires: "2032-05-01T16:00:00Z"
    certplan.dev/renews: "2032-01-01T00:00:00Z"
type: Opaque
data:
  karmada.config: <f7bc16568e48db5c40c73a28>
---
# The API that members and people talk to.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: karmada-apiserver
  namespace: karmada-system
spec:
  replicas: 2
  selector:
    matchLabels: {component: karmada-apiserver}
  template:
    metadata:
      labels: {component: karmada-apiserver}
      annotations:
        certplan.dev/wired-by: karmada-system/golden
        certplan.dev/components: karmada-apiserver
        certplan.dev/volumes: karmada-cert
        certplan.dev/checksum: sha256:606aa7de74bffddcf68dfe27f382a760
        certplan.dev/keys: etcd=6ba1d448,front-proxy=d747d9b0,main=e252f64a,token=877e1b51
    spec:
      containers:
        - name: karmada-apiserver
          image: karmada-apiserver
          command:
            - kube-apiserver
            - --secure-port=5443
            - --etcd-servers=https://etcd-0.etcd.karmada-system.svc.cluster.local:2379
            - --authorization-mode=RBAC
            - --service-account-issuer=https://karmada.example.com
            - --requestheader-allowed-names=front-proxy-client
            - --requestheader-username-headers=X-Remote-User
            - --requestheader-group-headers=X-Remote-Group
            - --tls-cert-file=/etc/karmada/pki/apiserver.crt
            - --tls-private-key-file=/etc/karmada/pki/apiserver.key
            - --client-ca-file=/etc/karmada/pki/ca.crt
            - --etcd-cafile=/etc/karmada/pki/etcd-ca.crt
            - --etcd-certfile=/etc/karmada/pki/etcd-client.crt
            - --etcd-keyfile=/etc/karmada/pki/etcd-client.key
            - --proxy-client-cert-file=/etc/karmada/pki/front-proxy-client.crt
            - --proxy-client-key-file=/etc/karmada/pki/front-proxy-client.key
            - --requestheader-client-ca-file=/etc/karmada/pki/front-proxy-ca.crt
            - --service-account-key-file=/etc/karmada/pki/sa.pub
            - --service-account-signing-key-file=/etc/karmada/pki/karmada.key
          volumeMounts:
            - name: karmada-cert
              mountPath: /etc/karmada/pki
              readOnly: true
      volumes:
        - name: karmada-cert
          secret:
            secretName: karmada-cert
            items:
              - key: apiserver.crt
                path: apiserver.crt
              - key: apiserver.key
                path: apiserver.key
              - key: ca.crt
                path: ca.crt
              - key: etcd-ca.crt
                path: etcd-ca.crt
              - key: etcd-client.crt
                path: etcd-client.crt
              - key: etcd-client.key
                path: etcd-client.key
              - key: front-proxy-ca.crt
                path: front-proxy-ca.crt
              - key: front-proxy-client.crt
                path: front-proxy-client.crt
              - key: front-proxy-client.key
                path: front-proxy-client.key
              - key: karmada.key
                path: karmada.key
              - key: sa.pub
                path: sa.pub
---
apiVersion: v1
kind: Service
metadata:
  name: karmada-apiserver
  namespace: karmada-system
spec:
  selector: {component: karmada-apiserver}
  ports:
    - {port: 5443, targetPort: 5443}
---
# Serves cluster.karmada.io behind it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: karmada-aggregated-apiserver
  namespace: karmada-system
spec:
  replicas: 2
  selector:
    matchLabels: {component: karmada-aggregated-apiserver}
  template:
    metadata:
      labels: {component: karmada-aggregated-apiserver}
      annotations:
        certplan.dev/wired-by: karmada-system/golden
        certplan.dev/components: karmada-aggregated-apiserver
        certplan.dev/volumes: karmada-config,karmada-cert
        certplan.dev/checksum: sha256:83bbb4ae735623a5a541aa7c90bc14bf
        certplan.dev/keys: etcd=6ba1d448,main=e252f64a,token=877e1b51
    spec:
      containers:
        - name: karmada-aggregated-apiserver
          image: karmada-aggregated-apiserver
          command:
            - karmada-aggregated-apiserver
            - --secure-port=8443
            - --etcd-servers=https://etcd-0.etcd.karmada-system.svc.cluster.local:2379
            - --kubeconfig=/etc/karmada/config/karmada.config
            - --authentication-kubeconfig=/etc/karmada/config/karmada.config
            - --authorization-kubeconfig=/etc/karmada/config/karmada.config
            - --tls-cert-file=/etc/karmada/pki/karmada.crt
            - --tls-private-key-file=/etc/karmada/pki/karmada.key
            - --etcd-cafile=/etc/karmada/pki/etcd-ca.crt
            - --etcd-certfile=/etc/karmada/pki/etcd-client.crt
            - --etcd-keyfile=/etc/karmada/pki/etcd-client.key
          volumeMounts:
            - name: karmada-config
              mountPath: /etc/karmada/config
              readOnly: true
            - name: karmada-cert
              mountPath: /etc/karmada/pki
              readOnly: true
      volumes:
        - name: karmada-config
          secret:
            secretName: karmada-aggregated-apiserver-config
        - name: karmada-cert
          secret:
            secretName: karmada-cert
            items:
              - key: etcd-ca.crt
                path: etcd-ca.crt
              - key: etcd-client.crt
                path: etcd-client.crt
              - key: etcd-client.key
                path: etcd-client.key
              - key: karmada.crt
                path: karmada.crt
              - key: karmada.key
                path: karmada.key
---
apiVersion: v1
kind: Service
metadata:
  name: karmada-aggregated-apiserver
  namespace: karmada-system
spec:
  selector: {component: karmada-aggregated-apiserver}
  ports:
    - {port: 443, targetPort: 8443}
---
# The one pod that is given a CA key: it signs requests.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kube-controller-manager
  namespace: karmada-system
spec:
  replicas: 1
  selector:
    matchLabels: {component: kube-controller-manager}
  template:
    metadata:
      labels: {component: kube-controller-manager}
      annotations:
        certplan.dev/wired-by: karmada-system/golden
        certplan.dev/components: kube-controller-manager
        certplan.dev/volumes: karmada-config,karmada-cert
        certplan.dev/checksum: sha256:1d517e995fc71c394964083be885efdc
        certplan.dev/keys: main=e252f64a,token=877e1b51
    spec:
      containers:
        - name: kube-controller-manager
          image: kube-controller-manager
          command:
            - kube-controller-manager
            - --controllers=namespace,garbagecollector,serviceaccount-token,csrsigning
            - --kubeconfig=/etc/karmada/config/karmada.config
            - --authentication-kubeconfig=/etc/karmada/config/karmada.config
            - --authorization-kubeconfig=/etc/karmada/config/karmada.config
            - --client-ca-file=/etc/karmada/pki/ca.crt
            - --root-ca-file=/etc/karmada/pki/ca.crt
            - --cluster-signing-cert-file=/etc/karmada/pki/ca-signing.crt
            - --cluster-signing-key-file=/etc/karmada/pki/ca.key
            - --service-account-private-key-file=/etc/karmada/pki/karmada.key
          volumeMounts:
            - name: karmada-config
              mountPath: /etc/karmada/config
              readOnly: true
            - name: karmada-cert
              mountPath: /etc/karmada/pki
              readOnly: true
      volumes:
        - name: karmada-config
          secret:
            secretName: kube-controller-manager-config
        - name: karmada-cert
          secret:
            secretName: karmada-cert
            items:
              - key: ca-signing.crt
                path: ca-signing.crt
              - key: ca.crt
                path: ca.crt
              - key: ca.key
                path: ca.key
              - key: karmada.key
                path: karmada.key
---
# Propagates objects to the members.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: karmada-controller-manager
  namespace: karmada-system
spec:
  replicas: 2
  selector:
    matchLabels: {component: karmada-controller-manager}
  template:
    metadata:
      labels: {component: karmada-controller-manager}
      annotations:
        certplan.dev/wired-by: karmada-system/golden
        certplan.dev/components: karmada-controller-manager
        certplan.dev/volumes: karmada-config
        certplan.dev/checksum: sha256:867c888899ffce15d9f0ff9c3b52e7d3
        certplan.dev/keys: main=e252f64a,token=877e1b51
    spec:
      containers:
        - name: karmada-controller-manager
          image: karmada-controller-manager
          command:
            - karmada-controller-manager
          args:
            - --kubeconfig=/etc/karmada/config/karmada.config
          volumeMounts:
            - name: karmada-config
              mountPath: /etc/karmada/config
              readOnly: true
      volumes:
        - name: karmada-config
          secret:
            secretName: karmada-controller-manager-config
---
# The store. Like the other workloads here, it says nothing of certificates.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: etcd
  namespace: karmada-system
spec:
  replicas: 1
  serviceName: etcd
  selector:
    matchLabels: {component: etcd}
  template:
    metadata:
      labels: {component: etcd}
      annotations:
        certplan.dev/wired-by: karmada-system/golden
        certplan.dev/components: etcd
        certplan.dev/volumes: etcd-cert
        certplan.dev/checksum: sha256:141b42e8a3143b2494ee14601bc00788
        certplan.dev/keys: etcd=6ba1d448
    spec:
      containers:
        - name: etcd
          image: etcd
          command:
            - etcd
            - --data-dir=/data
            - --listen-client-urls=https://0.0.0.0:2379
            - --advertise-client-urls=https://etcd-0.etcd.karmada-system.svc.cluster.local:2379
            - --client-cert-auth
            - --cert-file=/etc/karmada/pki/etcd-server.crt
            - --key-file=/etc/karmada/pki/etcd-server.key
            - --trusted-ca-file=/etc/karmada/pki/etcd-ca.crt
          volumeMounts:
            - {name: data, mountPath: /data}
            - name: etcd-cert
              mountPath: /etc/karmada/pki
              readOnly: true
      volumes:
        - name: data
          emptyDir: {} # a sample keeps nothing
        - name: etcd-cert
          secret:
            secretName: etcd-cert
            items:
              - key: etcd-ca.crt
                path: etcd-ca.crt
              - key: etcd-server.crt
                path: etcd-server.crt
              - key: etcd-server.key
                path: etcd-server.key
---
apiVersion: v1
kind: Service
metadata:
  name: etcd
  namespace: karmada-system
spec:
  clusterIP: None
  selector: {component: etcd}
  ports:
    - {port: 2379, targetPort: 2379}
---
# Asks each estimator over mutual TLS.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: karmada-scheduler
  namespace: karmada-system
spec:
  replicas: 2
  selector:
    matchLabels: {component: karmada-scheduler}
  template:
    metadata:
      labels: {component: karmada-scheduler}
      annotations:
        certplan.dev/wired-by: karmada-system/golden
        certplan.dev/components: karmada-scheduler
        certplan.dev/volumes: karmada-config,karmada-cert
        certplan.dev/checksum: sha256:3fb770f5ad5b4aa352597085f4ecd575
        certplan.dev/keys: main=e252f64a,token=877e1b51
    spec:
      containers:
        - name: karmada-scheduler
          image: karmada-scheduler
          command:
            - karmada-scheduler
            - --enable-scheduler-estimator
            - --kubeconfig=/etc/karmada/config/karmada.config
            - --scheduler-estimator-ca-file=/etc/karmada/pki/ca.crt
            - --scheduler-estimator-cert-file=/etc/karmada/pki/karmada.crt
            - --scheduler-estimator-key-file=/etc/karmada/pki/karmada.key
          volumeMounts:
            - name: karmada-config
              mountPath: /etc/karmada/config
              readOnly: true
            - name: karmada-cert
              mountPath: /etc/karmada/pki
              readOnly: true
      volumes:
        - name: karmada-config
          secret:
            secretName: karmada-scheduler-config
        - name: karmada-cert
          secret:
            secretName: karmada-cert
            items:
              - key: ca.crt
                path: ca.crt
              - key: karmada.crt
                path: karmada.crt
              - key: karmada.key
                path: karmada.key
---
# The estimator of the member called east.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: karmada-scheduler-estimator-east
  namespace: karmada-system
spec:
  replicas: 1
  selector:
    matchLabels: {component: karmada-scheduler-estimator-east}
  template:
    metadata:
      labels: {component: karmada-scheduler-estimator-east}
      annotations:
        certplan.dev/wired-by: karmada-system/golden
        certplan.dev/components: karmada-scheduler-estimator
        certplan.dev/volumes: karmada-cert
        certplan.dev/checksum: sha256:6d853bc6b68c49e2e76063b887b71183
        certplan.dev/keys: main=e252f64a,token=877e1b51
    spec:
      containers:
        - name: karmada-scheduler-estimator
          image: karmada-scheduler-estimator
          command:
            - karmada-scheduler-estimator
            - --cluster-name=east
            - --grpc-auth-cert-file=/etc/karmada/pki/karmada.crt
            - --grpc-auth-key-file=/etc/karmada/pki/karmada.key
            - --grpc-client-ca-file=/etc/karmada/pki/ca.crt
          volumeMounts:
            - name: karmada-cert
              mountPath: /etc/karmada/pki
              readOnly: true
      volumes:
        - name: karmada-cert
          secret:
            secretName: karmada-cert
            items:
              - key: ca.crt
                path: ca.crt
              - key: karmada.crt
                path: karmada.crt
              - key: karmada.key
                path: karmada.key
---
apiVersion: v1
kind: Service
metadata:
  name: karmada-scheduler-estimator-east
  namespace: karmada-system
spec:
  selector: {component: karmada-scheduler-estimator-east}
  ports:
    - {port: 10352, targetPort: 10352}
---
# Admits policies.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: karmada-webhook
  namespace: karmada-system
spec:
  replicas: 2
  selector:
    matchLabels: {component: karmada-webhook}
  template:
    metadata:
      labels: {component: karmada-webhook}
      annotations:
        certplan.dev/wired-by: karmada-system/golden
        certplan.dev/components: karmada-webhook
        certplan.dev/volumes: karmada-config,karmada-webhook-cert
        certplan.dev/checksum: sha256:4ef1dde6571885f09fe1565fe3ba531d
        certplan.dev/keys: main=e252f64a,token=877e1b51
    spec:
      containers:
        - name: karmada-webhook
          image: karmada-webhook
          command:
            - karmada-webhook
            - --secure-port=8443
            - --kubeconfig=/etc/karmada/config/karmada.config
            - --cert-dir=/var/serving-cert
          volumeMounts:
            - name: karmada-config
              mountPath: /etc/karmada/config
              readOnly: true
            - name: karmada-webhook-cert
              mountPath: /var/serving-cert
              readOnly: true
      volumes:
        - name: karmada-config
          secret:
            secretName: karmada-webhook-config
        - name: karmada-webhook-cert
          secret:
            secretName: karmada-webhook-cert
---
apiVersion: v1
kind: Service
metadata:
  name: karmada-webhook
  namespace: karmada-system
spec:
  selector: {component: karmada-webhook}
  ports:
    - {port: 443, targetPort: 8443}
---
# These go to the Karmada API, and each needs the CA of the server that it names.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: policies
  annotations:
    certplan.dev/ca-bundle-writer: certplan
webhooks:
  - name: propagationpolicy.karmada.io
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      url: https://karmada-webhook.karmada-system.svc/validate-propagationpolicy
      caBundle: <04957949c3009f2759807dc1>
    rules:
      - {apiGroups: [policy.karmada.io], apiVersions: ["*"], resources: [propagationpolicies], operations: [CREATE, UPDATE]}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1alpha1.cluster.karmada.io
  annotations:
    certplan.dev/ca-bundle-writer: certplan
spec:
  service: {name: karmada-aggregated-apiserver, namespace: karmada-system}
  group: cluster.karmada.io
  version: v1alpha1
  groupPriorityMinimum: 1000
  versionPriority: 15
  caBundle: <04957949c3009f2759807dc1>
