# A file for the sidecar, and not an object for the cluster. The Dockerfile's argocd stage puts it in place.
# It has no `discover`, so it renders only the applications that name it.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: certplan
spec:
  generate:
    command: [certplan]
    args: [argocd]
  parameters:
    static:
      - name: layout
        title: Layout file
        tooltip: A path from the application's folder. By default, the one CertificateLayout in that folder.
      - name: values
        title: Helm value files
        tooltip: Paths from the application's folder, applied in order.
        collectionType: array
      - name: release
        title: Helm release name
        tooltip: By default, the application's name.
