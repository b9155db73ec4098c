// Whose change it is, with the real Claude Code.

import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { signalProcess } from '../../src/base/processes.ts';
import type { AgentProcess } from '../../src/operations/index.ts';
import { liveAgents } from '../../src/store/live-agents.ts';
import { until } from '../support/sandbox.ts';
import { ClaudeBench } from './claude-bench.ts';
import { bash, ClaudeUser, commit, shellWrite, turnOf } from './claude-user.ts';

const MINE = { 'mine.txt': 'by hand\n' };

test.each(['Yes', 'No'] as const)("an edit during a permission dialog is the user's (answer: %s)", async (answer) => {
  const user = await ClaudeUser.start();
  const { sandbox } = user;
  const before = sandbox.files();
  await user.turn('one', user.write('1.txt'));
  await user.permission('ask', sandbox.path('asked.txt'), answer, () => sandbox.writeAll(MINE));
  expect(sandbox.read('asked.txt')).toBe(answer === 'Yes' ? 'ask\n' : null);

  await user.run(['back', '2', '--code', '--yes']);
  expect(sandbox.files()).toEqual({ ...before, ...MINE });
});

test("what the user's formatter hook did goes with the edit that set it off", async () => {
  const user = await ClaudeUser.start();
  const before = user.sandbox.files();
  await user.turn('one', user.write('code.js', 'let x\n'));
  expect(user.sandbox.read('code.js')).toBe('let x\n// formatted\n');

  await user.run(['revert', await user.idOf('[one]'), '--yes']);
  expect(user.sandbox.files()).toEqual(before);
});

test('what a background command wrote after its turn belongs to that turn', async () => {
  const user = await ClaudeUser.start();
  const { sandbox } = user;
  const before = sandbox.files();
  await user.turn('one');
  await user.background('build', shellWrite('built.txt', 'built'));
  expect(sandbox.read('built.txt')).toBe('built\n');
  sandbox.writeAll(MINE);

  await user.rewind(['back']);
  expect([sandbox.files(), user.terminal.draft]).toEqual([{ ...before, ...MINE }, '[build]']);
  expect((await user.look()).history).toEqual(turnOf('one'));
});

test("a late subagent's edit belongs to the turn that started it", async () => {
  const user = await ClaudeUser.start();
  const { sandbox } = user;
  const before = sandbox.files();
  await user.lateSubagent('delegate', user.write('late.txt'), () => sandbox.writeAll(MINE));
  expect(sandbox.read('late.txt')).toBe('late.txt');
  await user.turn('two', user.write('2.txt'));

  await user.run(['revert', await user.idOf('[delegate]'), '--yes']);
  expect(sandbox.files()).toEqual({ ...before, ...MINE, '2.txt': '2.txt' });
});

test('what a child `claude -p` did belongs to the agent that started it', async () => {
  const user = await ClaudeUser.start();
  const { sandbox } = user;
  const before = sandbox.files();
  await user.turn('one');
  await user.childAgent('delegate', user.write('child.txt'));
  expect(sandbox.read('child.txt')).toBe('child.txt');
  sandbox.writeAll(MINE);

  await user.rewind(['back']);
  expect([sandbox.files(), user.terminal.draft]).toEqual([{ ...before, ...MINE }, '[delegate]']);
  expect((await user.look()).history).toEqual(turnOf('one'));
});

test("the agent's own commit goes back with its files, and the user's file stays", async () => {
  const user = await ClaudeUser.start();
  const { sandbox } = user;
  const before = sandbox.files();
  const commits = sandbox.git('rev-list', '--all');
  await user.turn('one', user.write('1.txt'), commit('Work'));
  sandbox.writeAll(MINE);
  expect(sandbox.json('show', user.sandbox.checkpoints('prompt').at(-1)?.id as string).commits).toMatchObject([
    { subject: 'Work' },
  ]);

  await user.run(['back', '--code', '--yes']);
  expect(sandbox.files()).toEqual({ ...before, ...MINE });
  expect(sandbox.git('rev-list', '--all')).toBe(commits);
});

test("a commit that comes from another terminal during a step is not taken for the agent's", async () => {
  const user = await ClaudeUser.start();
  const { sandbox } = user;
  sandbox.git('switch', '--quiet', '--create', 'colleague');
  sandbox.write('theirs.txt', 'merged\n');
  sandbox.commit();
  const expected = sandbox.files();
  sandbox.git('switch', '--quiet', 'main');

  const running = `${sandbox.home}/running`;
  const slow = bash(`touch ${running}; while [ -e ${running} ]; do sleep 0.05; done`);
  const turn = user.turn('one', user.write('1.txt'), slow);
  await user.terminal.waitFor('the step to run', () => sandbox.read(running) !== null);
  sandbox.git('merge', '--quiet', '--ff-only', 'colleague');
  sandbox.exec('rm', [running]);
  await turn;

  await user.run(['back', '--code', '--yes']);
  expect(sandbox.files()).toEqual(expected);
});

