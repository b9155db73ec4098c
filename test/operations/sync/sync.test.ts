import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Sandbox } from '../../support/sandbox.ts';
import { openScreen } from '../../support/screen.tsx';

async function twoMachines() {
  const [laptop, desktop] = [new Sandbox(), new Sandbox({ name: 'elsewhere' })];
  const remote = join(laptop.folder, 'remote.git');
  laptop.git('init', '-q', '--bare', remote);
  for (const [origin, sandbox] of Object.entries({ laptop, desktop })) {
    sandbox.configure({ sync: { origin } });
    sandbox.git('remote', 'add', 'origin', remote);
  }
  const everything = () => laptop.git('-C', remote, 'cat-file', '--batch-all-objects', '--batch');
  return { laptop, desktop, remote, everything, session: await laptop.session() };
}

test('two machines that both worked end with both histories, once, and with HEAD and undo where they were', async () => {
  const { laptop, desktop, session, remote } = await twoMachines();
  await session.turn('Write', () => session.write('a', 'from the laptop'));
  laptop.ok('pin', 'HEAD', 'green');
  const empty = desktop.save();
  desktop.write('b', 'from the desktop');
  desktop.ok('restore', empty, '--yes');
  const [head, repository] = [desktop.json('show', 'HEAD').id, desktop.state(desktop.path('.git'))];
  expect(laptop.json('sync')).toMatchObject({ sent: 5, received: [] });
  expect(desktop.json('sync')).toMatchObject({ sent: 3, received: [{ origin: 'laptop', checkpoints: 5 }] });
  expect(laptop.json('sync')).toMatchObject({ sent: 0, received: [{ origin: 'desktop', checkpoints: 3 }] });
  const objects = laptop.state(remote);
  fs.rmSync(desktop.store.cachePath(''), { recursive: true });
  expect([desktop.json('sync'), laptop.state(remote)]).toEqual([
    expect.objectContaining({ sent: 0, received: [] }),
    objects,
  ]);
  expect([desktop.json('show', 'HEAD').id, desktop.state(desktop.path('.git')), desktop.files()]).toEqual([
    head,
    repository,
    {},
  ]);
  expect(desktop.ok('log')).toMatch(/\[pin: laptop\/green\] \(laptop\/main\)/);
  expect((await openScreen(desktop)).text).toMatch(/A prompt .*\(laptop\/main\) +1 file +\+1/);
  desktop.ok('undo', '--yes');
  expect(desktop.files()).toEqual({ b: 'from the desktop' });
  desktop.ok('gc');
  desktop.ok('restore', 'laptop/green', '--yes');
  expect(desktop.files()).toEqual({ a: 'from the laptop' });
  desktop.fsck();
  laptop.git('-C', remote, 'fsck', '--strict');
});

test('planted secrets are nowhere among the objects on the remote, and words travel only when asked', async () => {
  const { laptop, desktop, session, everything } = await twoMachines();
  laptop.writeAll({
    '.gitignore': '.env\n',
    '.env': 'KEY=db://user:planted-old@host\n',
    'planted-name': 'planted-later',
    code: 'public code',
  });
  await session.turn(
    'A worded prompt',
    async () => {
      await session.edit('.env', 'planted-old', 'planted-new');
      await session.edit('.env', 'planted', 'planted');
      await session.shell('worded command', () => 'KEY=planted-new');
    },
    'A worded reply',
  );
  // Its title is cut short inside the secret.
  await session.turn(`${'x'.repeat(109)} planted-new and more`);
  laptop.save('-m', 'A worded description', '--tag', 'worded');
  laptop.write('.git/info/exclude', 'planted-name\n');
  laptop.ok('sync');
  desktop.ok('sync');
  expect(everything()).toContain('public code');
  expect(everything()).not.toMatch(new RegExp(`planted|worded|${laptop.folder}|${session.id}`));

  expect(laptop.refusal('sync', '--with-conversation')).toMatch(/leave this machine[\s\S]*--yes/);
  laptop.ok('sync', '--with-conversation', '--yes');
  expect(everything()).toContain('worded command');
  expect(everything()).not.toContain('planted');
  desktop.ok('sync');
  desktop.write('.env', 'KEY=mine');
  const { conversation } = desktop.json('restore', 'laptop/main', '--yes');
  expect(conversation.transcript.startsWith(desktop.home)).toBe(true);
  expect(desktop.read(conversation.transcript)).toMatch(
    new RegExp(`A worded prompt[^]*${desktop.project}/\\.env[^]*A worded reply`),
  );
  expect(desktop.files()).toEqual({ '.env': 'KEY=mine', '.gitignore': '.env\n', code: 'public code' });
});

