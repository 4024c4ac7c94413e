# Admits policies.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: karmada-webhook
  namespace: karmada-system
spec:
  replicas: 2
  selector:
    matchLabels: {component: karmada-webhook}
  template:
    metadata:
      labels: {component: karmada-webhook}
    spec:
      containers:
        - name: karmada-webhook
          image: karmada-webhook
          command:
            - karmada-webhook
            - --secure-port=8443
---
apiVersion: v1
kind: Service
metadata:
  name: karmada-webhook
  namespace: karmada-system
spec:
  selector: {component: karmada-webhook}
  ports:
    - {port: 443, targetPort: 8443}
