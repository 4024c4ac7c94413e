apiVersion: certplan.dev/v1alpha1
kind: CertificateLayout
metadata: {name: guard, namespace: policy}
spec:
  components:
    guard:
      credentials:
        server:
          usage: server
          flags: {cert-dir: dir}
