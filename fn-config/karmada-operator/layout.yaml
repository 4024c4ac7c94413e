apiVersion: certplan.dev/v1alpha1
kind: CertificateLayout
metadata: {name: fleet, namespace: fleet}
spec:
  profile: karmada
  karmada:
    etcd:
      external:
        endpoints: [https://etcd.example.com:2379]
        keyPrefix: /fleet
        secretRef: {name: etcd-client}
