/** What each stage of a key's rotation cuts off, beyond the reach of a render. */
export const LEFT_BEHIND: Record<2 | 3, Record<string, string[]>> = {
  2: {
    main: [
      "people's kubeconfigs, which trust only the old CA: issue them again with `certplan kubeconfig`",
      'the kubeconfigs of agents that `karmadactl register` joined: give them the CA bundle of stage 1, and restart them',
    ],
  },
  3: {
    main: [
      "people's kubeconfigs from before stage 2: issue new ones with `certplan kubeconfig`",
      'certificates signed through a CSR, such as those of agents that `karmadactl register` joined: request them again',
    ],
    token: [
      'long-lived service account tokens: delete their Secrets and create them again',
      "short-lived tokens: let them run out, which takes an hour for kube-controller-manager's, or restart their holders",
    ],
    'front-proxy': [
      'the old front-proxy CA, which lingers in ConfigMap kube-system/extension-apiserver-authentication: ' +
        'once stage 3 runs, delete that ConfigMap, and the API server writes it anew',
    ],
  },
};
