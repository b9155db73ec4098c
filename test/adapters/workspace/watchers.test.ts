import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { runtimeFolder } from '../../../src/base/host.ts';
import { ResidentEngine } from '../../../src/operations/index.ts';
import { Sandbox, until } from '../../support/sandbox.ts';

describe('start --watch', () => {
  const watched = (sandbox: Sandbox) => sandbox.checkpoints('watch').map(({ description }) => description);

  test("an editor's save by rename is one change, and ignored files are none", async () => {
    const sandbox = new Sandbox();
    sandbox.writeAll({ 'a.txt': 'one', '.gitignore': '*.log\n', 'run.log': '' });
    sandbox.ok('start', '--watch');
    fs.renameSync(sandbox.path('a.txt'), sandbox.path('a.txt~'));
    sandbox.write('.a.txt.swp', 'two');
    fs.renameSync(sandbox.path('.a.txt.swp'), sandbox.path('a.txt'));
    sandbox.remove('a.txt~');
    await until(() => watched(sandbox).length > 0);
    sandbox.write('run.log', 'noise');
    await sleep(700);
    sandbox.write('new/deep/b.txt', 'b');
    await until(() => watched(sandbox).length > 1);
    expect(watched(sandbox)).toEqual(['Changed a.txt', 'Changed new/deep/b.txt']);
    sandbox.ok('restore', 'HEAD~2', '--yes');
    expect(sandbox.read('a.txt')).toBe('one');
  });

  test('it goes on when the project is deleted and made again, and when a logout clears its folder', async () => {
    const sandbox = new Sandbox();
    sandbox.write('a', 'one');
    sandbox.ok('start', '--watch');
    fs.rmSync(sandbox.project, { recursive: true });
    await until(() => watched(sandbox).length > 0);
    sandbox.write('b', 'two');
    await until(() => sandbox.captured().b === 'two');
    fs.rmSync(runtimeFolder(sandbox.host), { recursive: true });
    sandbox.write('c', 'three');
    await until(() => sandbox.captured().c === 'three');
    expect(sandbox.json('status').recorder.watching).toBe(true);
  });

  test('the periodic scan finds what no event told of', async () => {
    const sandbox = new Sandbox();
    sandbox.configure({ recorder: { rescanSeconds: 0.5 } });
    sandbox.write('a', 'one');
    sandbox.ok('start', '--watch');
    fs.linkSync(sandbox.path('a'), join(sandbox.home, 'twin'));
    sandbox.write(join(sandbox.home, 'twin'), 'two');
    await until(() => sandbox.captured().a === 'two');
    expect(sandbox.json('status').recorder.watching).toBe(true);
  });

  test('a change that has not settled yet is taken at `stop`', () => {
    const sandbox = new Sandbox();
    sandbox.configure({ recorder: { debounceMilliseconds: 60_000 } });
    sandbox.ok('start', '--watch');
    sandbox.write('a', 'late');
    sandbox.ok('stop');
    expect(sandbox.captured()).toEqual({ a: 'late' });
  });

  test('what goes on in an ignored folder or in .git does not keep a change from settling', async () => {
    const sandbox = new Sandbox();
    sandbox.configure({ recorder: { debounceMilliseconds: 1500 } });
    sandbox.writeAll({ '.gitignore': 'build/\n', 'build/deep/out': '', '.git/noise': '' });
    sandbox.ok('start', '--watch');
    const noise = setInterval(() => sandbox.writeAll({ 'build/deep/out': 'x', '.git/noise': 'x' }), 50);
    sandbox.onDispose(() => clearInterval(noise));
    sandbox.write('a', 'one');
    await until(() => sandbox.captured().a === 'one');
  });
});

test.runIf(process.platform === 'darwin')('on macOS, hooks need no watch, and watch mode needs one', () => {
  const sandbox = new Sandbox();
  sandbox.writeAll({ 'a/b/c': 'c', 'd/e': 'e' });
  const watch = vi.spyOn(fs, 'watch');
  const engine = new ResidentEngine(sandbox.open(), sandbox.env.TMPDIR as string);
  sandbox.onDispose(() => [engine.watcher.close(), watch.mockRestore()]);
  engine.rescan(Infinity);
  expect(watch).not.toHaveBeenCalled();

  const events: string[] = [];
  engine.watcher.onEvent = (path) => events.push(path);
  engine.rescan(Infinity);
  engine.rescan(Infinity);
  // On Linux, Node makes up a recursive watch from others, which it marks as persistent.
  const ours = watch.mock.calls.filter(([, options]) => !Object.hasOwn(Object(options), 'persistent'));
  expect(ours).toEqual([[sandbox.project, { recursive: true }, expect.any(Function)]]);

  // When the system gives up on the watch, there is a look at everything, and that brings a new watch.
  watch.mock.results[0]?.value.emit('error', new Error('EMFILE'));
  expect([events, engine.watcher.hasRoot]).toEqual([[''], false]);
  engine.rescan(Infinity);
  expect(engine.watcher.hasRoot).toBe(true);
});