test("its commands' exit statuses and durations are recorded", async () => {
  const user = await ClaudeUser.start();
  user.sandbox.write('test.sh', '#!/bin/sh\nexit $1\n', 0o755);
  await user.turn('one', bash('./test.sh 0'), bash('./test.sh 3'));
  const outcomes = user.sandbox.checkpoints('post-tool').map(({ exit, duration }) => [exit, typeof duration]);
  expect(outcomes).toEqual([
    [0, 'number'],
    [3, 'number'],
  ]);
  expect(user.sandbox.ok('log')).toContain('[one]  tests passed, then failed');
});

test('edits after the agent was killed in mid-command are in doubt, also once it has been resumed', async () => {
  const bench = await ClaudeBench.create();
  const { sandbox } = bench;
  await bench.launchFromShell();
  bench.model.script('one', [bench.bash('touch begun; sleep 5')]);
  await bench.send('[one]');
  await until(() => sandbox.read('begun') !== null, 'the command to begin');
  const [agent] = liveAgents(sandbox.store);
  // Claude Code writes its transcript a moment late, and cannot resume a session that has none.
  await until(() => sandbox.read(agent?.transcript as string)?.includes('[one]'), 'the transcript');
  signalProcess(agent as AgentProcess, 'SIGKILL');
  await until(() => bench.pid === undefined, 'the agent to die');
  sandbox.writeAll(MINE);

  await bench.launchFromShell('--resume', agent?.session as string);
  await until(() => bench.checkpoints('session-start').length === 2, 'the start to be recorded');
  expect(sandbox.ok('back', '--dry-run')).toMatch(/may be the agent's or your own, and stay.*mine\.txt/);
});

test('a rewind from the browser in a split pane leaves what was written by hand, in the same file and during the tests', async () => {
  const bench = await ClaudeBench.create();
  const { sandbox } = bench;
  const list = (first: string, last: string) => `${first}\n2\n3\n${last}\n`;
  sandbox.writeAll({ 'list.txt': list('1', '4') });
  sandbox.write(
    `${sandbox.folder}/bin/pytest`,
    '#!/bin/sh\ntouch ../running; while [ -e ../running ]; do sleep 0.05; done\n',
    0o755,
  );
  sandbox.commit();
  const before = sandbox.files();
  await bench.launchFromShell();
  const browser = await bench.openBrowser();
  await bench.turn('one');
  const file_path = sandbox.path('list.txt');
  const turn = bench.turn(
    'two',
    [['Read', { file_path }]],
    [['Edit', { file_path, old_string: '1', new_string: 'agent' }]],
    [bench.write('new.txt', 'new\n')],
    [bench.bash(`${sandbox.folder}/bin/pytest`)],
  );
  await until(() => sandbox.read('../running') !== null, 'the tests to run');
  sandbox.write('keep.txt', 'a paragraph\n');
  sandbox.remove('../running');
  await turn;
  sandbox.writeAll({ ...MINE, 'list.txt': list('agent', 'mine') });

  await browser.sees('claude idle');
  await browser.hasSelected('[two]');
  await browser.press('r').sees("may be the agent's or your own, and stay: keep.txt", 'delete new.txt');
  const { pid } = bench;
  browser.press('Enter');
  await browser.sees('claude is on that session');
  expect(bench.pid).toBe(pid);
  expect(sandbox.files()).toEqual({ ...before, ...MINE, 'keep.txt': 'a paragraph\n', 'list.txt': list('1', 'mine') });
  expect(await bench.remembered()).toEqual(turnOf('one'));
});

test('what a command did that was allowed and then interrupted goes back, and a later edit stays', async () => {
  const bench = await ClaudeBench.create(['Write']);
  const { sandbox } = bench;
  sandbox.write('build.sh', 'sleep 0.3; echo half > half.txt; sleep 30\n', 0o755);
  const before = sandbox.files();
  await bench.launchFromShell();
  bench.model.script('one', [bench.bash('./build.sh')]);
  await bench.send('[one]');
  await bench.pane.sees('Do you want to proceed?');
  await until(() => !bench.pane.press('Enter').screen().includes('Do you want to proceed?'), 'the dialog to close');
  await until(() => sandbox.read('half.txt') !== null, 'the command to write');
  await bench.pane.press('Escape').sees('Interrupted');
  await sleep(500);
  sandbox.writeAll(MINE);

  await bench.rewind('back');
  expect(sandbox.files()).toEqual({ ...before, ...MINE });
});
