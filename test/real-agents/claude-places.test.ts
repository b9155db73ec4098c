// The real Claude Code in worktrees and other folders, and with notes.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { liveAgents } from '../../src/store/live-agents.ts';
import { openStore } from '../../src/store/open-store.ts';
import { until } from '../support/sandbox.ts';
import { ClaudeBench } from './claude-bench.ts';
import type { Call } from './mock-model.ts';

const TOOLS = ['Read', 'Write', 'Edit', 'Bash', 'Agent', 'EnterWorktree', 'ExitWorktree'];

/** Plays a turn wherever it ends, which the bench's own `turn` would look for in the main folder. */
async function turn(bench: ClaudeBench, name: string, ...steps: (readonly Call[])[]): Promise<void> {
  bench.model.script(name, ...steps);
  await bench.send(`[${name}]`);
  await bench.pane.sees(new RegExp(`finished ${name}`));
}

function idleIn({ sandbox, pane }: ClaudeBench, root: string): Promise<unknown> {
  const isIdle = () => {
    const { sessions } = sandbox.json('status', '-C', root);
    const state = openStore(sandbox.host, root)?.summary().sessions.at(-1);
    return (
      state?.activity === 'idle' &&
      sessions.length > 0 &&
      sessions.every(({ working }: { working: boolean }) => !working)
    );
  };
  return until(isIdle, () => `the agent to be idle in ${root}:\n${pane.screen()}`);
}

/** Runs `back` in one project, and waits for the agent to come up again, there or in the main folder. */
async function back(bench: ClaudeBench, cwd: string, restartsIn: string, ...args: string[]) {
  const { sandbox } = bench;
  const { status, stdout, stderr } = await sandbox.start('rewind-tui', ['back', ...args, '--yes', '--json'], { cwd })
    .done;
  expect(status, stderr).toBe(0);
  const outcome = JSON.parse(stdout);
  const stores = [restartsIn, cwd, sandbox.project].flatMap((root) => openStore(sandbox.host, root) ?? []);
  await until(
    () => stores.flatMap(liveAgents).some(({ session }) => session === outcome.conversation.session),
    () => `the restart:\n${stderr}\n${bench.pane.screen()}`,
  );
  await bench.pane.sees(/─\n❯/);
  return outcome;
}

test('EnterWorktree: back in either place takes each turn back, once', async () => {
  const bench = await ClaudeBench.create(TOOLS);
  const { sandbox, model } = bench;
  const tree = sandbox.path('.claude/worktrees/feat');
  const both = () => [sandbox.read('keep.txt'), sandbox.read(join(tree, 'keep.txt'))];
  await bench.launchFromShell();
  await bench.turn('one');
  await turn(
    bench,
    'two',
    [bench.bash('echo main > keep.txt')],
    [['EnterWorktree', { name: 'feat' }]],
    [bench.bash('echo two > keep.txt')],
  );
  await idleIn(bench, tree);
  await turn(bench, 'three', [bench.bash('echo three > keep.txt')]);
  await idleIn(bench, tree);
  expect(both()).toEqual(['main\n', 'three\n']);
  // Only a recorder names its calls.
  expect(openStore(sandbox.host, tree)?.journal.newestFirst().next().value?.entry.delivery).toBeDefined();

  const { conversation } = await back(bench, sandbox.project, tree);
  expect(both()).toEqual(['main\n', 'two\n']);
  await turn(bench, 'four', [bench.bash('echo four > keep.txt')]);
  await idleIn(bench, tree);
  expect(both()).toEqual(['main\n', 'four\n']);
  expect(sandbox.json('sessions')).toMatchObject([{ session: conversation.session, firstPrompt: '[one]', turns: 3 }]);
  expect(sandbox.refusal('resume', '--dry-run')).toContain('already running on that conversation');
  expect(sandbox.json('undo', '--dry-run')).toMatchObject({ project: tree, written: ['keep.txt'] });

  await back(bench, tree, sandbox.project, '2');
  expect(both()).toEqual(['keep\n', 'keep\n']);
  await turn(bench, 'five', [bench.bash('echo five > keep.txt')]);
  expect(model.history().filter((line) => line.startsWith('['))).toEqual(['[one]', '[five]']);
  expect(both()).toEqual(['five\n', 'keep\n']);
});

test('ExitWorktree: /clear keeps one conversation, and back brings the removed worktree back', async () => {
  const bench = await ClaudeBench.create(TOOLS);
  const { sandbox } = bench;
  const tree = sandbox.path('.claude/worktrees/wt');
  await bench.launchFromShell();
  await turn(bench, 'enter', [['EnterWorktree', { name: 'wt' }]], [bench.bash('echo w > w.txt')]);
  await idleIn(bench, tree);
  await bench.send('/clear');
  await until(() => openStore(sandbox.host, tree)?.summary().links.length);
  const leave: Call = ['ExitWorktree', { action: 'remove', discard_changes: true }];
  await turn(bench, 'leave', [leave], [bench.bash('echo b > b.txt')]);
  await idleIn(bench, sandbox.project);
  expect(fs.existsSync(tree)).toBe(false);

  await back(bench, sandbox.project, tree);
  await turn(bench, 'next', [bench.bash('echo next > keep.txt')]);
  const files = ['b.txt', 'keep.txt', `${tree}/w.txt`, `${tree}/keep.txt`].map((path) => sandbox.read(path));
  expect(files).toEqual([null, 'keep\n', 'w\n', 'next\n']);
});

