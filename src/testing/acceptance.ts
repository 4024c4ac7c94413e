// Whether the pods of two renders of Karmada accept each other, judged by node:crypto from their flags and mounted files alone.
import { X509Certificate, createHash, createPublicKey } from 'node:crypto';
import { filesOf, find, flagValue, ofKind } from '../../e2e/support/objects.ts';

/** By realm, the flags that name what a process presents, and those that name what it trusts. */
const REALMS = {
  main: [
    ['tls-cert-file', 'grpc-auth-cert-file', 'scheduler-estimator-cert-file', 'cluster-signing-cert-file', 'cert-dir'],
    ['client-ca-file', 'root-ca-file', 'grpc-client-ca-file', 'scheduler-estimator-ca-file'],
  ],
  etcd: [
    ['cert-file', 'etcd-certfile'],
    ['trusted-ca-file', 'etcd-cafile'],
  ],
  'front-proxy': [['proxy-client-cert-file'], ['requestheader-client-ca-file']],
  token: [['service-account-signing-key-file', 'service-account-private-key-file'], ['service-account-key-file']],
};

const memo = (compute) => {
  const known = new Map();
  return (text) => known.get(text) ?? known.set(text, compute(text)).get(text);
};
const blocksIn = (text) => text.match(/-----BEGIN [^]*?-----END [A-Z ]+-----\n/g) ?? [];
const embedded = (kubeconfig, field) => atob(new RegExp(`${field}-data: *(\\S+)`).exec(kubeconfig)[1]);

export const certificatesIn = memo((text) => blocksIn(text).map((pem) => new X509Certificate(pem)));

/** Names the public key of each certificate or key in a file. */
export const keysIn = memo((text) =>
  blocksIn(text).map((pem) =>
    createHash('sha256')
      .update(createPublicKey(pem).export({ type: 'spki', format: 'der' }))
      .digest('hex'),
  ),
);

function mountedFiles(objects, { volumes, containers: [{ volumeMounts }] }) {
  const files = volumeMounts.flatMap(({ name, mountPath }) => {
    const { secret } = volumes.find((volume) => volume.name === name);
    const data = secret ? filesOf(find(objects, 'Secret', secret.secretName)) : {};
    const items = secret?.items ?? Object.keys(data).map((key) => ({ key, path: key }));
    return items.map(({ key, path }) => [`${mountPath}/${path}`, data[key]]);
  });
  return Object.fromEntries(files);
}

/** Everything that a render presents and trusts, as `{realm, who, text}`. */
export function sidesOf(objects) {
  const [presented, trusted] = [[], []];
  for (const { metadata, spec } of ofKind(objects, 'Deployment', 'StatefulSet')) {
    const { command = [], args = [] } = spec.template.spec.containers[0];
    const files = mountedFiles(objects, spec.template.spec);
    const read = (flag) => {
      const path = flagValue([...command, ...args], flag);
      const text = path && files[flag === 'cert-dir' ? `${path}/tls.crt` : path];
      if (path && !text) throw new Error(`${metadata.name} has no file for --${flag}`);
      return text;
    };
    const add = (side, realm, flag, text) => text && side.push({ realm, who: `${metadata.name} --${flag}`, text });
    for (const [realm, [presents, trusts]] of Object.entries(REALMS)) {
      for (const flag of presents) add(presented, realm, flag, read(flag));
      for (const flag of trusts) add(trusted, realm, flag, read(flag));
    }
    const flag = metadata.name === 'karmada-agent' ? 'karmada-kubeconfig' : 'kubeconfig';
    const kubeconfig = metadata.name.includes('estimator') ? undefined : read(flag);
    add(presented, 'main', flag, kubeconfig && embedded(kubeconfig, 'client-certificate'));
    add(trusted, 'main', flag, kubeconfig && embedded(kubeconfig, 'certificate-authority'));
  }
  for (const { kind, metadata, webhooks = [], spec, data } of objects) {
    const bundles = [spec?.caBundle, ...webhooks.map((hook) => hook.clientConfig.caBundle)].filter(Boolean).map(atob);
    if (metadata.name === 'cluster-info') bundles.push(embedded(data.kubeconfig, 'certificate-authority'));
    trusted.push(...bundles.map((text) => ({ realm: 'main', who: `${kind} ${metadata.name}`, text })));
  }
  return { presented, trusted };
}

export const datesOf = ({ validFrom, validTo }) => ({ start: Date.parse(validFrom) / 1000, end: Date.parse(validTo) / 1000 });

const pathsOf = memo((chainText) =>
  memo((bundleText) => {
    const chain = certificatesIn(chainText);
    const signs = (issuer, certificate) => issuer.ca && certificate.checkIssued(issuer) && certificate.verify(issuer.publicKey);
    if (!chain.slice(1).every((issuer, index) => signs(issuer, chain[index]))) return [];
    const anchors = certificatesIn(bundleText).filter((anchor) => signs(anchor, chain.at(-1)));
    return anchors.map((anchor) => [...chain, anchor].map(datesOf));
  }),
);

/** Who of `verifier` would refuse whom of `presenter` at a time. Both come from `sidesOf`. */
export function refusals(presenter, verifier, time) {
  const accepts = (trust, { realm, text }) =>
    realm === 'token'
      ? keysIn(trust).includes(keysIn(text)[0])
      : pathsOf(text)(trust).some((path) => path.every(({ start, end }) => start <= time && time < end));
  return presenter.presented.flatMap((credential) =>
    verifier.trusted
      .filter(({ realm, text }) => realm === credential.realm && !accepts(text, credential))
      .map(({ who }) => `${who} refuses ${credential.who}`),
  );
}

export const mutualRefusals = (one, other, time) => [...refusals(one, other, time), ...refusals(other, one, time)];

/** The keys that each realm trusts, the one that is listed first in front. */
export function trustOf({ trusted }) {
  const keysOf = (realm) => [...new Set(trusted.filter((each) => each.realm === realm).flatMap(({ text }) => keysIn(text)))];
  return Object.fromEntries(Object.keys(REALMS).map((realm) => [realm, keysOf(realm)]));
}

export const presentedKeys = ({ presented }) => presented.map(({ text }) => keysIn(text)[0]);
