import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Finding } from '../../../src/operations/setup/doctor/finding.ts';
import { Sandbox } from '../../support/sandbox.ts';

function installed() {
  const sandbox = new Sandbox();
  sandbox.write('a', 'content');
  sandbox.ok('init', '--agent', 'claude');
  return sandbox;
}

const troubles = (sandbox: Sandbox): Finding[] =>
  JSON.parse(sandbox.run('doctor', '--json').stdout).findings.filter(
    ({ level, check }: Finding) => level !== 'ok' && check !== 'tmux',
  );

function packed(sandbox: Sandbox): string {
  const folder = join(sandbox.store.folder, 'objects/pack');
  if (fs.readdirSync(folder).length === 0) sandbox.ok('gc');
  const pack = join(folder, fs.readdirSync(folder).find((name) => name.endsWith('.pack')) as string);
  fs.chmodSync(pack, 0o600);
  return pack;
}

test('a sound installation has nothing to report', () => {
  const sandbox = installed();
  sandbox.ok('start');
  expect(sandbox.ok('doctor')).toMatch(/a trial run took a checkpoint[\s\S]*answers[\s\S]*reads back whole/);
  expect(troubles(sandbox)).toEqual([]);
  expect(sandbox.checkpoints()).toHaveLength(1);
});

test.each<[string, string, (sandbox: Sandbox) => unknown]>([
  ['a lost launcher', 'Claude Code hooks', ({ home }) => fs.rmSync(join(home, '.local/share/rewind-tui/hook.sh'))],
  [
    'a lost event',
    'Claude Code hooks',
    (sandbox) => {
      const file = join(sandbox.home, '.claude/settings.json');
      sandbox.write(file, sandbox.read(file)?.replace('"Stop"', '"Notification"') ?? '');
    },
  ],
  ['a lost object that the project still has', 'Store', (sandbox) => fs.rmSync(sandbox.objectFile('content'))],
  [
    'a stuck recorder',
    'Recorder',
    (sandbox) => process.kill(sandbox.json('start').pid, 'SIGSTOP') && sandbox.exec('sleep', ['0.4']),
  ],
  [
    'a pack with its end cut off',
    'Packs',
    (sandbox) => fs.truncateSync(packed(sandbox), fs.statSync(packed(sandbox)).size - 10),
  ],
  ['a store that others can enter', 'Privacy', (sandbox) => fs.chmodSync(sandbox.store.folder, 0o755)],
])('%s is found, with advice, and --fix mends it', (_, check, harm) => {
  const sandbox = installed();
  harm(sandbox);
  expect(troubles(sandbox)).toMatchObject([{ check, level: 'problem', advice: expect.stringContaining('rewind-tui') }]);
  expect(sandbox.json('doctor', '--fix').fixed).toEqual([check]);
  expect(troubles(sandbox)).toEqual([]);
});

test.each([['gc'], ['doctor', '--fix']])('a pack that has lost its index comes back by %s', (...command) => {
  const sandbox = installed();
  const first = sandbox.save();
  sandbox.write('a', 'changed');
  sandbox.save();
  fs.rmSync(packed(sandbox).replace(/pack$/, 'idx'));
  sandbox.ok(...command);
  sandbox.ok('restore', first, '--yes');
  expect([sandbox.read('a'), troubles(sandbox)]).toEqual(['content', []]);
});

test('a lost journal is named, and clean-up spares its files, also after later checkpoints', () => {
  const sandbox = installed();
  fs.rmSync(sandbox.store.journal.file);
  expect(troubles(sandbox)).toMatchObject([{ check: 'Journal', level: 'problem' }]);
  sandbox.write('a', 'changed');
  sandbox.save();
  sandbox.run('doctor', '--fix');
  expect(sandbox.refusal('gc')).toContain('nothing is deleted');
  expect(fs.existsSync(sandbox.objectFile('content'))).toBe(true);
});

test('a matcher that has been edited is named', () => {
  const sandbox = installed();
  const file = join(sandbox.home, '.claude/settings.json');
  sandbox.write(file, sandbox.read(file)?.replace(/"matcher": ?"[^"]+"/, '"matcher": "Nope"') ?? '');
  expect(troubles(sandbox)).toMatchObject([{ message: expect.stringContaining('matcher') }]);
});

test('what it cannot mend is still named: a missing git, a broken config, a failed hook', async () => {
  const sandbox = installed();
  await sandbox.fire('{');
  sandbox.write('.rewind.json', '{ "tier": 3 }');
  sandbox.link('git', '/bin/false');
  expect(troubles(sandbox).map(({ check }) => check)).toEqual(['git', 'Configuration', 'Recent failure']);
});
