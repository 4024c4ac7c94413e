apiVersion: operator.karmada.io/v1alpha1
kind: Karmada
metadata: {name: fleet, namespace: fleet}
spec:
  components:
    karmadaAPIServer:
      serviceType: LoadBalancer
      certSANs: [fleet.example.com]