test('two clones merge each other again and again, and deletions hold', async () => {
  const { laptop, desktop } = await twoMachines();
  const merge = (into: Sandbox, from: Sandbox, name: string) => [
    from.save(),
    from.ok('sync'),
    into.ok('sync'),
    into.ok('branch', 'merge', `${name}/main`, '--yes'),
  ];
  for (const sandbox of [laptop, desktop]) {
    sandbox.writeAll({ a: 'a', b: 'b', c: 'c' });
    sandbox.save();
  }
  laptop.remove('a');
  desktop.remove('b');
  desktop.write('bad', 'bad');
  merge(laptop, desktop, 'desktop');
  desktop.remove('bad');
  desktop.save();
  merge(desktop, laptop, 'laptop');
  expect([laptop.files(), desktop.files()]).toEqual([{ bad: 'bad', c: 'c' }, { c: 'c' }]);
});

test('what the sender ignores is not deleted at the receiver, and nothing goes to an address that is only fetched from', async () => {
  const { laptop, desktop, everything } = await twoMachines();
  const fork = join(laptop.folder, 'fork.git');
  laptop.git('init', '-q', '--bare', fork);
  laptop.git('remote', 'set-url', '--push', 'origin', fork);
  laptop.writeAll({ a: 'a', notes: 'theirs', '.git/info/exclude': 'notes\n' });
  laptop.save();
  laptop.ok('sync');
  desktop.write('notes', 'mine');
  desktop.ok('sync', fork);
  desktop.ok('restore', 'laptop/main', '--yes');
  expect([desktop.files(), everything()]).toEqual([{ a: 'a', notes: 'mine' }, '']);
});

test('an unreachable remote and a rejected push lose nothing, and the sync can be run again', async () => {
  const { laptop, desktop, remote } = await twoMachines();
  expect(laptop.refusal('sync', join(laptop.folder, 'nowhere.git'))).toMatch(/fetch failed[\s\S]*Nothing is lost/);
  expect(laptop.refusal('sync', 'typo')).toContain('neither a remote nor an address');
  const hook = join(remote, 'hooks/pre-receive');
  laptop.write(hook, '#!/bin/sh\nexit 1\n', 0o755);
  expect(laptop.refusal('sync')).toContain('push failed');
  fs.rmSync(hook);
  expect(laptop.json('sync').sent).toBe(1);
  expect(desktop.json('sync').received).toEqual([{ origin: 'laptop', checkpoints: 1 }]);
});

test.each([
  ['a path out of the project', '40000 ..'],
  ['a .git', '40000 .git'],
  ['a .git in capitals', '40000 .GIT'],
  ['a slash', '40000 a/../..'],
  ['a setuid file', '104755 run'],
  ['a name twice', '120000 a', '40000 a'],
])('an incoming tree with %s is refused, and the others still arrive', async (_, ...entries) => {
  const { laptop, desktop, remote } = await twoMachines();
  const git = (input: string | Buffer, ...args: string[]) =>
    laptop
      .exec('git', ['-C', remote, '-c', 'user.name=x', '-c', 'user.email=x@example.com', ...args], { input })
      .stdout.trim();
  const treeOf = (items: string[][]) =>
    git(
      Buffer.concat(items.flatMap(([label, id = '']) => [Buffer.from(`${label}\0`), Buffer.from(id, 'hex')])),
      'hash-object',
      '-w',
      '--literally',
      '-t',
      'tree',
      '--stdin',
    );
  const blob = git('planted', 'hash-object', '-w', '--stdin');
  const tree = treeOf(
    entries.map((label) => [label, label.startsWith('4') ? treeOf([['100644 planted', blob]]) : blob]),
  );
  const checkpoint = {
    id: '01ARZ3NDEKTSV4RRFFQ69G5FAV',
    parent: null,
    time: '2026-01-01T00:00:00.000Z',
    tree,
    trigger: 'manual',
    major: true,
    branch: 'main',
    skipped: [],
  };
  const batch = git(
    JSON.stringify({ format: 1, checkpoints: [checkpoint], pins: [], transcripts: [] }),
    'hash-object',
    '-w',
    '--stdin',
  );
  git(
    '',
    'update-ref',
    'refs/rewind-tui/hostile',
    git(
      '',
      'commit-tree',
      '-m',
      'x',
      treeOf([
        ['100644 batch.json', batch],
        ['40000 trees', tree],
      ]),
    ),
  );
  laptop.run('sync');
  expect(desktop.refusal('sync')).toContain('Nothing was taken from hostile: a tree is malformed');
  expect(desktop.checkpoints().map(({ origin }) => origin)).toEqual(['laptop']);
  desktop.fsck();
});
