// The real Claude Code, moved as it runs by the mod.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Project } from '../../src/operations/index.ts';
import { until } from '../support/sandbox.ts';
import { bash, ClaudeUser, turnOf } from './claude-user.ts';
import type { Call } from './mock-model.ts';

async function afterTwoTurns() {
  const user = await ClaudeUser.start({ 'keep.txt': 'keep\n' });
  for (const name of ['one', 'two']) await user.turn(name, user.write(`${name}.txt`));
  const { pid } = await user.terminal.running();
  return { user, pid, terminal: user.terminal, sandbox: user.sandbox, pane: user.terminal.pane };
}

const hasDraft = ({ terminal }: ClaudeUser, draft: string) =>
  terminal.waitFor(`the draft "${draft}"`, () => terminal.draft?.replace(/\n\s+/g, '\n') === draft);

/** A command that runs until it is ended, and writes down its process id. */
const endless = (user: ClaudeUser, name: string) => `echo $$ > ${user.sandbox.folder}/${name}.pid; exec sleep 300`;
const inBackground = (command: string, description: string): Call => [
  'Bash',
  { command, description, run_in_background: true },
];
function isAlive({ sandbox }: ClaudeUser, name: string): boolean {
  const pid = Number(sandbox.read(join(sandbox.folder, `${name}.pid`)));
  return pid > 1 && fs.existsSync(`/proc/${pid}`);
}

test('/back and /back undo call no model, and keep the process', async () => {
  const { user, pid, terminal, sandbox, pane } = await afterTwoTurns();
  const asked = user.model.requests.length;
  await terminal.send('/back');
  await hasDraft(user, '[two]');
  await pane.sees('`/back undo` takes it back');
  expect([sandbox.read('one.txt'), sandbox.read('two.txt')]).toEqual(['one.txt', null]);

  await terminal.send('/back undo');
  await pane.sees('`/back redo` repeats it');
  expect([sandbox.read('two.txt'), user.model.requests.length]).toEqual(['two.txt', asked]);
  await user.turn('three');
  expect(user.model.history()).toEqual([...turnOf('one', 'Write'), ...turnOf('two', 'Write'), '[three]']);
  expect(JSON.stringify(user.model.last.messages)).not.toContain('/back');

  await terminal.send('/back 3 -m "a bad start"');
  await hasDraft(user, '[one]');
  const { history, note } = await user.look();
  expect([history, (await terminal.running()).pid]).toEqual([[], pid]);
  expect(note).toContain('a bad start');
  expect(sandbox.json('sessions')).toHaveLength(1);

  await terminal.send('/back 9');
  await pane.sees('only 1 prompt to go back over');
  await terminal.send('/back --nonsense');
  await pane.sees("unknown option '--nonsense'");
});

test.each([false, true])('its shell goes back to its folder, having left a worktree: %s', async (hasLeft) => {
  const user = await ClaudeUser.start({ 'sub/keep.txt': 'keep\n' });
  await user.turn('enter', ...(hasLeft ? [['EnterWorktree', { name: 'side' }] as Call] : []));
  await user.turn('exit', ...(hasLeft ? [['ExitWorktree', { action: 'keep' }] as Call] : []));
  await user.turn('move', bash('cd sub'));
  const { pid } = await user.terminal.running();
  await user.rewind(['back'], user.sandbox.project);
  const { folder } = await user.look();
  expect([folder, (await user.terminal.running()).pid !== pid]).toEqual([user.sandbox.project, hasLeft]);
});

test('a move to before the prompt that followed plan mode does not go back into plan mode', async () => {
  const { user, terminal, pid } = await afterTwoTurns();
  await terminal.switchMode('plan');
  await user.turn('think');
  await terminal.switchMode('default');
  await user.turn('work', user.write('work.txt'));
  await user.rewind(['back'], user.sandbox.project);
  expect([(await user.look()).mode, (await terminal.running()).pid]).toEqual(['default', pid]);
});

test('an undo returns to the folder that /cd had just moved it to', async () => {
  const user = await ClaudeUser.start({ 'sub/keep.txt': 'keep\n' });
  for (const name of ['one', 'two']) await user.turn(name);
  await user.terminal.changeFolder(user.sandbox.path('sub'));
  for (const command of ['back', 'undo']) await user.rewind([command], user.sandbox.project);
  expect((await user.look()).folder).toBe(user.sandbox.path('sub'));
});

test('the reason for taking back the first turn after /clear reaches the model, but not past another /clear', async () => {
  const { user, terminal } = await afterTwoTurns();
  await terminal.switchSession('/clear');
  await user.turn('three', user.write('three.txt'));
  await user.rewind(['back', '--conversation', '-m', 'Too early'], user.sandbox.project);
  expect((await user.look('first')).note).toMatch(/Too early[\s\S]*three\.txt/);
  await user.turn('four', user.write('four.txt'));
  await user.rewind(['back', '--conversation', '-m', 'Too late'], user.sandbox.project);
  await terminal.switchSession('/clear');
  expect((await user.look('second')).note).toBe('');
});

