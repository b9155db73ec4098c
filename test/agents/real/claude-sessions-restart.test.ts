// What comes back with the real Claude Code, and what it is told.
import { expect, test } from 'vitest';
import { addTask, ClaudeUser } from './claude-user.ts';

test('it comes back with the tasks that it had at that prompt', async () => {
  const user = await ClaudeUser.start();
  await user.turn('one', addTask('Sand'), addTask('Paint'));
  await user.turn('two', ['TaskUpdate', { taskId: '1', status: 'completed' }], addTask('Varnish'));

  await user.rewind(['back']);
  expect((await user.look()).tasks).toEqual(['Sand', 'Paint']);
  await user.rewind(['undo']);
  expect((await user.look()).tasks).toEqual(['Paint', 'Varnish']);
});
