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
    spec:
      containers:
        - name: karmada-aggregated-apiserver
          image: karmada-aggregated-apiserver
          command:
            - karmada-aggregated-apiserver
            - --secure-port=8443
            - --etcd-servers=https://etcd-0.etcd.karmada-system.svc.cluster.local:2379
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
