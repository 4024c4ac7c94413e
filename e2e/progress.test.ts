// Long work shows on a terminal, and nowhere else. `script` supplies the terminal.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { smallApp, smallLayout } from '../src/testing/small-app.ts';
import { toYaml } from './support/objects.ts';
import { Workspace } from './support/workspace.ts';

const ERASE = '\r\x1b[K';
const RENDER = 'certplan render layout.yaml';

function project(spec = {}) {
  const user = new Workspace();
  user.write('layout.yaml', smallLayout(spec));
  user.write('app.yaml', toYaml(smallApp));
  user.certplan('init', 'layout.yaml');
  return user;
}

/** What the terminal is sent. */
const onTerminal = (user, command, TERM = 'xterm') =>
  user.attempt('script', ['--quiet', '--command', command, '/dev/null'], { env: { TERM, SHELL: '/bin/sh' } }).stdout;

/** Its input comes late, so that the work is past the quiet first second on any machine. */
const LATE = `(sleep 2; cat app.yaml) | ${RENDER} -`;

test('a search for RSA keys shows on the terminal, is erased, and leaves stdout alone', () => {
  const user = project({ keys: { algorithm: 'RSA-4096' } });
  const shown = onTerminal(user, `${LATE} >out.yaml`);
  assert.match(shown, /certplan: deriving keys( \(\d\))?, \d+ s/);
  assert.ok(shown.endsWith(ERASE));
  assert.not.match(shown, '\n');
  assert.is(user.read('out.yaml'), user.certplan('render', 'layout.yaml', 'app.yaml'));
});

test('the line is erased before the output, and before an error', () => {
  const user = project();
  assert.ok(onTerminal(user, LATE).includes(` s${ERASE}apiVersion:`));
  user.write('app.yaml', `${toYaml(smallApp)}---\nkind: [`);
  assert.ok(onTerminal(user, LATE).includes(` s${ERASE}error:`));
});

test('a large document is announced before it is parsed', () => {
  const user = project();
  user.write('app.yaml', `${toYaml(smallApp)}${`# ${'x'.repeat(1000)}\n`.repeat(21_000)}`);
  assert.match(onTerminal(user, `${RENDER} app.yaml >out.yaml`), 'certplan: reading a large document');
});

test('a file, a pipe and a dumb terminal get none', () => {
  const user = project();
  assert.is(onTerminal(user, `${LATE} >out.yaml 2>log`), '');
  assert.is(user.read('log'), '');
  assert.is(onTerminal(user, `${LATE} 2>&1 >out.yaml | cat`), '');
  assert.is(onTerminal(user, `${LATE} >out.yaml`, 'dumb'), '');
  assert.match(user.read('out.yaml'), 'tls.key: LS0t');
});

test.run();
