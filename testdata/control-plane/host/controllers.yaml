# The one pod that is given a CA key: it signs requests.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kube-controller-manager
  namespace: karmada-system
spec:
  replicas: 1
  selector:
    matchLabels: {component: kube-controller-manager}
  template:
    metadata:
      labels: {component: kube-controller-manager}
    spec:
      containers:
        - name: kube-controller-manager
          image: kube-controller-manager
          command:
            - kube-controller-manager
            - --controllers=namespace,garbagecollector,serviceaccount-token,csrsigning
---
# Propagates objects to the members.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: karmada-controller-manager
  namespace: karmada-system
spec:
  replicas: 2
  selector:
    matchLabels: {component: karmada-controller-manager}
  template:
    metadata:
      labels: {component: karmada-controller-manager}
    spec:
      containers:
        - name: karmada-controller-manager
          image: karmada-controller-manager
          command:
            - karmada-controller-manager
