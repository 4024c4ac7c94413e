# KEP-3165's filesystem mode, with the platform's files. Today's release exits on its flags.
apiVersion: certplan.dev/v1alpha1
kind: CertificateLayout
metadata: {name: spark, namespace: spark}
spec:
  profile: spark-operator
  sparkOperator: {mode: filesystem}
  provider:
    filesystem:
      volume:
        name: platform-certs
        csi: {driver: certs.example.com, readOnly: true}
  caBundle: {writer: workload}
