apiVersion: certplan.dev/v1alpha1
kind: CertificateLayout
metadata: {name: shop, namespace: shop}
spec:
  authorities:
    main: {}
    storage: {keys: {algorithm: ECDSA-P384}}
  components:
    api:
      hosts: [shop.example.com, 192.0.2.10]
      credentials:
        server:
          usage: server
          authority: main
          flags: {tls-cert-file: cert, tls-private-key-file: key, client-ca-file: ca}
        store-client:
          usage: client
          authority: storage
          flags: {store-certs: dir}
    worker:
      credentials:
        api-client:
          usage: client
          authority: main
          commonName: worker
          groups: [workers]
          env: {TLS_CERT: cert, TLS_KEY: key, TLS_CA: ca}
    store:
      reload: live
      credentials:
        # This program looks in one folder, for files of its own naming.
        node:
          usage: peer
          authority: storage
          mountPath: /var/lib/store/certs
          dataKeys: {cert: node.crt, key: node.key}
          keys: {algorithm: RSA-2048, encoding: PKCS1}
