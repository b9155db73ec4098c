// Whose change it is, with the real Claude Code.
import { expect, test } from 'vitest';
import { ClaudeUser } from './claude-user.ts';

const MINE = { 'mine.txt': 'by hand\n' };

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
