// Restores that miss.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { onBothPaths } from '../../../support/both-paths.ts';
import { Sandbox } from '../../../support/sandbox.ts';

for (const ending of ['PostToolUseFailure', 'Interrupt']) {
  onBothPaths(`a shell command that ends in ${ending} is reversed as the agent's`, async ({ sandbox, begin }) => {
    sandbox.writeAll({ gone: 'g', moved: 'm', edited: 'old\n', script: 's' });
    const before = sandbox.state();
    const session = await begin();
    const command = 'rm gone; mv moved there; sed -i.bak s/old/new/ edited; chmod +x script; false';
    await session.prompt('Tidy');
    await session.call('Bash', { command }, () => sandbox.exec('sh', ['-c', command]), ending);
    sandbox.write('mine', 'user');
    sandbox.ok('back', '--only-agent', '--yes');
    expect(sandbox.state()).toEqual({ ...before, mine: '644 user' });
  });
}

onBothPaths(
  'a .env that is over its limit and that the agent edits returns with its mode',
  async ({ sandbox, begin }) => {
    sandbox.ok('config', 'set', 'private.fileMegabytes', '0.000001');
    sandbox.write('.gitignore', '.env*\n');
    sandbox.write('.env', 'KEY=old', 0o600);
    const before = sandbox.state();
    const session = await begin();
    await session.turn('Change the key', async () => {
      await session.edit('.env', 'old', 'new');
      await session.write('.env.local', 'made by the agent');
      await session.shell('chmod 644 .env', () => fs.chmodSync(sandbox.path('.env'), 0o644));
    });
    expect(Object.keys(sandbox.captured())).toEqual(['.gitignore']);
    expect(sandbox.ok('back', '--yes')).toContain('older than the first capture');
    expect(sandbox.state()).toEqual(before);
  },
);

const NAMES = [
  '日本語.txt',
  '🎉',
  `it's "quoted"`,
  'new\nline',
  '-rf',
  '[id].tsx',
  'i.tsx',
  '*',
  ':(top)x',
  'a\\b',
  ' ',
];
// Other systems refuse names that are not UTF-8.
const RAW_NAMES = process.platform === 'linux' ? ['caf\udce9', 'dir\udcff/x'] : [];

onBothPaths('odd names round-trip, and restoring one touches one', async ({ sandbox, begin }) => {
  const all = [...NAMES, ...RAW_NAMES];
  const session = await begin();
  sandbox.writeAll({ ...Object.fromEntries(all.map((name) => [name, 'old'])), 'Case.md': 'case' });
  const before = sandbox.state();
  await session.turn('Change them', () =>
    session.shell('change', () => {
      for (const name of all) sandbox.write(name, 'new');
      fs.renameSync(sandbox.path('Case.md'), sandbox.path('case.md'));
    }),
  );
  for (const name of ['[id].tsx', '*', '-rf', 'new\nline', ':(top)x'])
    expect(sandbox.json('back', '--yes', '--', name).written).toEqual([name]);
  sandbox.ok('back', '--yes');
  expect(sandbox.state()).toEqual(before);
});

onBothPaths('every kind of file round-trips, and no .git is touched', async ({ sandbox, begin }) => {
  sandbox.writeAll({ binary: Buffer.from([0, 255, 13, 10, 26]), empty: '', 'vendor/lib/code': 'v1', swap: 'file' });
  sandbox.write('readonly', 'ro', 0o444);
  sandbox.write('private/key', 'k', 0o600);
  fs.chmodSync(sandbox.path('private'), 0o700);
  fs.mkdirSync(sandbox.path('hollow/inside'), { recursive: true });
  fs.symlinkSync('nowhere', sandbox.path('dangling'));
  sandbox.git('init', '-q', 'vendor/lib');
  const [before, nested] = [sandbox.state(), sandbox.state(sandbox.path('vendor/lib/.git'))];
  const session = await begin();
  await session.turn('Wreck it', () =>
    session.shell('wreck', () => {
      for (const path of ['binary', 'empty', 'readonly', 'private', 'hollow', 'dangling', 'swap']) sandbox.remove(path);
      sandbox.writeAll({ 'vendor/lib/code': 'v2', 'swap/now-a-folder': '', hollow: 'now a file' });
    }),
  );
  const after = sandbox.state();
  sandbox.ok('back', '--yes');
  expect(sandbox.state()).toEqual(before);
  sandbox.ok('undo', '--yes');
  expect([sandbox.state(), sandbox.state(sandbox.path('vendor/lib/.git'))]).toEqual([after, nested]);
});

