// What a conversation and a prompt are, with the real Claude Code.
import { expect, test } from 'vitest';
import { ClaudeUser, turnOf } from './claude-user.ts';

const START = ['keep.txt', 'old.txt'];
const madeFiles = (user: ClaudeUser) => Object.keys(user.sandbox.files()).filter((path) => !START.includes(path));

test('a rewind across /clear brings back the session before it, and undo the one after', async () => {
  const user = await ClaudeUser.start();
  await user.turn('one', user.write('1.txt'));
  await user.turn('two', user.write('2.txt'));
  await user.terminal.switchSession('/clear');
  await user.turn('three', user.write('2.txt', 'again'), user.write('3.txt'));

  await user.rewind(['back', '2']);
  expect(madeFiles(user)).toEqual(['1.txt']);
  expect(user.terminal.draft).toBe('[two]');
  expect((await user.look()).history).toEqual(turnOf('one', 'Write'));

  await user.rewind(['undo']);
  expect(user.sandbox.files()).toMatchObject({ '2.txt': 'again', '3.txt': '3.txt' });
  expect((await user.look()).history).toEqual(turnOf('three', 'Write', 'Write'));
});

test('a rewind of an accepted plan comes back in plan mode', async () => {
  const user = await ClaudeUser.start();
  await user.turn('one', user.write('1.txt'));
  await user.acceptPlan('plan', 'kept', user.write('2.txt'));
  expect([madeFiles(user), await user.terminal.mode()]).toEqual([['1.txt', '2.txt'], 'acceptEdits']);

  await user.rewind(['back']);
  expect(madeFiles(user)).toEqual(['1.txt']);
  expect(user.terminal.draft).toBe('[plan]');
  expect(await user.look()).toMatchObject({ history: turnOf('one', 'Write'), mode: 'plan' });
});

test('a plan accepted with the context cleared is a turn of the same conversation', async () => {
  const user = await ClaudeUser.start();
  await user.turn('one', user.write('1.txt'));
  await user.acceptPlan('plan', 'cleared', user.write('2.txt'));
  expect(madeFiles(user)).toEqual(['1.txt', '2.txt']);

  await user.rewind(['back']);
  expect(madeFiles(user)).toEqual(['1.txt']);
  expect(user.terminal.draft).toContain('[plan-work]');
  expect((await user.look()).history).toEqual([]);

  await user.rewind(['back', '2']);
  expect(user.terminal.draft).toBe('[plan]');
  expect(await user.look()).toMatchObject({ history: turnOf('one', 'Write'), mode: 'plan' });
});

test('after /resume, a rewind is of the session that was resumed', async () => {
  const user = await ClaudeUser.start();
  await user.turn('one', user.write('1.txt'));
  const { sessionId } = await user.terminal.running();
  await user.terminal.quit();
  await user.terminal.launch(user.sandbox.project);
  await user.turn('other', user.write('other.txt'));
  await user.terminal.switchSession(`/resume ${sessionId}`);
  await user.turn('two', user.write('2.txt'));

  await user.rewind(['back']);
  expect(madeFiles(user)).toEqual(['1.txt', 'other.txt']);
  expect((await user.look()).history).toEqual(turnOf('one', 'Write'));
});

test('--continue goes on with the conversation, and a rewind reaches back into the earlier process', async () => {
  const user = await ClaudeUser.start();
  await user.turn('one', user.write('1.txt'));
  await user.turn('two', user.write('2.txt'));
  await user.terminal.quit();
  await user.terminal.launch(user.sandbox.project, '--continue');
  await user.turn('three', user.write('3.txt'));

  await user.rewind(['back', '2']);
  expect(madeFiles(user)).toEqual(['1.txt']);
  expect((await user.look()).history).toEqual(turnOf('one', 'Write'));
});

test('a session that simply came later goes back with the rest of the project', async () => {
  const user = await ClaudeUser.start();
  await user.turn('one', user.write('1.txt'));
  await user.turn('two', user.write('2.txt'));
  await user.terminal.quit();
  await user.terminal.launch(user.sandbox.project);
  await user.turn('later', user.write('later.txt'));

  await user.rewind(['restore', await user.idOf('[two]')]);
  expect(madeFiles(user)).toEqual(['1.txt']);
  expect((await user.look()).history).toEqual(turnOf('one', 'Write'));
});

test('a turn that its own /rewind dropped is not counted, and does not come back', async () => {
  const user = await ClaudeUser.start();
  await user.turn('one', user.write('1.txt'));
  await user.turn('dropped');
  await user.terminal.rewindItself('[dropped]');
  await user.turn('three', user.write('3.txt'));

  await user.rewind(['back']);
  expect(madeFiles(user)).toEqual(['1.txt']);
  expect((await user.look()).history).toEqual(turnOf('one', 'Write'));

  await user.rewind(['back', '2']);
  expect([madeFiles(user), user.terminal.draft]).toEqual([[], '[one]']);
});

test('a rewind crosses its own /branch', async () => {
  const user = await ClaudeUser.start();
  await user.turn('one', user.write('1.txt'));
  await user.turn('two', user.write('2.txt'));
  await user.branchAfter('two');
  await user.turn('three', user.write('3.txt'));

  await user.rewind(['back', '2']);
  expect(madeFiles(user)).toEqual(['1.txt']);
  expect((await user.look()).history).toEqual(turnOf('one', 'Write'));
});

test('a custom command is a turn, and comes back as it was typed', async () => {
  const user = await ClaudeUser.start();
  await user.turn('one', user.write('1.txt'));
  await user.command('login', user.write('2.txt'));

  await user.rewind(['back']);
  expect([madeFiles(user), user.terminal.draft]).toEqual([['1.txt'], '/mend login']);
  expect((await user.look()).history).toEqual(turnOf('one', 'Write'));
  expect(JSON.stringify(user.model.last.messages)).not.toContain('<command-name>/mend');
});

test('a scheduled prompt belongs to the turn before it', async () => {
  const user = await ClaudeUser.start();
  await user.turn('one');
  await user.schedule('remind', user.write('due.txt'));
  expect(user.sandbox.read('due.txt')).toBe('due.txt');

  await user.rewind(['back']);
  expect([user.sandbox.read('due.txt'), user.terminal.draft]).toEqual([null, '[remind]']);
  expect((await user.look()).history).toEqual(turnOf('one'));
});
