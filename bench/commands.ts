// The other commands, on small and large inputs.
import { match, notEqual, ok } from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { decrypt, newIdentity } from '../e2e/support/flux.ts';
import { deployScript } from '../e2e/support/installations.ts';
import { base64, secretFile, toDump } from '../e2e/support/objects.ts';
import { expectCertificates, expectMatches, proven, textIn } from './evidence.ts';
import { KARMADA_CERTIFICATES, RENDER, type Repository, components, karmada, large, members } from './inputs.ts';
import { Bench, type Work } from './measure.ts';
import type { Row } from './row.ts';

function checking(user: Repository, certificates: number): Work {
  user.write('rendered.yaml', user.run('certplan', RENDER.split(' ').slice(1)));
  const summary = new RegExp(`0 failed.*; ${certificates} certificates read; 0 errors`);
  return () => proven(user.time(`certplan check rendered.yaml -n ${user.namespace}`), (output) => match(output, summary));
}

function explaining(user: Repository, name: RegExp): Work {
  return () => proven(user.time('certplan explain certplan.yaml all.yaml'), (output) => match(output, name));
}

function explainingRenewal(user: Repository, name: RegExp): Work {
  user.write('old.yaml', user.read('certplan.yaml'));
  user.certplan('renew', 'certplan.yaml');
  return () => proven(user.time('certplan explain certplan.yaml --against old.yaml'), (output) => match(output, name));
}

/** `others` are the unrelated objects in the dump. */
function importing(others = ''): Work {
  const user = new Bench();
  const { secrets } = deployScript();
  const authority = base64(secretFile(secrets, 'karmada-apiserver-cert', 'ca.crt'));
  user.write('dump.yaml', toDump(secrets) + others);
  return () => {
    rmSync(user.path('certplan.yaml'), { force: true });
    const sample = user.time('certplan import certplan.yaml --profile karmada --layout split --from dump.yaml');
    return proven(sample, () => ok(user.certplan('render', 'certplan.yaml').includes(authority), 'the CA was not adopted'));
  };
}

function changing(user: Repository, command: string): Work {
  const before = user.read('certplan.yaml');
  return () => {
    user.write('certplan.yaml', before);
    return proven(user.time(`certplan ${command} certplan.yaml`), () => notEqual(user.read('certplan.yaml'), before));
  };
}

function encrypting(repository: (spec: object) => Repository, secret: string, secrets: number): Work {
  const identity = newIdentity();
  const user = repository({ encryption: { sops: { age: [identity.recipient] } } });
  return () => {
    rmSync(user.path('out'), { recursive: true, force: true });
    return proven(user.time(`${RENDER} --out out`), () => {
      expectMatches(textIn(user.path('out')), /^sops:/gm, secrets);
      ok(!textIn(user.path('out')).includes('LS0tLS1CRUdJTiBQUklW'), 'a key is in plain text');
      expectCertificates(decrypt(user.path(`out/${secret}.sops.yaml`), identity).stdout, 2);
    });
  };
}

const row = (name: string, work: string, runs: number, prepare: () => Work): Row => ({
  name,
  work,
  runs,
  prepare: () => [prepare()],
});

export const commands: Row[] = [
  row('node', 'Node starting, for scale', 5, () => {
    const user = new Bench();
    return () => proven(user.time(`${process.execPath} --print 6*7`), (output) => match(output, /42/));
  }),
  row('check', '`check` of the Karmada render', 5, () => checking(karmada(), KARMADA_CERTIFICATES)),
  row('check-large', 'The same beside 25 MB of CRDs', 1, () => checking(large().user, KARMADA_CERTIFICATES)),
  row('check-components', '`check` of 1,000 components', 1, () => checking(components(1000), 1001)),
  row('explain', '`explain` of Karmada', 5, () => explaining(karmada(), /karmada-webhook-cert/)),
  row('explain-components', '`explain` of 1,000 components', 1, () => explaining(components(1000), /app999-cert/)),
  row('explain-members', '`explain --against` after `renew`, 2,000 members', 1, () =>
    explainingRenewal(members(2000), /new key[^]* and 20\d\d more/),
  ),
  row('import', '`import` of a Karmada installation', 5, () => importing()),
  row('import-large', 'The same from a dump that also has the 25 MB of CRDs', 1, () => importing(large().text)),
  row('renew', '`renew` of 1,000 components', 1, () => changing(components(1000), 'renew')),
  row('rotate', '`rotate` of 1,000 components', 1, () => changing(components(1000), 'rotate')),
  row('sops', 'Karmada encrypted for SOPS, to a folder', 5, () => encrypting(karmada, 'karmada-webhook-cert', 28)),
  row('sops-components', 'The same for 1,000 components', 1, () =>
    encrypting((spec) => components(1000, spec), 'app999-cert', 1000),
  ),
  row('json', 'The large ResourceList as JSON, which is rewritten as YAML', 1, () => {
    const { user, verify } = large();
    const list = user.resourceList('json');
    return () => proven(user.time('certplan', list), verify);
  }),
];
