import { join } from 'node:path';
import { expect, test } from 'vitest';
import { onBothPaths } from '../../support/both-paths.ts';
import { describeWith } from '../../support/needs.ts';
import { Sandbox, until } from '../../support/sandbox.ts';
import { agentRuns, projectWith, sh } from '../../support/shell.ts';

const CLONE_UNRELATED = `rm -rf project; git init -q --bare -b main public.git; git clone -q public.git project; cd project
  echo B > main.c; echo MIT > LICENSE; git add -A; git commit -qm b; git push -q origin HEAD`;
const names = (sandbox: Sandbox): string[] =>
  sandbox.json('projects', 'list').map(({ project }: { project: string }) => project);
const onRemote = (sandbox: Sandbox) => sandbox.git('--git-dir=../public.git', 'rev-list', '--all', '--objects');

onBothPaths(
  'an unrelated clone in the place of a deleted project gets a timeline of its own',
  async ({ sandbox, begin }) => {
    projectWith({ 'secret.txt': 'client A\n', LICENSE: 'MIT\n' }, sandbox);
    await agentRuns(sandbox, await begin(), 'echo x > x.js');
    sh(sandbox, CLONE_UNRELATED, sandbox.home);
    await agentRuns(sandbox, await sandbox.session('launcher'), 'echo B2 > main.c');
    await agentRuns(sandbox, await begin(), 'echo B3 > main.c');
    expect(sandbox.checkpoints('prompt')).toHaveLength(2);
    sandbox.ok('sync');
    expect(onRemote(sandbox)).not.toContain('secret.txt');

    const old = names(sandbox).find((name) => name !== sandbox.project) as string;
    expect(sandbox.ok('status')).toContain(`Its checkpoints are kept apart, as ${old}`);
    sh(sandbox, 'mkdir ../recovered');
    sandbox.ok('projects', 'move', old, '../recovered');
    sandbox.ok('-C', '../recovered', 'restore', 'HEAD', '--code', '--everything', '--yes');
    expect(sandbox.read('../recovered/secret.txt')).toBe('client A\n');
  },
);

test.each(['sync', 'save'])('%s notices too, when no hook has run there yet', (command) => {
  const sandbox = projectWith({ 'secret.txt': 'client A\n' });
  sandbox.save();
  sh(sandbox, CLONE_UNRELATED, sandbox.home);
  sandbox.ok(command);
  sandbox.ok('sync');
  expect([names(sandbox).length, onRemote(sandbox).includes('secret.txt')]).toEqual([2, false]);
});

test.each([
  [
    'a fresh clone with other files',
    'git clone -q . ../copy; cd ..; rm -rf project; mv copy project; echo new > project/a.txt',
  ],
  ['a new repository with the same files', 'rm -rf .git; git init -q; git add -A; git commit -qm again'],
])('%s is the same project', async (_, command) => {
  const sandbox = projectWith({ 'b.txt': 'b' });
  const session = await sandbox.session();
  await session.turn('One');
  sh(sandbox, command);
  await session.turn('Two');
  expect([names(sandbox).length, sandbox.checkpoints('prompt').length]).toEqual([1, 2]);
});

test.each([
  ['find . -mindepth 1 -delete; git init -q; echo c > c; git add -A; git commit -qm other', 'true'],
  ['find . -mindepth 1 -delete', 'git init -q'],
])('whatever a step did is the same project: %s', async (byAgent, byUser) => {
  const sandbox = projectWith({});
  const session = await sandbox.session();
  await agentRuns(sandbox, session, byAgent);
  sh(sandbox, byUser);
  await session.turn('What have you done?');
  sandbox.ok('back', '2', '--yes', '--everything');
  expect([names(sandbox).length, sandbox.read('a.txt')]).toEqual([1, 'a\n']);
});

test('the first commit after the first checkpoint, with every file changed, is the same project', () => {
  const sandbox = new Sandbox();
  sandbox.write('draft', 'one');
  sandbox.save();
  sandbox.write('draft', 'two');
  sandbox.commit();
  sandbox.save();
  expect([names(sandbox).length, sandbox.checkpoints().length]).toEqual([1, 2]);
});

test('the first sync with a remote says what will leave, and later ones do not', () => {
  const sandbox = projectWith({});
  sandbox.save();
  sandbox.git('init', '--quiet', '--bare', '../public.git');
  expect(sandbox.run('sync', '../public.git').stderr).toMatch(
    /first sync with .*public\.git\. .* the files of 1 checkpoint since 2/,
  );
  sandbox.save();
  expect(sandbox.run('sync', '../public.git')).toMatchObject({ status: 0, stderr: '' });
});

describeWith('tmux', 'on a terminal', () => {
  test('the first sync asks, and sends nothing on a no', async () => {
    const sandbox = projectWith({});
    sandbox.save();
    sandbox.git('init', '--quiet', '--bare', '../public.git');
    const tmux = (...args: string[]) =>
      sandbox.exec('tmux', ['-S', join(sandbox.folder, 'tmux'), '-f', '/dev/null', ...args]).stdout;
    sandbox.onDispose(() => tmux('kill-server'));
    tmux('new-session', '-d', '-x', '200', 'rewind-tui sync ../public.git; cat');
    await until(() => tmux('capture-pane', '-p').includes('Go ahead?'));
    tmux('send-keys', 'n', 'Enter');
    await until(() => tmux('capture-pane', '-p').includes('Cancelled.'));
    expect(onRemote(sandbox)).toBe('');
  });
});
