import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { tempFolder, writeFile } from '../../e2e/support/folders.ts';
import { snapshot } from '../testing/small-app.ts';
import { changeFiles } from './transaction.ts';

test('a failure at the last file undoes the others', () => {
  const folder = tempFolder();
  for (const name of ['changed', 'removed', 'file']) writeFile(folder, name, 'old');
  const before = snapshot(folder);
  const changes = [
    { name: 'changed', text: 'new' },
    { name: 'removed', text: undefined },
    { name: 'deep/added', text: 'new' },
  ];
  assert.throws(() => changeFiles(folder, [...changes, { name: 'file/below', text: 'new' }]), /EEXIST|ENOTDIR/);
  assert.equal(snapshot(folder), before);
  changeFiles(folder, changes);
  assert.equal(snapshot(folder), { changed: 'new', 'deep/added': 'new', file: 'old' });
});

test.run();