test('a plan with a warning is asked about inside the agent, and the question is no step', async () => {
  const { user, terminal, sandbox, pane } = await afterTwoTurns();
  sandbox.write('keep.txt', 'mine\n');
  await terminal.send('/back --everything');
  await pane.sees('Your own edits go back too, in keep.txt');
  await terminal.choose('No');
  await pane.sees('∷ rewind-tui: Cancelled');
  expect(sandbox.read('two.txt')).toBe('two.txt');

  await terminal.send('/back --everything --code');
  await terminal.choose('Yes');
  await pane.sees('`/back undo` takes it back');
  expect([sandbox.read('two.txt'), sandbox.read('keep.txt')]).toEqual([null, 'keep\n']);
  expect(JSON.stringify(sandbox.checkpoints())).not.toContain('AskUserQuestion');

  sandbox.write('one.txt', 'mine\n');
  await terminal.send('/back 2');
  await terminal.choose('Everything');
  await terminal.choose('Yes');
  await hasDraft(user, '[one]');
  expect(sandbox.read('one.txt')).toBeNull();
});

test("the user's draft outlasts rewinds, an undo and a restart", async () => {
  const { user, pid, terminal, pane } = await afterTwoTurns();
  pane.type('half a thought');
  await hasDraft(user, 'half a thought');
  await user.rewind(['back']);
  await hasDraft(user, '[two]\nhalf a thought');
  await user.rewind(['back']);
  await hasDraft(user, '[one]\nhalf a thought');
  await user.rewind(['undo']);
  await hasDraft(user, 'half a thought');
  expect((await terminal.running()).pid).toBe(pid);

  await terminal.switchMode('acceptEdits');
  expect(await user.rewind(['back'])).toContain('Only a restart gives claude back the permission mode default');
  await hasDraft(user, '[one]\nhalf a thought');
  expect(await terminal.mode()).toBe('default');
  await user.rewind(['undo']);
  expect(await terminal.mode()).toBe('acceptEdits');
});

test('in mid-turn, all that the rewound turn has running ends, and the jobs of kept turns go on', async () => {
  const user = await ClaudeUser.start();
  const { terminal, model } = user;
  await user.turn('serve', inBackground(endless(user, 'server'), 'The server'));
  model.script('helper', [bash(endless(user, 'helper'))]);
  const helper: Call = ['Agent', { description: 'Help', prompt: '[helper]', subagent_type: 'general-purpose' }];
  model.script(
    'work',
    [user.write('work.txt')],
    [inBackground(endless(user, 'watcher'), 'The watcher')],
    [helper],
    [bash(endless(user, 'command'))],
  );
  await terminal.send('[work]');
  const all = ['server', 'watcher', 'helper', 'command'];
  await terminal.waitFor('all to run', () => all.every((name) => isAlive(user, name)));
  await terminal.send('[queued]');
  await until(() => user.sandbox.checkpoints().some(({ description }) => description === 'A prompt was queued'));
  const { pid } = await terminal.running();
  const asked = model.requests.length;

  expect(await user.rewind(['back'])).toContain('These background jobs end: The watcher.');
  await until(() => all.filter((name) => isAlive(user, name)).join() === 'server', 'only the server to be left');
  await hasDraft(user, '[work]\n[queued]');
  expect([user.sandbox.read('work.txt'), model.requests.length, (await terminal.running()).pid]).toEqual([
    null,
    asked,
    pid,
  ]);
  expect((await user.look()).history).toEqual(turnOf('serve', 'Bash'));
  expect(await user.rewind(['back', '2'])).toContain('These background jobs end: The server.');
  await until(() => !isAlive(user, 'server'), 'the server to end');
});

test('a plan in mid-turn still holds when the agent has committed again', async () => {
  const user = await ClaudeUser.start({ 'keep.txt': 'keep\n' });
  const { sandbox, model, terminal } = user;
  const commit = (name: string) => [bash(`echo ${name} >${name}; git add ${name}; git commit -qm ${name}`)];
  let isPlanned = false;
  const later = () => until(() => isPlanned, 'the plan').then(() => commit('two'));
  model.script('work', commit('one'), later, [bash(endless(user, 'command'))]);
  await terminal.send('[work]');
  await until(() => model.requestsFor('work').length === 2, 'the first commit');
  const project = Project.open(sandbox.host);
  const plan = project.plan({ kind: 'restore', target: sandbox.checkpoints('prompt').at(-1).id });
  isPlanned = true;
  await terminal.waitFor('the second commit', () => isAlive(user, 'command'));
  await project.execute(plan);
  expect([sandbox.git('log', '--format=%s'), sandbox.git('status', '--short')]).toEqual(['Commit\nCommit\n', '']);
});

