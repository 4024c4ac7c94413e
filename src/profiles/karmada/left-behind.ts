/** What the end of each old key cuts off, beyond the reach of a render. */
export const LEFT_BEHIND: Record<string, string[] | undefined> = {
  main: [
    "people's kubeconfigs: issue new ones with `certplan kubeconfig`",
    'certificates signed through a CSR, such as those of agents that `karmadactl register` joined: request them again',
  ],
  token: ['long-lived service account tokens: delete their Secrets and create them again'],
  'front-proxy': [
    'the old front-proxy CA, which lingers in ConfigMap kube-system/extension-apiserver-authentication: ' +
      'once stage 3 runs, delete that ConfigMap, and the API server writes it anew',
  ],
};
