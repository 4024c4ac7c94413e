# The webhook as released today.
apiVersion: certplan.dev/v1alpha1
kind: CertificateLayout
metadata: {name: spark, namespace: spark}
spec:
  profile: spark-operator