test('a repository that was cloned after the target keeps its .git', () => {
  const sandbox = new Sandbox();
  const target = sandbox.save();
  sandbox.git('init', '-q', 'cloned');
  sandbox.write('cloned/file', 'x');
  sandbox.ok('restore', target, '--yes');
  expect(fs.readdirSync(sandbox.path('cloned'))).toEqual(['.git']);
});

test('without a repository, hooks wait for a save, and status says so', async () => {
  const sandbox = new Sandbox({ git: false });
  const session = await sandbox.session();
  expect(sandbox.json('status')).toMatchObject({ checkpoints: 0, problems: [expect.stringContaining('not in a git')] });
  sandbox.save();
  await session.turn('Write', () => session.write('a', 'a'));
  sandbox.ok('back', '--yes');
  expect(sandbox.state()).toEqual({});
});

test('each linked worktree has its own timeline', () => {
  const sandbox = new Sandbox();
  sandbox.write('a', 'a');
  sandbox.commit();
  const other = join(sandbox.home, 'other');
  sandbox.git('worktree', 'add', '-q', other);
  sandbox.save('-m', 'here');
  const there = sandbox.save('-m', 'there', '-C', other);
  sandbox.write(join(other, 'a'), 'changed');
  sandbox.ok('restore', there, '--yes', '-C', other);
  expect(sandbox.state(other)).toEqual({ a: '644 a' });
  expect(sandbox.json('log')).toMatchObject([{ description: 'here' }]);
  expect(sandbox.read(join(other, '.git'))).toContain('gitdir:');
});

onBothPaths("none of the user's signing, hooks, filters or GIT_* variables has any effect", async (stage) => {
  const { sandbox } = stage;
  const trap = join(sandbox.home, 'traps/trap');
  const hooks = ['trap', 'pre-commit', 'post-index-change', 'reference-transaction'];
  for (const name of hooks)
    sandbox.write(join(trap, '..', name), `#!/bin/sh\ntouch ${sandbox.home}/ran\nexit 1\n`, 0o755);
  sandbox.writeAll({ '.gitattributes': '* text eol=lf filter=big diff=big\n', a: 'crlf\r\n' });
  sandbox.commit();
  const settings = `[commit]\ngpgSign=true\n[gpg]\nprogram=${trap}\n[diff]\nexternal=${trap}\n[diff "big"]\ntextconv=${trap}
    [core]\nhooksPath=${join(trap, '..')}\nfsmonitor=${trap}\nautocrlf=true\n[filter "big"]\nclean=${trap}\nsmudge=${trap}\n`;
  sandbox.write(join(sandbox.home, '.gitconfig'), settings);
  Object.assign(sandbox.env, {
    GIT_DIR: '/nowhere',
    GIT_INDEX_FILE: join(sandbox.home, 'ran'),
    GIT_EXTERNAL_DIFF: trap,
  });
  const session = await stage.begin();
  await session.turn('Edit', () => session.write('a', 'other\n'));
  expect(sandbox.ok('diff', 'HEAD~1')).toContain('+other');
  sandbox.ok('back', '--yes');
  sandbox.ok('gc');
  expect([sandbox.read('a'), sandbox.read(join(sandbox.home, 'ran'))]).toEqual(['crlf\r\n', null]);
});
