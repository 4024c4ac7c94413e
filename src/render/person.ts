/** A person's kubeconfig, with a short-lived client certificate. */
import { formatTime } from '../config/time.ts';
import { suggestion } from '../config/validate.ts';
import { type Diagnostic, info, refuse, warning } from '../diagnostics.ts';
import { privateKeyPem } from '../pki/key.ts';
import { hostOfUrl } from '../plan/hosts.ts';
import { type Identity, type Kubeconfig, controlPlaneSecrets, trustOf } from '../plan/plan.ts';
import { type Issuer, joinPem } from './issue.ts';
import { formatKubeconfig } from './kubeconfig.ts';
import { signLeaf } from './leaves.ts';

export interface Person {
  user: string;
  groups: string[];
  server: string;
  /** In seconds. */
  validFor: number;
  authority: string | undefined;
}

export async function personKubeconfig(
  issuer: Issuer,
  { user, groups, server, validFor, ...person }: Person,
): Promise<{ text: string; diagnostics: Diagnostic[] }> {
  const { layout, plan, now } = issuer;
  for (const name of [user, ...groups]) {
    if (!/^\P{Cc}{1,64}$/u.test(name))
      refuse('a user or a group must be 1 to 64 characters on one line, as X.509 allows no more');
  }
  const host = /^https:\/\/\S+$/i.test(server) ? hostOfUrl(server) : undefined;
  if (!host) refuse('--server must be a URL, such as https://api.example.com:5443');
  if (validFor > layout.lifetimes.leaf)
    refuse(
      "is shorter than --valid-for; a person's certificate cannot be revoked, so ask for less",
      layout.place('validity', 'leaf'),
    );

  // People reach the API server as the components do.
  const model = controlPlaneSecrets(plan)
    .flatMap(({ data }) => Object.values(data))
    .find((content): content is Kubeconfig => content.kind === 'kubeconfig');
  const names = plan.authorities.map(({ name }) => name);
  const modelTrust = person.authority === undefined && model ? trustOf(model) : undefined;
  const authority = person.authority ?? modelTrust?.authorities[0] ?? (names.length === 1 && !model ? names[0] : undefined);
  if (authority === undefined || !names.includes(authority)) {
    refuse(
      `name the authority that signs for the API server's clients with --authority; ${suggestion(authority ?? '', names)}`,
      layout.place('authorities'),
    );
  }
  const [signer] = await issuer.authority(authority);
  if (!signer.key || signer.end <= now)
    refuse(
      'has expired or has no key, so it cannot sign; replace it with `certplan rotate`',
      layout.place('state', 'authorities', authority),
    );

  const identity: Identity = {
    id: `person:${user}`,
    authority,
    commonName: user,
    groups,
    usage: 'client',
    algorithm: layout.algorithm,
    names: [],
    servers: [],
    holders: [],
    lifetime: validFor,
  };
  const { key, chain } = await signLeaf(layout, issuer.signers, identity, [], { start: now, end: now + validFor });
  const text = formatKubeconfig({
    server,
    names: { cluster: layout.name, user, context: `${user}@${layout.name}` },
    trust: await issuer.bundle(modelTrust ?? { authorities: [authority], extra: [] }),
    certificate: { text: joinPem(chain) },
    key: { text: privateKeyPem(key) },
  });

  const diagnostics = [
    info(`the certificate of ${user} is valid until ${formatTime(chain[0].notAfter)}, and cannot be revoked before`),
  ];
  if (issuer.names.uncovered(model?.serverComponent ?? '', [host])) {
    diagnostics.push(
      warning(
        `does not have ${host}, so the server may not verify; add it`,
        layout.place('components', model?.serverComponent ?? '', 'hosts'),
      ),
    );
  }
  return { text, diagnostics };
}
