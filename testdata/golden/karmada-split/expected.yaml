apiVersion: v1
kind: Secret
metadata:
  name: etcd-cert
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
    certplan.dev/expires: "2032-05-01T16:00:00Z"
    certplan.dev/renews: "2032-01-01T00:00:00Z"
type: kubernetes.io/tls
data:
  ca.crt: <6da3bfbeef8cecf983b93e5d>
  tls.crt: <d4dfb0fa32c994104f864ae8>
  tls.key: <c610a8fd360303f7344c92db>
---
apiVersion: v1
kind: Secret
metadata:
  name: etcd-etcd-client-cert
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
    certplan.dev/expires: "2032-05-01T16:00:00Z"
    certplan.dev/renews: "2032-01-01T00:00:00Z"
type: kubernetes.io/tls
data:
  ca.crt: <6da3bfbeef8cecf983b93e5d>
  tls.crt: <f7db5156652681694d9c5bf0>
  tls.key: <846f3bdb2c3019561d8ef145>
---
apiVersion: v1
kind: Secret
metadata:
  name: karmada-aggregated-apiserver-cert
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
    certplan.dev/expires: "2032-05-01T16:00:00Z"
    certplan.dev/renews: "2032-01-01T00:00:00Z"
type: kubernetes.io/tls
data:
  ca.crt: <0f7fa1906356a901e21632ba>
  tls.crt: <1215d315eceeb142c6c548a5>
  tls.key: <75650ec04a0ec81d72a45f33>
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
  karmada.config: <1f576195b5b6ca35db903b3b>
---
apiVersion: v1
kind: Secret
metadata:
  name: karmada-aggregated-apiserver-etcd-client-cert
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
    certplan.dev/expires: "2032-05-01T16:00:00Z"
    certplan.dev/renews: "2032-01-01T00:00:00Z"
type: kubernetes.io/tls
data:
  ca.crt: <6da3bfbeef8cecf983b93e5d>
  tls.crt: <02e5884a8bc191e6c1c677e6>
  tls.key: <09cff012a6bb4d7b01516aec>
---
apiVersion: v1
kind: Secret
metadata:
  name: karmada-apiserver-cert
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
    certplan.dev/expires: "2032-05-01T16:00:00Z"
    certplan.dev/renews: "2032-01-01T00:00:00Z"
type: kubernetes.io/tls
data:
  ca.crt: <0f7fa1906356a901e21632ba>
  tls.crt: <0780d904082f2b9a7af4bac9>
  tls.key: <6b8870a124687ed3baaed1a1>
---
apiVersion: v1
kind: Secret
metadata:
  name: karmada-apiserver-etcd-client-cert
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
    certplan.dev/expires: "2032-05-01T16:00:00Z"
    certplan.dev/renews: "2032-01-01T00:00:00Z"
type: kubernetes.io/tls
data:
  ca.crt: <6da3bfbeef8cecf983b93e5d>
  tls.crt: <1d4b15212176e0bf1008cf52>
  tls.key: <84df591159f2725f26da859c>
---
apiVersion: v1
kind: Secret
metadata:
  name: karmada-apiserver-front-proxy-client-cert
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
    certplan.dev/expires: "2032-05-01T16:00:00Z"
    certplan.dev/renews: "2032-01-01T00:00:00Z"
type: kubernetes.io/tls
data:
  ca.crt: <a9a5d8a9a056e60e236a271b>
  tls.crt: <6eb1950b73a275ccbf7ff237>
  tls.key: <09f6faa75467f063ac31ba94>
---
apiVersion: v1
kind: Secret
metadata:
  name: karmada-apiserver-service-account-key-pair
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
type: Opaque
data:
  sa.key: <1962e83e706989c1f098d666>
  sa.pub: <9909f28b797312f1cb3e4b68>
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
  karmada.config: <603e2d7022f0140349b30c08>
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
  karmada.config: <d0c55d0ce9bfc817111d79c4>
---
apiVersion: v1
kind: Secret
metadata:
  name: karmada-scheduler-estimator-cert
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
    certplan.dev/expires: "2032-05-01T16:00:00Z"
    certplan.dev/renews: "2032-01-01T00:00:00Z"
type: kubernetes.io/tls
data:
  ca.crt: <0f7fa1906356a901e21632ba>
  tls.crt: <5f29e6a639736ac0d7e01b6f>
  tls.key: <ce3018a72b9ddf731be1820d>
---
apiVersion: v1
kind: Secret
metadata:
  name: karmada-scheduler-scheduler-estimator-client-cert
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
    certplan.dev/expires: "2032-05-01T16:00:00Z"
    certplan.dev/renews: "2032-01-01T00:00:00Z"
type: kubernetes.io/tls
data:
  ca.crt: <0f7fa1906356a901e21632ba>
  tls.crt: <b516c644eb69f1fc2b4facc0>
  tls.key: <9aeec49c26ae26f17487aa43>
---
apiVersion: v1
kind: Secret
metadata:
  name: karmada-webhook-cert
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
    certplan.dev/expires: "2031-10-30T08:00:00Z"
    certplan.dev/renews: "2031-06-30T16:00:00Z"
