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
  layout: legacy
  state:
    version: 1
    name: karmada-system/golden
    seed: s97b5deb12934
    salt: nd98f6ac7f1d50ab07b4e44a114dbb555
    start: "2030-01-01T00:00:00Z"
    generation: 3
    authorities:
      main:
        generation: 2
        since: "2030-01-01T00:00:00Z"
        fingerprint: a11af03a6895a901751cf1a73abfe0b8
        imported:
          chain:
          - MIIBZzCCAQ6gAwIBAgIUXIMGnEakFkdMbHc/F69m53ns2igwCgYIKoZIzj0EAwIwEjEQMA4GA1UEAwwHa2FybWFkYTAeFw0yNzAxMDIwOTEzMzZaFw00NjEyMjgwOTEzMzZaMBIxEDAOBgNVBAMMB2thcm1hZGEwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAS8P4mH6q0Ef9vNPvKx85BZYQsCvxfnXPGJ1/ehPPHGtD83JW3/w10RwqG6DpgJRNPOZbdHYlHXW0XdgU9nyuuTo0IwQDAPBgNVHRMBAf8EBTADAQH/MA4GA1UdDwEB/wQEAwICpDAdBgNVHQ4EFgQUQp2gO4VWO4WpTLrc3JcnK5riQ7swCgYIKoZIzj0EAwIDRwAwRAIgHbQovv8o5QJWJ2grJhMpKOxP7XojIKlBqAcT2TOq7IUCIDoOr8ft78lbWZiVzkyiYQnnUriJfDIx2l6VxJVIMijf
          key: Xh6QvqR2PgTmqvr4OWObillG2RTeg1KwmnPwnqWPZVcZMrLiF2gP8R84f0/014jRP53SSOR3Z+Y3Drd7twWYkOEciYWzYFY3BAOm10gI4q1q11DWCmCIfT4qe/TaM1K1dQJ85stGq+PnaRpCELMFUFuj1S08CN0zaC/2SMVFbvdT8lGZpVsUzgW3a2fQgRBeyCERFs5Y3k2wwrghEW+BGmDQvfCPHg==
      front-proxy:
        generation: 2
        since: "2030-01-01T00:00:00Z"
        fingerprint: 0e85dc4b5b968b136bffefda899698a3
        imported:
          chain:
          - MIIBdTCCARygAwIBAgIUcfFTMetoSU5xhvTJwGVtrYoH4I4wCgYIKoZIzj0EAwIwGTEXMBUGA1UEAwwOZnJvbnQtcHJveHktY2EwHhcNMjcwMTAyMDkxMzM2WhcNNDYxMjI4MDkxMzM2WjAZMRcwFQYDVQQDDA5mcm9udC1wcm94eS1jYTBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABPIQCzavIMlGmhbXQMR4onXJzsgS7KiZhxvN+Hded09nOarEzSo83yNsTea6If/6rKDDGu771UOUuIXiRMrQZkWjQjBAMA8GA1UdEwEB/wQFMAMBAf8wDgYDVR0PAQH/BAQDAgKkMB0GA1UdDgQWBBRz80uyZN1a46muHU/uiA+NsRpDizAKBggqhkjOPQQDAgNHADBEAiAsB07aBNCKnz/1REL/35G5O8O6wSy8/9hvBCLqSES0NQIgdwvJKs8f75CGSjmXU2kxv3BYMnxM5QN8/mreDipN6jg=
          leaves:
            client:
              chain:
              - MIIBtzCCAV2gAwIBAgIUQssaxhiVtAOaFZW+AY8aJ017ApowCgYIKoZIzj0EAwIwGTEXMBUGA1UEAwwOZnJvbnQtcHJveHktY2EwHhcNMjcwMTAyMDkxMzM3WhcNNDYxMjI4MDkxMzM3WjAdMRswGQYDVQQDDBJmcm9udC1wcm94eS1jbGllbnQwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAASu8BN1O3YEEAYZ3Uc0olnJtxpwpF8TajhCziWX62CWWlGyzpJ8rpPQ/H8oANQt7eEMv2qfHB+K9VRcKqW2Qb9Wo38wfTAMBgNVHRMBAf8EAjAAMA4GA1UdDwEB/wQEAwIFoDAdBgNVHSUEFjAUBggrBgEFBQcDAQYIKwYBBQUHAwIwHQYDVR0OBBYEFHEAZhhv9KFM+uKs/TpFBY2DYIGEMB8GA1UdIwQYMBaAFHPzS7Jk3Vrjqa4dT+6ID42xGkOLMAoGCCqGSM49BAMCA0gAMEUCIQD6kLMAsscSB3/XC8Pi3+kK7v7xSj7huK0/43arSuqa/QIgCy8/Vg3D3GxCxgzN3uIR3ekzMO4c0rgogSsWpHyo5Mc=
              key: h1qVfTWMyvo8/HzTxzoKKj/NxtFj78mRWjmxBuBSGUcJJ/RubVVBPlsd8Yq6axaHeJf/sp2C8Z7fly8faxwwfDHR308pVm5VZFHlO/CbuwqVB/b+KqZNgIxzh5RkEj7o6Mx3bQrYHfuOTu5gE5DYa9eKTdY0iii6Q01xquU5GUzVFDLi+E8QF6IHHXOFgyieHOkIq7U04HrkezwQkvy4cPRqtqV2sg==
      etcd:
        generation: 2
        since: "2030-01-01T00:00:00Z"
        fingerprint: eebc7191c9d151633b1be2cd9b5d0353
        imported:
          chain:
          - MIIBaTCCAQ6gAwIBAgIUcDfFt0lzlvYhORNbLJWinZyhOmowCgYIKoZIzj0EAwIwEjEQMA4GA1UEAwwHZXRjZC1jYTAeFw0yNzAxMDIwOTEzMzZaFw00NjEyMjgwOTEzMzZaMBIxEDAOBgNVBAMMB2V0Y2QtY2EwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAASjPRsTRYzUAryuyknMDu8B35rngtVTTRS2mnp4qMq4T25QBO8qwsvBdACX9QRo21cdE0aXpATZeQ94qczpCD/Bo0IwQDAPBgNVHRMBAf8EBTADAQH/MA4GA1UdDwEB/wQEAwICpDAdBgNVHQ4EFgQU7XHsicyvYMt0KOmmJzrtEYIs0/cwCgYIKoZIzj0EAwIDSQAwRgIhAO3B44cu1DhLfgM/toYrY19tAZN+CI5aPGhIxtPUjWMAAiEAr5tcg3ndboxBXCB1JCsECw5S35/Fcq/E1kp9KnwuQck=
          key: PUyCx+dsmLxkwg+M5+guI7SDdytOgBKqfySgzDV1X5+stZRftuW0nr707aj8KSd9bDbQeqehwfe0jbxjWHWPXtRNU+kYuevIeDQKqqG27km3F15swCWuPgL5DoRroHXlkUtvT4IecVY22Fci87snxVgzpBnKlhZZetWl+A4gg6g3LXiY8kxFDBOQvj4lROWh5ECUf0Zn3Zw8970JZo4pmIKVgkETPg==
    token:
      generation: 2
      since: "2030-01-01T00:00:00Z"
      fingerprint: 86a8b30ae410822151d679454cc1253f
      imported:
        key: DkYoG0qKfmhkd1gRnd36DG3RPff9RGXYDm7bDx9NXyCu0d7GtFNGzdgKNHvlIKKxeF+RXjp7lNoha+C35A+t+qGIJmsCIini3LG5symsPAqMgxQPbzyZ+7zij2/6FraaeJDptMQN9dvGUHpQ7BKrUjwP+Eag/52HE6VF1aJNuiyxGodGtgxQCauqCKRt6Z+ZzLsNn6YZgb13uJL1lQVP6vHr7mwpFg==
    layout: legacy
    check: ce5d32994bf125566e75328bc38116b66
    rotation:
      stage: 1
      since: "2030-01-01T00:00:00Z"
      other:
        seed: s2628787fa957
        authorities:
          main:
            algorithm: ECDSA-P256
            commonName: karmada
            generation: 3
            since: "2030-01-01T00:00:00Z"
            fingerprint: 11c21bd3d2ae9fa2efbe14ad60477de8
          front-proxy:
            algorithm: ECDSA-P256
            commonName: front-proxy-ca
            generation: 3
            since: "2030-01-01T00:00:00Z"
            fingerprint: a56419ce97075e1ca892c3d8eb9891ca
          etcd:
            algorithm: ECDSA-P256
            commonName: etcd-ca
            generation: 3
            since: "2030-01-01T00:00:00Z"
            fingerprint: aa7586ba7f302b797751ee017dd93844
        token:
          algorithm: ECDSA-P256
          generation: 3
          since: "2030-01-01T00:00:00Z"
          fingerprint: 632c54abf5110986e37ee648adf7db67
