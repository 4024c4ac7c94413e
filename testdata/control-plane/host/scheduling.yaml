# Asks each estimator over mutual TLS.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: karmada-scheduler
  namespace: karmada-system
spec:
  replicas: 2
  selector:
    matchLabels: {component: karmada-scheduler}
  template:
    metadata:
      labels: {component: karmada-scheduler}
    spec:
      containers:
        - name: karmada-scheduler
          image: karmada-scheduler
          command:
            - karmada-scheduler
            - --enable-scheduler-estimator
---
# The estimator of the member called east.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: karmada-scheduler-estimator-east
  namespace: karmada-system
spec:
  replicas: 1
  selector:
    matchLabels: {component: karmada-scheduler-estimator-east}
  template:
    metadata:
      labels: {component: karmada-scheduler-estimator-east}
    spec:
      containers:
        - name: karmada-scheduler-estimator
          image: karmada-scheduler-estimator
          command:
            - karmada-scheduler-estimator
            - --cluster-name=east
---
apiVersion: v1
kind: Service
metadata:
  name: karmada-scheduler-estimator-east
  namespace: karmada-system
spec:
  selector: {component: karmada-scheduler-estimator-east}
  ports:
    - {port: 10352, targetPort: 10352}