test('/back answers a permission dialog for nobody, and works in mid-turn', async () => {
  const { user, terminal, sandbox, pane } = await afterTwoTurns();
  user.model.script('asks', [bash('tee asked.txt <<< x')]);
  await terminal.send('[asks]');
  await pane.sees('Do you want to proceed?');
  expect(await user.rewind(['back'])).toContain('is on that session');
  await hasDraft(user, '[asks]');

  user.model.script('slow', [user.write('slow.txt')], [bash(endless(user, 'slow'))]);
  await terminal.send('[slow]');
  await until(() => isAlive(user, 'slow'));
  await terminal.send('/back');
  await pane.sees('in mid-turn.');
  await terminal.choose('Yes');
  await hasDraft(user, '[slow]');
  expect([sandbox.read('asked.txt'), sandbox.read('slow.txt'), sandbox.read('two.txt')]).toEqual([
    null,
    null,
    'two.txt',
  ]);
});

test('an agent that refuses to be moved is restarted', async () => {
  const { user, terminal, pane } = await afterTwoTurns();
  await terminal.send('/config');
  await pane.sees('Auto-compact');
  expect(await user.rewind(['back'], undefined, true)).toMatch(/running again.*a dialog is open/);
  await hasDraft(user, '[two]');
  expect((await user.look()).history).toEqual(turnOf('one', 'Write'));
});

test('a cut in place and a branch switch move it too', async () => {
  const { user, pid, terminal } = await afterTwoTurns();
  const { sessionId } = await terminal.running();
  await user.rewind(['back', '--in-place']);
  expect((await user.look('first')).history).toEqual(turnOf('one', 'Write'));
  expect((await terminal.running()).sessionId).toBe(sessionId);
  await user.rewind(['branch', 'create', 'other']);
  await user.turn('aside');
  await user.rewind(['branch', 'switch', 'main']);
  expect((await user.look()).history).toEqual([...turnOf('one', 'Write'), ...turnOf('first', 'Bash', 'TaskList')]);
  expect((await terminal.running()).pid).toBe(pid);
});

test('one row names the flags of a turn, until it is rewound or the next one begins, unless it is turned off', async () => {
  const user = await ClaudeUser.start({ '.gitignore': '.env\n', '.env': 'KEY=1\n' });
  const { pane } = user.terminal;
  await user.turn('one', bash('echo KEY=2 > .env'));
  await pane.sees('! That turn changed .env');
  await user.rewind(['back']);
  await pane.seesNo('That turn');
  await user.turn('again', bash('echo KEY=2 > .env'));
  await pane.sees('! That turn changed .env');
  await user.turn('two', user.write('two.txt'));
  await pane.seesNo('That turn');
  user.sandbox.ok('config', 'set', 'notes.flags', 'false');
  await user.turn('three', bash('echo KEY=3 > .env'));
  await user.terminal.send('/timeline');
  await until(() => pane.server.panes().length === 2, 'the browser to open');
  await pane.server
    .panes()
    .find(({ id }) => id !== pane.id)
    ?.sees('[three]');
  expect(pane.screen()).not.toContain('That turn');
});

test("the agent's own /rewind shows at once, and outlasts a restart", async () => {
  const { user, terminal, sandbox } = await afterTwoTurns();
  await terminal.rewindItself('[two]');
  const rewound = () => sandbox.ok('log').match(/\[\w+\](?=.*\(rewound\))/g) ?? [];
  await until(() => rewound().length > 0, 'the turn to be marked');
  expect(rewound()).toEqual(['[two]']);
  expect(sandbox.json('back', '--dry-run').conversationPlan.prompt).toBe('[one]');
  const { sessionId } = await terminal.running();
  await terminal.quit();
  await terminal.launch(sandbox.project, '--resume', sessionId);
  expect((await user.look()).history).toEqual(turnOf('one', 'Write'));
  expect(rewound()).toHaveLength(1);
});

test('doctor tells whether it has loaded, and it does nothing once the package has gone', async () => {
  const { user, terminal, sandbox, pane } = await afterTwoTurns();
  const ofMod = async () => /Claude Code mod: (.*)/.exec(await user.run(['doctor']))?.[1];
  expect(await ofMod()).toContain('It has loaded, in 1 running session');
  const folder = join(sandbox.home, '.local/share/rewind-tui/mod');
  expect(fs.statSync(folder).mode & 0o777).toBe(0o700);
  await terminal.quit();
  await until(() => fs.readdirSync(folder).length === 0, 'its files to go');

  await user.run(['uninstall']);
  expect(fs.existsSync(join(sandbox.home, '.claude/skills'))).toBe(false);
  await terminal.launch(sandbox.project);
  await user.run(['init']);
  await terminal.send('/reload-plugins');
  await until(() => fs.readdirSync(folder).length === 2, 'the mod to load');
  await terminal.quit();

  fs.rmSync(join(sandbox.home, '.local/share/rewind-tui/installed'));
  await terminal.launch(sandbox.project);
  await user.turn('three', user.write('three.txt'));
  expect([fs.readdirSync(folder), /rewind-tui|error/i.test(pane.screen())]).toEqual([[], false]);
});
