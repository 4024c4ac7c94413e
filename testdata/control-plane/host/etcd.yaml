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
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - name: data
          emptyDir: {} # a sample keeps nothing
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
