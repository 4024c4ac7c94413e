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
  etcd-ca.crt: <fba6a1a6a1c37ffad81a91c5>
  etcd-ca.key: <773ac074c2c8544907cb31a9>
  etcd-server.crt: <114259687952741598ea2b95>
  etcd-server.key: <f6a4214147145487975bfc1f>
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
  karmada.config: <ed8b99d5bab03fd58f0d8a3f>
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
  apiserver.crt: <4fe05480a78f42786467b1f3>
  apiserver.key: <f66b6d015506866ac1dd1f86>
  ca-signing.crt: <df7861b82a47a1a87453df89>
  ca.crt: <bd77a6d2851ab9fde8a89e18>
  ca.key: <5fb2a1a219298480d00cb885>
  etcd-ca.crt: <fba6a1a6a1c37ffad81a91c5>
  etcd-ca.key: <773ac074c2c8544907cb31a9>
  etcd-client.crt: <adaa043340742167986cb548>
  etcd-client.key: <2666ad3e74c39a14220b3812>
  etcd-server.crt: <114259687952741598ea2b95>
  etcd-server.key: <f6a4214147145487975bfc1f>
  front-proxy-ca.crt: <14c91f0df15937c5d1829736>
  front-proxy-ca.key: ""
  front-proxy-client.crt: <1e23c47a07888a7d7c8bfa61>
  front-proxy-client.key: <89eeba31622f02a8b871945f>
  karmada.crt: <838f7478c98a7dfdb629f45b>
  karmada.key: <f0be9465b6f61591dd9e31c9>
  sa.pub: <803dbf0be17eca6dda4070b8>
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
  karmada.config: <ed8b99d5bab03fd58f0d8a3f>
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
  karmada.config: <ed8b99d5bab03fd58f0d8a3f>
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
  tls.crt: <838f7478c98a7dfdb629f45b>
  tls.key: <f0be9465b6f61591dd9e31c9>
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
  karmada.config: <ed8b99d5bab03fd58f0d8a3f>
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
  karmada.config: <ed8b99d5bab03fd58f0d8a3f>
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
        certplan.dev/checksum: sha256:a81c20f22d5f4d7b471b30f1f2072b3c
        certplan.dev/keys: etcd=eebc7191+aa7586ba,front-proxy=0e85dc4b+a56419ce,main=a11af03a+11c21bd3,token=86a8b30a+632c54ab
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
        certplan.dev/checksum: sha256:f8cae9e92cf7795a34f55ee0e5c2554b
        certplan.dev/keys: etcd=eebc7191+aa7586ba,main=a11af03a+11c21bd3,token=86a8b30a+632c54ab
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
        certplan.dev/checksum: sha256:fc61be450ca08226c27adf40430ec9f9
        certplan.dev/keys: main=a11af03a+11c21bd3,token=86a8b30a+632c54ab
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
        certplan.dev/checksum: sha256:af0c5e63649c507a284090ff739c79b5
        certplan.dev/keys: main=a11af03a+11c21bd3,token=86a8b30a+632c54ab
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
        certplan.dev/checksum: sha256:7e4c6af305dd187a4e2524f656026aa4
        certplan.dev/keys: etcd=eebc7191+aa7586ba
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
        certplan.dev/checksum: sha256:88fca4882b9553dc4813a97281ebba80
        certplan.dev/keys: main=a11af03a+11c21bd3,token=86a8b30a+632c54ab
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
        certplan.dev/checksum: sha256:e2a17080cb05c9370ed8e3f53006c8d8
        certplan.dev/keys: main=a11af03a+11c21bd3,token=86a8b30a+632c54ab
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
        certplan.dev/checksum: sha256:aa7dc45649d6e63b4094fc3ddbd091d1
        certplan.dev/keys: main=a11af03a+11c21bd3,token=86a8b30a+632c54ab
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
      caBundle: <bd77a6d2851ab9fde8a89e18>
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
  caBundle: <bd77a6d2851ab9fde8a89e18>
