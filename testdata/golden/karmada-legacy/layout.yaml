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
  state:
    version: 1
    name: karmada-system/golden
    seed: s97b5deb12934
    salt: n3ff8f6b22c0ed4fff4ee4b15f5237ec0
    start: "2030-01-01T00:00:00Z"
    generation: 1
    authorities:
      main:
        algorithm: ECDSA-P256
        commonName: karmada
        generation: 1
        since: "2030-01-01T00:00:00Z"
        fingerprint: e252f64acfc68eb93864e39565733e50
      front-proxy:
        algorithm: ECDSA-P256
        commonName: front-proxy-ca
        generation: 1
        since: "2030-01-01T00:00:00Z"
        fingerprint: d747d9b028e1041d8d655f8b9b074dac
      etcd:
        algorithm: ECDSA-P256
        commonName: etcd-ca
        generation: 1
        since: "2030-01-01T00:00:00Z"
        fingerprint: 6ba1d4485ea3f8d45705bd4d6d762309
    token:
      algorithm: ECDSA-P256
      generation: 1
      since: "2030-01-01T00:00:00Z"
      fingerprint: 877e1b51e915ec0f2ffde4381233fe2f
    layout: legacy
    check: cc84f707c2e72500bdd60936e3e3e6d32
