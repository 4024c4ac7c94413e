# The function's entry for a kpt function catalog. Prefix the image with the registry that you push it to.
image: certplan
description: Completes the PKI of Kubernetes manifests, with the same bytes on every render.
tags:
  - mutator
  - generator
license: Apache-2.0
