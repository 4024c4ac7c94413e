apiVersion: v1
kind: Secret
metadata:
  name: api-cert
  namespace: shop
  annotations:
    certplan.dev/made-by: shop/shop
    certplan.dev/expires: "2031-07-25T00:00:00Z"
    certplan.dev/renews: "2031-06-25T00:00:00Z"
type: kubernetes.io/tls
data:
  ca.crt: <436763dd2c3e991fd869e73e>
  tls.crt: <ea1fb21e64bf4cd9b8b12e23>
  tls.key: <150ddacb20a596861b0d6759>
---
apiVersion: v1
kind: Secret
metadata:
  name: report-api-client-cert
  namespace: shop
  annotations:
    certplan.dev/made-by: shop/shop
    certplan.dev/expires: "2031-07-25T00:00:00Z"
    certplan.dev/renews: "2031-06-25T00:00:00Z"
type: kubernetes.io/tls
data:
  ca.crt: <436763dd2c3e991fd869e73e>
  tls.crt: <0ad898a5579566b2c943ed49>
  tls.key: <8c63c2be4becb6fbfbc6dfec>
---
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
      annotations:
        certplan.dev/wired-by: shop/shop
        certplan.dev/components: api
        certplan.dev/volumes: certplan-server-api
        certplan.dev/checksum: sha256:7ce4ba95bb7b738132ca803d4812804a
        certplan.dev/keys: main=2f63d291
    spec:
      containers:
      - name: api
        image: api
        args: [serve, --tls-cert-file, /etc/certplan/server/tls.crt, "--debug=yes", --tls-private-key-file=/etc/certplan/server/tls.key, --client-ca-file=/etc/certplan/server/ca.crt] # flow style
        volumeMounts:
        - name: certplan-server-api
          mountPath: /etc/certplan/server
          readOnly: true
      - name: logs
        image: logs
        volumeMounts:
        - {name: settings, mountPath: /settings}

      volumes:
      - name: settings
        configMap: {name: settings, defaultMode: 0644}
      - name: certplan-server-api
        secret:
          secretName: api-cert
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
            - name: TLS_CERT
              value: /etc/certplan/api-client/tls.crt
            - name: TLS_KEY
              value: /etc/certplan/api-client/tls.key
            - name: TLS_CA
              value: /etc/certplan/api-client/ca.crt
          volumeMounts:
            - name: certplan-api-client-report
              mountPath: /etc/certplan/api-client
              readOnly: true
      volumes:
        - name: certplan-api-client-report
          secret:
            secretName: report-api-client-cert
    metadata:
      annotations:
        certplan.dev/wired-by: shop/shop
        certplan.dev/components: report
        certplan.dev/volumes: certplan-api-client-report
