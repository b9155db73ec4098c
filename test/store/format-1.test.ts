// A store as format 1 wrote it. Every later version must open it whole: never write this fixture again.
import fs from 'node:fs';
import { join } from 'node:path';
import { extract } from 'tar';
import { expect, test } from 'vitest';
import { storeFolder } from '../../src/store/places.ts';
import { FIXTURES, Sandbox } from '../support/sandbox.ts';

const expected: { log: Record<string, unknown>[]; states: Record<string, Record<string, string>> } = JSON.parse(
  fs.readFileSync(join(FIXTURES, 'store-format-1.json'), 'utf8'),
);

function opened(): Sandbox {
  const sandbox = new Sandbox({ git: false });
  const folder = storeFolder(sandbox.host, sandbox.project);
  fs.mkdirSync(folder, { recursive: true });
  extract({ file: join(FIXTURES, 'store-format-1.tar.gz'), cwd: folder, sync: true, preserveOwner: false });
  return sandbox;
}

test('it lists every checkpoint, and each pin restores byte for byte', () => {
  const sandbox = opened();
  expect(sandbox.json('log', '--all')).toMatchObject(expected.log);
  expect(Object.keys(expected.states)).toHaveLength(3);
  for (const [pin, state] of Object.entries(expected.states)) {
    sandbox.ok('restore', pin, '--code', '--everything', '--yes');
    expect(sandbox.state(), pin).toEqual(state);
  }
  expect(sandbox.run('doctor').stdout).toContain('reads back whole');
  sandbox.fsck();
});

test('its branches, undo and conversations still work', () => {
  const sandbox = opened();
  expect(sandbox.json('branch').map(({ name }: { name: string }) => name)).toEqual(['main', 'other']);
  expect(sandbox.ok('undo', '--dry-run')).toContain('Undo the last switch');
  expect(sandbox.ok('show', 'other', '--level', 'full')).toMatch(/First prompt[\s\S]*Second prompt/);
  expect(sandbox.ok('git', 'log', '--all', '--format=%s')).toContain('Second prompt');
});
