# For Helm 4: helm plugin install deploy/helm
apiVersion: v1
type: postrenderer/v1
name: certplan
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: sh
      args: ['${HELM_PLUGIN_DIR}/post-render.sh']
