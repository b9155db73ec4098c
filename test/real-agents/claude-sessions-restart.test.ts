// What comes back with the real Claude Code, and what it is told.
import { expect, test } from 'vitest';
import { addTask, bash, ClaudeUser, turnOf } from './claude-user.ts';

test('it comes back with the model of that prompt, and the stricter of the two modes', async () => {
  const user = await ClaudeUser.start();
  const { terminal } = user;
  await user.turn('one');
  await terminal.switchMode('acceptEdits');
  await terminal.switchModel('sonnet');
  await user.turn('two');
  await terminal.switchModel('opus');
  await user.turn('three');

  await user.rewind(['back', '2']);
  expect(await user.look()).toMatchObject({ history: turnOf('one'), mode: 'acceptEdits', model: 'sonnet' });

  await terminal.switchMode('plan');
  await user.turn('four');
  await user.rewind(['restore', await user.idOf('[three]')]);
  expect(await user.look()).toMatchObject({ mode: 'plan', model: 'opus' });
});

test('a stricter mode counts from the moment that Shift-Tab chose it', async () => {
  const user = await ClaudeUser.start();
  await user.terminal.switchMode('acceptEdits');
  await user.turn('one');
  await user.turn('two');
  await user.terminal.switchMode('plan');

  await user.rewind(['back']);
  expect(await user.look()).toMatchObject({ history: turnOf('one'), mode: 'plan' });
});

test('so does the mode that it has kept through /clear', async () => {
  const user = await ClaudeUser.start();
  await user.terminal.switchMode('acceptEdits');
  await user.turn('one');
  await user.terminal.switchMode('plan');
  await user.turn('two');
  await user.terminal.switchSession('/clear');

  await user.rewind(['restore', await user.idOf('[one]')]);
  expect((await user.look()).mode).toBe('plan');
});

test('so does a return to the mode that it started in, which leaves no record', async () => {
  const user = await ClaudeUser.start();
  await user.turn('one');
  await user.terminal.switchMode('acceptEdits');
  await user.turn('two');
  await user.terminal.switchMode('default');

  await user.rewind(['back']);
  expect((await user.look()).mode).toBe('default');
});

test('it comes back with the tasks that it had at that prompt', async () => {
  const user = await ClaudeUser.start();
  await user.turn('one', addTask('Sand'), addTask('Paint'));
  await user.turn('two', ['TaskUpdate', { taskId: '1', status: 'completed' }], addTask('Varnish'));

  await user.rewind(['back']);
  expect((await user.look()).tasks).toEqual(['Sand', 'Paint']);
  await user.rewind(['undo']);
  expect((await user.look()).tasks).toEqual(['Paint', 'Varnish']);
});

test.each(['/branch', '--fork-session'])('the tasks that %s left behind do not come back', async (way) => {
  const user = await ClaudeUser.start();
  await user.turn('one', addTask('Sand'), addTask('Paint'));
  if (way === '/branch') await user.branchAfter('one');
  else {
    await user.terminal.quit();
    await user.terminal.launch(user.sandbox.project, '--continue', way);
  }
  await user.turn('two');
  await user.turn('three');
  await user.rewind(['back']);
  expect((await user.look()).tasks).toEqual([]);

  await user.turn('four', addTask('Varnish'));
  await user.turn('five');
  await user.rewind(['back']);
  expect((await user.look()).tasks).toEqual(['Varnish']);
});

test("after a `cd` in its shell, it comes back under the project's own rules", async () => {
  const rules = JSON.stringify({ permissions: { deny: ['Edit'] } });
  const user = await ClaudeUser.start({ 'sub/file.txt': 'sub\n', '.claude/settings.json': rules });
  await user.turn('one', bash('cd sub'));
  await user.turn('two', user.write('2.txt'));

  expect(await user.rewind(['back'])).toContain(`shell was in ${user.sandbox.path('sub')}`);
  expect(user.sandbox.read('2.txt')).toBeNull();
  expect(await user.look()).toMatchObject({ history: turnOf('one', 'Bash'), folder: user.sandbox.project });
  const tools = user.model.last.tools?.map(({ name }) => name);
  expect([tools?.includes('Write'), tools?.includes('Edit')]).toEqual([true, false]);
});

test('in a project with no settings of its own, it comes back where its shell was', async () => {
  const user = await ClaudeUser.start({ 'sub/file.txt': 'sub\n' });
  await user.turn('one', bash('cd sub'));
  await user.turn('two', bash('cd ..'));

  await user.rewind(['back']);
  expect(await user.look()).toMatchObject({ history: turnOf('one', 'Bash'), folder: user.sandbox.path('sub') });
});

test('it comes back in the folder of that prompt, on either side of a /cd', async () => {
  const user = await ClaudeUser.start({ 'sub/file.txt': 'sub\n' });
  const { sandbox } = user;
  await user.turn('one');
  await user.turn('two', user.write('2.txt'));
  await user.terminal.changeFolder(sandbox.path('sub'));
  await user.turn('three', user.write('3.txt'));

  await user.rewind(['back']);
  expect([sandbox.read('2.txt'), sandbox.read('3.txt')]).toEqual(['2.txt', null]);
  const history = [...turnOf('one'), ...turnOf('two', 'Write')];
  expect(await user.look()).toMatchObject({ history, folder: sandbox.path('sub') });

  await user.rewind(['back', '2']);
  expect(sandbox.read('2.txt')).toBeNull();
  expect(await user.look()).toMatchObject({ history: turnOf('one'), folder: sandbox.project });
});

test('the model is told once of a rewind of the code alone, with the files and the reason', async () => {
  const user = await ClaudeUser.start();
  await user.turn('one', user.write('gone.txt'));
  await user.run(['back', '--code', '-m', 'Too clever', '--yes']);

  const { history, note } = await user.look();
  expect(history).toEqual(turnOf('one', 'Write'));
  expect(note).toContain('gone.txt');
  expect(note).toContain('Too clever');
  expect((await user.look()).note).toBe('');
});

test('the model is told of the files that stay when only the conversation goes back', async () => {
  const user = await ClaudeUser.start();
  await user.turn('one');
  await user.turn('two', user.write('stays.txt'));

  await user.rewind(['back', '--conversation']);
  expect(user.sandbox.read('stays.txt')).toBe('stays.txt');
  expect(await user.look()).toMatchObject({ history: turnOf('one'), note: expect.stringContaining('stays.txt') });
});

test('a user who opens the rewound session again is told how to switch, and the model is not', async () => {
  const user = await ClaudeUser.start();
  const { terminal } = user;
  await user.turn('one');
  await user.turn('two', user.write('2.txt'));
  const abandoned = (await terminal.running()).sessionId;
  await user.rewind(['back']);
  const current = (await terminal.running()).sessionId;

  await terminal.quit();
  await terminal.launch(user.sandbox.project, '--resume', abandoned);
  await terminal.pane.sees('rewound', `/resume ${current}`);
  await user.look();
  expect(JSON.stringify(user.model.last.messages)).not.toContain(current);
});
