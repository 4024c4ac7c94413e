# For ../webhook/manifests.yaml. cert-manager issues the certificate, and cainjector writes the caBundle.
apiVersion: certplan.dev/v1alpha1
kind: CertificateLayout
metadata: {name: guard, namespace: policy}
spec:
  provider:
    certManager:
      issuerRef: {name: platform, kind: ClusterIssuer}
  components:
    guard:
      credentials:
        server:
          usage: server
          flags: {cert-dir: dir}
