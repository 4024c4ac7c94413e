// Every render checks its own output.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Project, assertRefused } from '../testing/project.ts';
import { deployment, secret } from './plane.fixture.ts';

const server = { usage: 'server', mountPath: '/tls', flags: { 'tls-cert': 'cert', 'tls-key': 'key' } };
const project = await Project.create({ components: { app: { credentials: { server } } } }, 'cp');

test('an error in a workload that it wired stops the render', () =>
  assertRefused(
    () => project.render([deployment('app', '/app --client-ca=/own/clients.crt', ['own']), secret('own', { 'users.crt': 'x' })]),
    /input\.yaml:\d+: Deployment cp\/app/,
    '--client-ca names /own/clients.crt',
  ));

test("errors in other people's objects do not", async () => {
  const others = [secret('theirs', { 'tls.crt': 'broken' }), deployment('other', 'karmada-webhook --cert-dir=/nowhere', [])];
  const { objects, messages } = await project.render([deployment('app', '/app', []), ...others]);
  assert.equal([objects.length, messages], [4, '']);
});

test.run();
