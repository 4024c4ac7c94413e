apiVersion: certplan.dev/v1alpha1
kind: CertificateLayout
metadata: {name: shop, namespace: shop, annotations: {config.kubernetes.io/local-config: "true", config.kubernetes.io/function: "exec: {path: certplan}"}}
spec:
  authorities: {main: {keys: {algorithm: ECDSA-P384}}}
  validity: {leaf: 90d}
  components:
    api:
      hosts: [Bücher.example., "[2001:db8::1]"]
      credentials:
        server:
          usage: server
          flags: {tls-cert-file: cert, tls-private-key-file: key, client-ca-file: ca}
    report:
      credentials:
        api-client:
          usage: client
          groups: [readers, batch]
          keys: {algorithm: RSA-2048, encoding: PKCS1}
          env: {TLS_CERT: cert, TLS_KEY: key, TLS_CA: ca}
  state:
    version: 1
    name: shop/shop
    seed: s97b5deb12934
    salt: n19855306f6e13bfbd18652859268f155
    start: "2030-01-01T00:00:00Z"
    generation: 1
    authorities:
      main:
        algorithm: ECDSA-P384
        commonName: main
        generation: 1
        since: "2030-01-01T00:00:00Z"
        fingerprint: 2f63d2918786c8b50d290d064e82fd25
    check: c1f5a3fd2f6b763b35ba0263f7ce35a4a
