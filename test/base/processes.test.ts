import { expect, test } from 'vitest';
import { macos } from '../../src/base/platform/macos.ts';
import { isInteractiveShell, isRunning, processInfo, signalProcess } from '../../src/base/processes.ts';
import { Sandbox } from '../support/sandbox.ts';

test('`ps`, which is all that macOS has, tells the same of a process as /proc', async () => {
  const { child, done } = new Sandbox().start('sleep', ['60']);
  const pid = child.pid as number;
  expect(macos.processInfo(pid)).toEqual({
    ...processInfo(pid),
    parent: process.pid,
    started: expect.stringMatching(/^\w+$/),
  });
  child.kill();
  await done;
  expect(macos.processInfo(pid)).toBeNull();
});

test('a process whose start time differs is another one, and is not signalled', () => {
  const { child } = new Sandbox().start('sleep', ['60']);
  const own = processInfo(child.pid as number) as { pid: number; started: string };
  signalProcess({ ...own, started: 'earlier' }, 'SIGKILL');
  new Sandbox().exec('sleep', ['0.1']);
  expect(isRunning(own)).toBe(true);
});

test.each([
  ['-zsh', true],
  ['bash --rcfile x -i', true],
  ['bash -lc claude', false],
  ['sh run.sh', false],
  ['vim', false],
])('`%s` reads from its terminal: %s', (line, expected) => {
  expect(isInteractiveShell(line.split(' '))).toBe(expected);
});
