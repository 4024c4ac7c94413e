apiVersion: certplan.dev/v1alpha1
kind: CertificateLayout
metadata:
  name: golden
  namespace: karmada-system
  annotations:
    config.kubernetes.io/local-config: "true"
    config.kubernetes.io/function: "exec: {path: certplan}"
spec:
  profile: karmada
  layout: split
  state:
    version: 1
    name: karmada-system/golden
    seed: s97b5deb12934
    salt: ndef4834fed441ca75abf891d0ea9fc21
    start: "2030-01-01T00:00:00Z"
    generation: 1
    authorities:
      main:
        algorithm: ECDSA-P256
        commonName: karmada
        generation: 1
        since: "2030-01-01T00:00:00Z"
        fingerprint: 89dce5b6e1111ec55a8f83247045f03e
      front-proxy:
        algorithm: ECDSA-P256
        commonName: front-proxy-ca
        generation: 1
        since: "2030-01-01T00:00:00Z"
        fingerprint: a86a4f1f3abe2dc308103fc8657d7ddc
      etcd:
        algorithm: ECDSA-P256
        commonName: etcd-ca
        generation: 1
        since: "2030-01-01T00:00:00Z"
        fingerprint: 34dc7aada282bbe5aa88bc85f35abc99
    token:
      algorithm: ECDSA-P256
      generation: 1
      since: "2030-01-01T00:00:00Z"
      fingerprint: 4abcae767d42064ca87b0da298006da6
    layout: split
    check: c950ece8bd57339fecbad73e7157f373d
    renewedComponents:
      karmada-webhook: "2030-03-01T00:00:00Z"
