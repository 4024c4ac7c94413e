import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Project, assertRefused, certificateIn, sansOf } from '../testing/project.ts';
import { service, serving, workload } from '../testing/workloads.ts';

const certificate = async (spec, input) => certificateIn((await (await Project.create(spec)).settle(input)).objects, 'api-cert');
const namesOf = (name, domain = 'cluster.local') => [name, `${name}.apps`, `${name}.apps.svc`, `${name}.apps.svc.${domain}`];

test('a certificate has the names of the Services that select its workload, and of no other', async () => {
  const elsewhere = { ...service('away', 'api'), metadata: { name: 'away', namespace: 'other' } };
  const narrower = { ...service('canary'), spec: { selector: { app: 'api', track: 'canary' } } };
  const unselective = { ...service('manual'), spec: {} };
  const input = [workload('api'), service('a', 'api'), service('b', 'api'), service('web'), elsewhere, narrower, unselective];
  const names = sansOf(await certificate({ ...serving(), clusterDomain: 'Corp.Example.' }, input));
  assert.equal(names, [...namesOf('a', 'corp.example'), ...namesOf('b', 'corp.example')]);
});

test("a StatefulSet's pods are covered, and scaling reissues nothing", async () => {
  const project = await Project.create(serving({ usage: 'peer' }));
  const scaled = async (replicas) => {
    const set = workload('api', {}, {}, 'StatefulSet');
    Object.assign(set.spec, { serviceName: 'nodes', replicas });
    return certificateIn((await project.settle([set])).objects, 'api-cert');
  };
  const three = await scaled(3);
  for (const host of namesOf('api-7.nodes').slice(1)) assert.ok(three.checkHost(host), host);
  assert.is((await scaled(9)).fingerprint256, three.fingerprint256);
});

test('hosts in any spelling', async () => {
  const hosts = ['API.Example.com.', 'api.example.com', 'bücher.example', '*.example.org', ' 192.0.2.1', '[2001:DB8:0::1]'];
  assert.equal(sansOf(await certificate(serving({}, { hosts }), [workload('api')])).sort(), [
    '*.example.org',
    '192.0.2.1',
    '2001:DB8:0:0:0:0:0:1',
    'api.example.com',
    'xn--bcher-kva.example',
  ]);
  await assertRefused(() => Project.create(serving({}, { hosts: ['ok', 'api:443'] })), 'hosts[1]', 'no scheme, port or path');
  await assertRefused(() => Project.create(serving({ usage: 'client' }, { hosts: ['api'] })), 'has no serving certificate');
});

test('a long Service name gives a legal CN, and a long identity is refused', async () => {
  const long = 'a'.repeat(63);
  const issued = await certificate(serving(), [workload('api'), service(long, 'api')]);
  assert.equal([issued.subject, sansOf(issued)], ['CN=api', namesOf(long)]);
  await assertRefused(() => Project.create(serving({ usage: 'client', commonName: 'x'.repeat(65) })), 'commonName', '64');
});

test('a client has its identity, and no names', async () => {
  const spec = serving({ usage: 'client', commonName: 'worker', groups: ['workers'] });
  const issued = await certificate(spec, [workload('api'), service('api')]);
  assert.equal([issued.subject, sansOf(issued), issued.keyUsage], ['O=workers\nCN=worker', [], ['1.3.6.1.5.5.7.3.2']]);
});

test.run();