type: kubernetes.io/tls
data:
  ca.crt: <0f7fa1906356a901e21632ba>
  tls.crt: <fe7c42aa2a331443cbd2758d>
  tls.key: <0eb19a34f94c8cc7f7d6e59a>
---
apiVersion: v1
kind: Secret
metadata:
  name: karmada-webhook-config
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
    certplan.dev/expires: "2031-10-30T08:00:00Z"
    certplan.dev/renews: "2031-06-30T16:00:00Z"
type: Opaque
data:
  karmada.config: <08fa0bde801c5318f4299d43>
---
apiVersion: v1
kind: Secret
metadata:
  name: kube-controller-manager-ca-cert
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
    certplan.dev/expires: "2039-12-30T00:00:00Z"
    certplan.dev/renews: "2036-08-30T08:00:00Z"
type: kubernetes.io/tls
data:
  ca.crt: <0f7fa1906356a901e21632ba>
  tls.crt: <0f7fa1906356a901e21632ba>
  tls.key: <6fcd16464e3382fc2b1b5687>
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
  karmada.config: <8e923f53e872b512cfea900c>
---
apiVersion: v1
kind: Secret
metadata:
  name: kube-controller-manager-service-account-key-pair
  namespace: karmada-system
  annotations:
    certplan.dev/made-by: karmada-system/golden