test('claude --worktree: the main folder points there, and the rewind stays there', async () => {
  const bench = await ClaudeBench.create(TOOLS);
  const { sandbox } = bench;
  const tree = sandbox.path('.claude/worktrees/side');
  const secrets = Object.entries(bench.secrets).map((pair) => pair.join('='));
  bench.pane = await bench.tmux.shell(200, 50);
  bench.pane.enter(`clear; env ${secrets.join(' ')} claude --worktree side`);
  await bench.pane.sees(/─\n❯/);
  for (const name of ['one', 'two']) {
    await turn(bench, name, [bench.bash(`echo ${name} > keep.txt`)]);
    await idleIn(bench, tree);
  }
  expect(sandbox.refusal('back', '--yes')).toContain(`rewind-tui back 1 -C ${tree}`);
  await back(bench, tree, tree);
  expect([sandbox.read('keep.txt'), sandbox.read(join(tree, 'keep.txt'))]).toEqual(['keep\n', 'one\n']);
  await turn(bench, 'three', [bench.bash('echo three > keep.txt')]);
  expect([sandbox.read('keep.txt'), sandbox.read(join(tree, 'keep.txt'))]).toEqual(['keep\n', 'three\n']);
});

test("a subagent's changes in its own worktree go back with the turn", async () => {
  const bench = await ClaudeBench.create(TOOLS);
  const { sandbox, model } = bench;
  await bench.launchFromShell();
  await bench.turn('one');
  model.script('helper', [bench.bash('echo helped > keep.txt')]);
  const task = { description: 'Help', prompt: '[helper]', subagent_type: 'general-purpose', isolation: 'worktree' };
  await turn(bench, 'two', [['Agent', task]]);
  const worktrees = sandbox.path('.claude/worktrees');
  const tree = join(worktrees, await until(() => fs.readdirSync(worktrees)[0]));
  await until(() => sandbox.read(join(tree, 'keep.txt')) === 'helped\n');
  for (const root of [sandbox.project, tree]) await idleIn(bench, root);
  const { elsewhere } = await back(bench, sandbox.project, sandbox.project);
  expect(elsewhere).toMatchObject([{ project: tree, written: ['keep.txt'] }]);
  expect(sandbox.read(join(tree, 'keep.txt'))).toBe('keep\n');
});

test('a cd to another repository takes the turn along', async () => {
  const bench = await ClaudeBench.create(TOOLS);
  const { sandbox } = bench;
  const other = join(sandbox.home, 'other');
  sandbox.git('init', '-q', other);
  sandbox.write(join(other, 'b'), 'before\n');
  const settings = join(sandbox.home, '.claude/settings.json');
  const { permissions, hooks } = JSON.parse(sandbox.read(settings) as string);
  sandbox.write(settings, JSON.stringify({ hooks, permissions: { ...permissions, additionalDirectories: [other] } }));
  await bench.launchFromShell();
  await bench.turn('one');
  await turn(bench, 'two', [bench.bash(`echo here > keep.txt; cd ${other}`)], [bench.bash('echo after > b')]);
  await idleIn(bench, other);
  expect(sandbox.read(join(other, 'b'))).toBe('after\n');
  await back(bench, other, sandbox.project);
  expect([sandbox.read('keep.txt'), sandbox.read(join(other, 'b'))]).toEqual(['keep\n', 'before\n']);
});

test('after /cd the prompts are in the other repository, and back counts across both', async () => {
  const bench = await ClaudeBench.create(TOOLS);
  const { sandbox, model } = bench;
  const other = join(sandbox.home, 'other');
  sandbox.git('init', '-q', other);
  const state = join(sandbox.home, '.claude.json');
  const seen = JSON.parse(sandbox.read(state) as string);
  sandbox.write(
    state,
    JSON.stringify({ ...seen, projects: { ...seen.projects, [other]: { hasTrustDialogAccepted: true } } }),
  );
  await bench.launchFromShell();
  for (const name of ['one', 'two']) await bench.turn(name, [bench.write(`${name}.txt`, name)]);
  await bench.send(`/cd ${other}`);
  await bench.pane.sees(/⎿.*other/);
  for (const name of ['three', 'four']) {
    await turn(bench, name, [bench.bash(`echo ${name} > b`)]);
    await idleIn(bench, other);
  }
  expect(sandbox.read(join(other, 'b'))).toBe('four\n');
  await back(bench, other, sandbox.project, '3');
  expect([sandbox.read('one.txt'), sandbox.read('two.txt'), sandbox.read(join(other, 'b'))]).toEqual([
    'one',
    null,
    null,
  ]);
  await turn(bench, 'five');
  expect(model.history().filter((line) => line.startsWith('['))).toEqual(['[one]', '[five]']);
});

test('a user who goes on in a rewound session is told, and the model is not', async () => {
  const bench = await ClaudeBench.create();
  await bench.launchFromShell();
  for (const name of ['one', 'two']) await bench.turn(name, [bench.write(`${name}.txt`, name)]);
  bench.sandbox.ok('back', '--no-resume', '--yes');
  await bench.turn('three');
  await bench.pane.sees(/was rewound/);
  expect(JSON.stringify(bench.model.last.messages)).not.toContain('was rewound');
});
