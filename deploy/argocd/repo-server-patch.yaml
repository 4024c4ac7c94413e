# A strategic merge patch that adds the sidecar to Argo CD's repo server.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  template:
    spec:
      containers:
        - name: certplan
          image: certplan-argocd:0.1.0 # the name under which you pushed it
          command: [/var/run/argocd/argocd-cmp-server]
          env:
            - name: CERTPLAN_SEED_DIR
              value: /etc/certplan/seeds
          securityContext:
            runAsNonRoot: true
            runAsUser: 999
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - name: var-files
              mountPath: /var/run/argocd
            - name: plugins
              mountPath: /home/argocd/cmp-server/plugins
            # Never the repo server's own /tmp, which holds every tenant's repository.
            - name: certplan-tmp
              mountPath: /tmp
            - name: certplan-seeds
              mountPath: /etc/certplan/seeds
              readOnly: true
      volumes:
        - name: certplan-tmp
          emptyDir: {}
        # One key for each project, holding that project's keyring.
        - name: certplan-seeds
          secret:
            secretName: certplan-seeds
