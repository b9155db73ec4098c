import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ScriptedSession } from '../../../src/apps/demo/scripted-session.ts';
import { describeWith } from '../../support/needs.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { TmuxServer } from '../../support/tmux.ts';

async function withWorktree(git = true) {
  const sandbox = new Sandbox({ git });
  sandbox.writeAll({ a: 'one\n\ntwo\n\nthree\n', '.gitignore': '*.log\n' });
  if (git) sandbox.commit();
  sandbox.save();
  const session = await sandbox.session();
  await session.turn('Change one', () => session.edit('a', 'one', 'ONE'));
  await session.turn('Change two', () => session.edit('a', 'two', 'TWO'));
  const { path, conversation } = sandbox.json(
    'worktree',
    'add',
    'b',
    '--from',
    sandbox.checkpoints('prompt')[1]?.id as string,
  );
  return { sandbox, path: path as string, conversation };
}

test.each([true, false])('two agents try two ways, which are compared and merged (git: %s)', async (git) => {
  const { sandbox, path, conversation } = await withWorktree(git);
  expect([path, sandbox.read(join(path, 'a'))]).toEqual([`${sandbox.project}-b`, 'ONE\n\ntwo\n\nthree\n']);
  if (git) expect(sandbox.git('-C', path, 'status', '--short')).toBe(' M a\n');
  const fork = sandbox.read(conversation.transcript) as string;
  expect([fork.includes(`${path}/a`), fork.includes(`${sandbox.project}/a`), fork.includes('Change two')]).toEqual([
    true,
    false,
    false,
  ]);
  expect(sandbox.json('resume', '-C', path)).toMatchObject({ cwd: path, prompt: 'Change two' });

  const there = await new ScriptedSession(
    sandbox.home,
    path,
    (payload) => sandbox.fire(payload),
    conversation.session,
  ).start();
  await there.turn('Change three', () => there.edit('a', 'three', 'THREE'));
  expect(sandbox.ok('log')).not.toContain('Change three');
  expect(sandbox.ok('diff', 'HEAD', 'ws:b')).toMatch(/-TWO[\s\S]*\+THREE/);
  sandbox.ok('branch', 'merge', 'ws:b', '--yes');
  expect(sandbox.read('a')).toBe('ONE\n\nTWO\n\nTHREE\n');
  expect(sandbox.json('resume').prompt).toContain('It was asked: "Change three"');
  await there.turn('Again', () => there.edit('a', 'THREE', 'tres'));
  sandbox.ok('branch', 'merge', 'ws:b', '--yes');
  expect(sandbox.read('a')).toBe('ONE\n\nTWO\n\ntres\n');
  expect(sandbox.ok('worktree', 'switch', 'b')).toBe(`${path}\n`);
  sandbox.ok('gc');
  sandbox.fsck();
});

test('remove --delete-files takes a checkpoint first, and refuses what none can hold', async () => {
  const { sandbox, path } = await withWorktree();
  const remove = ['worktree', 'remove', 'b', '--delete-files', '--yes'];
  sandbox.writeAll({ [join(path, 'run.log')]: 'ignored', [join(path, 'deep/new')]: 'only here' });
  expect(sandbox.refusal(...remove)).toContain('run.log');
  fs.rmSync(join(path, 'run.log'));
  sandbox.git('-C', path, 'add', 'a');
  sandbox.write(join(path, 'a'), 'changed again');
  expect(sandbox.refusal(...remove)).toContain('staged');
  sandbox.git('-C', path, 'commit', '-qam', 'Detached work');
  expect(sandbox.refusal(...remove)).toContain('on no branch');
  sandbox.git('-C', path, 'branch', 'kept');
  const { checkpoint } = JSON.parse(sandbox.ok(...remove, '--json'));
  expect([fs.existsSync(path), sandbox.json('worktree'), sandbox.git('worktree', 'list').includes(path)]).toEqual([
    false,
    [],
    false,
  ]);
  sandbox.ok('restore', checkpoint, '--yes', '--', 'deep');
  expect(sandbox.read('deep/new')).toBe('only here');
});

test('a name or a place that will not do is refused, and plain remove leaves the files', async () => {
  const { sandbox, path } = await withWorktree();
  const refusals = [
    ['b', 'already'],
    ['c --path sub', 'inside the project'],
    [`c --path ${path}`, 'not empty'],
    ['c --from ZZZZ', 'names no'],
  ];
  for (const [words = '', cause] of refusals)
    expect(sandbox.refusal('worktree', 'add', ...words.split(' '))).toContain(cause);
  sandbox.ok('worktree', 'remove', 'b');
  expect([fs.existsSync(join(path, 'a')), sandbox.refusal('diff', 'ws:b')]).toEqual([
    true,
    expect.stringContaining('no worktree'),
  ]);
});

test('filling a worktree is nothing to undo, and it publishes to a branch of its own', async () => {
  const { sandbox, path } = await withWorktree();
  sandbox.write(join(sandbox.home, '.gitconfig'), '[user]\nname = Own Name\nemail = own@example.com\n');
  expect(sandbox.refusal('undo', '--yes', '-C', path)).toContain('no rewind to undo');
  expect(sandbox.json('publish', '-C', path)).toMatchObject({
    branch: 'rewind/b',
    commits: [{ subject: 'Started the worktree b' }],
  });
});

test('an ignored file that it was given does not bar its removal, and a deleted folder is explained', async () => {
  const { sandbox, path } = await withWorktree();
  const session = await sandbox.session();
  await session.turn('Log', () => session.write('x.log', 'x'));
  const second = sandbox.json('worktree', 'add', 'c').path;
  expect(sandbox.read(join(second, 'x.log'))).toBe('x');
  sandbox.ok('worktree', 'remove', 'c', '--delete-files', '--yes');
  expect(fs.existsSync(second)).toBe(false);
  fs.rmSync(path, { recursive: true });
  expect(sandbox.ok('worktree', 'remove', 'b')).toContain('gone already');
  expect(sandbox.refusal('worktree', 'add', 'b')).toContain('git worktree prune');
});

describeWith('tmux', 'in tmux', () => {
  test('switch opens a window, and then selects it', async () => {
    const { sandbox, path } = await withWorktree();
    const tmux = new TmuxServer(sandbox);
    const pane = await tmux.shell();
    await pane.enter('rewind-tui worktree switch b; rewind-tui worktree switch b; echo done-$?').sees('done-0');
    expect(tmux.run('list-windows', '-F', '#{window_active} #{pane_current_path}')).toBe(
      `0 ${sandbox.project}\n1 ${path}`,
    );
  });
});
