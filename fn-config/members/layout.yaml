# Render it three times: with the host cluster, with the Karmada API, and with each member, such as manifests.yaml.
apiVersion: certplan.dev/v1alpha1
kind: CertificateLayout
metadata: {name: prod, namespace: karmada-system}
spec:
  profile: karmada
  layout: split
  karmada:
    endpoint: https://karmada.example.com:5443
    members: [east, west]