type: Opaque
data:
  sa.key: <1962e83e706989c1f098d666>
  sa.pub: <9909f28b797312f1cb3e4b68>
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
        certplan.dev/volumes: server-cert,etcd-client-cert,front-proxy-client-cert,service-account-key-pair
        certplan.dev/checksum: sha256:260f83e93e519ddc1d7d9b24f9ef2f9a
        certplan.dev/keys: etcd=34dc7aad,front-proxy=a86a4f1f,main=89dce5b6,token=4abcae76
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
            - --tls-cert-file=/etc/karmada/pki/server/tls.crt
            - --tls-private-key-file=/etc/karmada/pki/server/tls.key
            - --client-ca-file=/etc/karmada/pki/server/ca.crt
            - --etcd-cafile=/etc/karmada/pki/etcd-client/ca.crt
            - --etcd-certfile=/etc/karmada/pki/etcd-client/tls.crt
            - --etcd-keyfile=/etc/karmada/pki/etcd-client/tls.key
            - --proxy-client-cert-file=/etc/karmada/pki/front-proxy-client/tls.crt
            - --proxy-client-key-file=/etc/karmada/pki/front-proxy-client/tls.key
            - --requestheader-client-ca-file=/etc/karmada/pki/front-proxy-client/ca.crt
            - --service-account-key-file=/etc/karmada/pki/service-account-key-pair/sa.pub
            - --service-account-signing-key-file=/etc/karmada/pki/service-account-key-pair/sa.key
          volumeMounts:
            - name: server-cert
              mountPath: /etc/karmada/pki/server
              readOnly: true
            - name: etcd-client-cert
              mountPath: /etc/karmada/pki/etcd-client
              readOnly: true
            - name: front-proxy-client-cert
              mountPath: /etc/karmada/pki/front-proxy-client
              readOnly: true
            - name: service-account-key-pair
              mountPath: /etc/karmada/pki/service-account-key-pair
              readOnly: true
      volumes:
        - name: server-cert
          secret:
            secretName: karmada-apiserver-cert
        - name: etcd-client-cert
          secret:
            secretName: karmada-apiserver-etcd-client-cert
        - name: front-proxy-client-cert
          secret:
            secretName: karmada-apiserver-front-proxy-client-cert
        - name: service-account-key-pair
          secret:
            secretName: karmada-apiserver-service-account-key-pair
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
        certplan.dev/volumes: karmada-config,server-cert,etcd-client-cert
        certplan.dev/checksum: sha256:f8a36968293f212da335540b35f42109
        certplan.dev/keys: etcd=34dc7aad,main=89dce5b6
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
            - --tls-cert-file=/etc/karmada/pki/server/tls.crt
            - --tls-private-key-file=/etc/karmada/pki/server/tls.key
            - --etcd-cafile=/etc/karmada/pki/etcd-client/ca.crt
            - --etcd-certfile=/etc/karmada/pki/etcd-client/tls.crt
            - --etcd-keyfile=/etc/karmada/pki/etcd-client/tls.key
          volumeMounts:
            - name: karmada-config
              mountPath: /etc/karmada/config
              readOnly: true
            - name: server-cert
              mountPath: /etc/karmada/pki/server
              readOnly: true
            - name: etcd-client-cert
              mountPath: /etc/karmada/pki/etcd-client
              readOnly: true
      volumes:
        - name: karmada-config
          secret:
            secretName: karmada-aggregated-apiserver-config
        - name: server-cert
          secret:
            secretName: karmada-aggregated-apiserver-cert
        - name: etcd-client-cert
          secret:
            secretName: karmada-aggregated-apiserver-etcd-client-cert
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
        certplan.dev/volumes: karmada-config,ca-cert,service-account-key-pair
        certplan.dev/checksum: sha256:bf8fb1493c9a39e30ec3480728c43e73
        certplan.dev/keys: main=89dce5b6,token=4abcae76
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
            - --client-ca-file=/etc/karmada/pki/ca/ca.crt
            - --root-ca-file=/etc/karmada/pki/ca/ca.crt
            - --cluster-signing-cert-file=/etc/karmada/pki/ca/tls.crt
            - --cluster-signing-key-file=/etc/karmada/pki/ca/tls.key
            - --service-account-private-key-file=/etc/karmada/pki/service-account-key-pair/sa.key
          volumeMounts:
            - name: karmada-config
              mountPath: /etc/karmada/config
              readOnly: true
            - name: ca-cert
              mountPath: /etc/karmada/pki/ca
              readOnly: true
            - name: service-account-key-pair
              mountPath: /etc/karmada/pki/service-account-key-pair
              readOnly: true
      volumes:
        - name: karmada-config
          secret:
            secretName: kube-controller-manager-config
        - name: ca-cert
          secret:
            secretName: kube-controller-manager-ca-cert
        - name: service-account-key-pair
          secret:
            secretName: kube-controller-manager-service-account-key-pair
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
        certplan.dev/checksum: sha256:9827d01442995084b5b9745fdc0953de
        certplan.dev/keys: main=89dce5b6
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
        certplan.dev/volumes: server-cert
        certplan.dev/checksum: sha256:3b6bdaed5a6794897cb7b7c8ad0ee43b
        certplan.dev/keys: etcd=34dc7aad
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
            - --cert-file=/etc/karmada/pki/server/tls.crt
            - --key-file=/etc/karmada/pki/server/tls.key
            - --trusted-ca-file=/etc/karmada/pki/server/ca.crt
          volumeMounts:
            - {name: data, mountPath: /data}
            - name: server-cert
              mountPath: /etc/karmada/pki/server
              readOnly: true
      volumes:
        - name: data
          emptyDir: {} # a sample keeps nothing
        - name: server-cert
          secret:
            secretName: etcd-cert
            items:
              - key: ca.crt
                path: ca.crt
              - key: tls.crt
                path: tls.crt
              - key: tls.key
                path: tls.key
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
        certplan.dev/volumes: karmada-config,scheduler-estimator-client-cert
        certplan.dev/checksum: sha256:436f570ffdf6a3228bd5d8c9a2399333
        certplan.dev/keys: main=89dce5b6
    spec:
      containers:
        - name: karmada-scheduler
          image: karmada-scheduler
          command:
            - karmada-scheduler
            - --enable-scheduler-estimator
            - --kubeconfig=/etc/karmada/config/karmada.config
            - --scheduler-estimator-ca-file=/etc/karmada/pki/scheduler-estimator-client/ca.crt
            - --scheduler-estimator-cert-file=/etc/karmada/pki/scheduler-estimator-client/tls.crt
            - --scheduler-estimator-key-file=/etc/karmada/pki/scheduler-estimator-client/tls.key
          volumeMounts:
            - name: karmada-config
              mountPath: /etc/karmada/config
              readOnly: true
            - name: scheduler-estimator-client-cert
              mountPath: /etc/karmada/pki/scheduler-estimator-client
              readOnly: true
      volumes:
        - name: karmada-config
          secret:
            secretName: karmada-scheduler-config
        - name: scheduler-estimator-client-cert
          secret:
            secretName: karmada-scheduler-scheduler-estimator-client-cert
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
        certplan.dev/volumes: server-cert
        certplan.dev/checksum: sha256:be7060ca4c633681c849cad6e5b2ee54
        certplan.dev/keys: main=89dce5b6
    spec:
      containers:
        - name: karmada-scheduler-estimator
          image: karmada-scheduler-estimator
          command:
            - karmada-scheduler-estimator
            - --cluster-name=east
            - --grpc-auth-cert-file=/etc/karmada/pki/server/tls.crt
            - --grpc-auth-key-file=/etc/karmada/pki/server/tls.key
            - --grpc-client-ca-file=/etc/karmada/pki/server/ca.crt
          volumeMounts:
            - name: server-cert
              mountPath: /etc/karmada/pki/server
              readOnly: true
      volumes:
        - name: server-cert
          secret:
            secretName: karmada-scheduler-estimator-cert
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
        certplan.dev/volumes: karmada-config,server-cert
        certplan.dev/checksum: sha256:6dfc8989f6c2b0b25eef98a75f3c5452
        certplan.dev/keys: main=89dce5b6
    spec:
      containers:
        - name: karmada-webhook
          image: karmada-webhook
          command:
            - karmada-webhook
            - --secure-port=8443
            - --kubeconfig=/etc/karmada/config/karmada.config
            - --cert-dir=/etc/karmada/pki/server
          volumeMounts:
            - name: karmada-config
              mountPath: /etc/karmada/config
              readOnly: true
            - name: server-cert
              mountPath: /etc/karmada/pki/server
              readOnly: true
      volumes:
        - name: karmada-config
          secret:
            secretName: karmada-webhook-config
        - name: server-cert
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
      caBundle: <0f7fa1906356a901e21632ba>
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
  caBundle: <0f7fa1906356a901e21632ba>
