# For the member cluster `east`.
apiVersion: apps/v1
kind: Deployment
metadata: {name: karmada-agent, namespace: karmada-system}
spec:
  selector:
    matchLabels: {app: karmada-agent}
  template:
    metadata:
      labels: {app: karmada-agent}
    spec:
      containers:
        - name: karmada-agent
          image: example.com/karmada-agent:1
          command:
            - /bin/karmada-agent
            - --cluster-name=east
            - --karmada-context=control-plane
