# Comments, quoting and anchors come out as they went in.
apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  selector:
    matchLabels: &labels {app: api}
  template:
    metadata:
      labels: *labels
    spec:
      containers:
      - name: api
        image: api
        args: [serve, --tls-cert-file, /todo, "--debug=yes"] # flow style
      - name: logs
        image: logs
        volumeMounts:
        - {name: settings, mountPath: /settings}

      volumes:
      - name: settings
        configMap: {name: settings, defaultMode: 0644}
---
apiVersion: v1
kind: Service
metadata: {name: shop-api}
spec:
  selector: {app: api}
  ports: [{port: 443}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: report
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: report
          env:
            - name: DRY_RUN
              value: "yes"
