// What a conversation and a prompt are, with the real Claude Code.
import { expect, test } from 'vitest';
import { ClaudeUser, turnOf } from './claude-user.ts';

const START = ['keep.txt', 'old.txt'];
const madeFiles = (user: ClaudeUser) => Object.keys(user.sandbox.files()).filter((path) => !START.includes(path));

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

test('a custom command is a turn, and comes back as it was typed', async () => {
  const user = await ClaudeUser.start();
  await user.turn('one', user.write('1.txt'));
  await user.command('login', user.write('2.txt'));

  await user.rewind(['back']);
  expect([madeFiles(user), user.terminal.draft]).toEqual([['1.txt'], '/mend login']);
  expect((await user.look()).history).toEqual(turnOf('one', 'Write'));
  expect(JSON.stringify(user.model.last.messages)).not.toContain('<command-name>/mend');
});
