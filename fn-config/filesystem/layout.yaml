# For ../webhook/manifests.yaml. It generates no key, so it needs no seed.
apiVersion: certplan.dev/v1alpha1
kind: CertificateLayout
metadata: {name: guard, namespace: policy}
spec:
  provider:
    filesystem:
      volume:
        name: platform-certs
        csi:
          driver: certs.example.com
          readOnly: true
          volumeAttributes: {dnsNames: guard-admission.policy.svc}
      # Put your platform's CA here.
      trust: |
        -----BEGIN CERTIFICATE-----
        MIIBgjCCASigAwIBAgIUWsdk2wRiq+pz5VEJHps7O7+WwQQwCgYIKoZIzj0EAwIw
        HjEcMBoGA1UEAwwTZXhhbXBsZS1wbGF0Zm9ybS1jYTAgFw0yNzAxMDIwOTEzNTVa
        GA8yMTI2MTIwOTA5MTM1NVowHjEcMBoGA1UEAwwTZXhhbXBsZS1wbGF0Zm9ybS1j
        YTBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABBFyWd1+9Yk3avkQOTcgIIOBEOfA
        hp0cZX1PY17IAjaWJSKWVVBFabWlLwHSg4SGs4sP4X+qNXlVDzKrf+QdPIqjQjBA
        MA8GA1UdEwEB/wQFMAMBAf8wDgYDVR0PAQH/BAQDAgIEMB0GA1UdDgQWBBRRAypI
        npq0AFuUEj6TmqdYCy2I6jAKBggqhkjOPQQDAgNIADBFAiAOy4kn3oBkTBcvZinX
        ebWTDsyRjek0YoXUUNLVbsl5gAIhAJu8HyvCsZQStqIPT435kaCIZKQXzFPANcCd
        nojilJ8e
        -----END CERTIFICATE-----
  components:
    guard:
      credentials:
        server:
          usage: server
          flags: {cert-dir: dir}
