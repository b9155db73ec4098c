// What would slow the recorder down, or blind it, over a month of use.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ScriptedSession } from '../../../src/apps/demo/scripted-session.ts';
import { HOUR } from '../../../src/base/durations.ts';
import { folderBytes } from '../../../src/base/files.ts';
import { runtimeFolder } from '../../../src/base/host.ts';
import { processInfo } from '../../../src/base/processes.ts';
import {
  endpointOf,
  HOOK_LIMIT,
  handleHook,
  ResidentEngine,
  readyRecorder,
  runningJobs,
} from '../../../src/operations/index.ts';
import { readProblems } from '../../../src/store/problems.ts';
import { ROOT, Sandbox, until } from '../../support/sandbox.ts';
import { ObservedNode } from './observed-node.ts';

const prompts = (sandbox: Sandbox) => sandbox.checkpoints('prompt').map(({ prompt }) => prompt);
const problems = (sandbox: Sandbox) => readProblems(sandbox.host, sandbox.project).map(({ message }) => message);
/** Until then a file's times cannot be trusted, and it is read again. */
const timesSettle = () => sleep(100);

/** A session whose events go to the recorder's engine in this process, so that its calls can be seen. */
async function inRecorder(sandbox: Sandbox) {
  const engine = new ResidentEngine(sandbox.open(), sandbox.env.TMPDIR as string);
  sandbox.onDispose(() => engine.watcher.close());
  const limit = { time: HOOK_LIMIT };
  const fire = (payload: object) => {
    const readPayload = () => Buffer.from(JSON.stringify(payload));
    return handleHook(
      sandbox.host,
      { agent: 'claude', caller: 0, deadline: Date.now() + limit.time, readPayload },
      engine,
    );
  };
  return { limit, session: await new ScriptedSession(sandbox.home, sandbox.project, fire).start() };
}

/** The paths below a folder that `work` gives to one of Node's functions. */
async function pathsUsed(name: 'openSync' | 'readdirSync', folder: string, work: () => Promise<unknown>) {
  const spy = vi.spyOn(fs, name);
  await work();
  const paths = spy.mock.calls.map(([path]) => String(path));
  spy.mockRestore();
  return paths.filter((path) => path.startsWith(folder));
}

test('after a change too large for a hook, it takes up what the background snapshot has read', async () => {
  const sandbox = new Sandbox();
  const { session, limit } = await inRecorder(sandbox);
  for (let file = 0; file < 6; file++) sandbox.write(`out/${file}`, Buffer.alloc(15e6, file));
  await timesSettle();
  limit.time = 50;
  await session.prompt('Too large');
  expect(problems(sandbox)).toEqual([expect.stringContaining('goes on in the background')]);
  await until(() => runningJobs(sandbox.host, sandbox.project).length === 0, 'the background snapshot');
  limit.time = HOOK_LIMIT;
  expect(await pathsUsed('openSync', sandbox.path('out/'), () => session.prompt('Next'))).toEqual([]);
  expect(prompts(sandbox).at(-1)).toBe('Next');
});

test('an edited ignored file is read again only when it has changed', async () => {
  const sandbox = new Sandbox();
  sandbox.write('.gitignore', 'dist\n');
  const { session } = await inRecorder(sandbox);
  await session.turn('Write', async () => {
    for (const name of ['a', 'b']) await session.write(`dist/${name}`, 'first');
    await timesSettle();
  });
  expect(await pathsUsed('openSync', sandbox.path('dist/'), () => session.turn('Talk'))).toEqual([]);
  sandbox.write('dist/b', 'later');
  await session.prompt('After a change by hand');
  const { snapshots, objects } = sandbox.store;
  const saved = snapshots.view(sandbox.checkpoints().at(-1) as never).file('dist/b');
  expect(saved && objects.read(saved.id).toString()).toBe('later');
});

test('a project over its limit is walked once, and again when its ignore rules change', async () => {
  const sandbox = new Sandbox();
  sandbox.configure({ limits: { projectFiles: 10 } });
  for (let file = 0; file < 20; file++) sandbox.write(`data/${file}`, '');
  const session = await sandbox.session();
  expect(await pathsUsed('readdirSync', sandbox.project, () => session.prompt('Refused'))).toEqual([]);
  expect(problems(sandbox)).toEqual(Array(2).fill(expect.stringContaining('more than 10 files')));
  sandbox.write('.rewindignore', 'data\n');
  await session.prompt('Recorded');
  expect(prompts(sandbox).at(-1)).toBe('Recorded');
});

test('with the clock set back, what has not changed is not read again', async () => {
  const sandbox = new Sandbox();
  sandbox.writeAll({ 'src/a': 'a', 'src/b': 'b' });
  await timesSettle();
  const session = await sandbox.session();
  await session.turn('Before');
  const { now } = Date;
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => now() - HOUR);
  onTestFinished(() => clock.mockRestore());
  for (const name of ['openSync', 'readdirSync'] as const)
    expect(await pathsUsed(name, sandbox.path('src'), () => session.turn(name))).toEqual([]);
  sandbox.write('src/a', 'A');
  await session.prompt('Changed');
  expect(sandbox.captured()).toEqual({ 'src/a': 'A', 'src/b': 'b' });
});

test("a stuck recorder's successor is left alone", async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session('launcher');
  const node = new ObservedNode(sandbox);
  const stuck = await node.recorder();
  process.kill(stuck, 'SIGSTOP');
  await session.prompt('First');
  const [successor, slowHooks] = [await node.recorder(), node.slowHooks];
  for (const text of ['a', 'b']) await session.write('file', text);
  expect(successor).not.toBe(stuck);
  expect([await node.recorder(), node.slowHooks]).toEqual([successor, slowHooks]);
});

test('a large file that changes at every step is packed while the agent works', async () => {
  const sandbox = new Sandbox();
  sandbox.configure({ retention: { megabytes: 8 } });
  const data = randomBytes(2e6);
  const session = await sandbox.session('launcher');
  await new ObservedNode(sandbox).recorder();
  await session.prompt('Insert rows');
  for (let step = 0; step < 10; step++)
    await session.shell('insert', () => sandbox.write('data', data.fill(step, 0, 9)));
  // Each clean-up takes in all that came before it, and the last few steps may not set off another.
  await until(() => folderBytes(join(sandbox.store.folder, 'objects')) < 14e6, 'the 20 MB to shrink', 50_000);
  expect(sandbox.checkpoints('post-tool')).toHaveLength(10);
});

test('`stop` finds a recorder whose runtime folder was wiped', () => {
  const sandbox = new Sandbox();
  const { pid } = sandbox.json('start');
  // Otherwise it would see the wipe, and leave by itself.
  process.kill(pid, 'SIGSTOP');
  fs.rmSync(runtimeFolder(sandbox.host), { recursive: true });
  expect([sandbox.json('stop'), processInfo(pid)]).toEqual([{ stopped: pid }, null]);
});

test('`stop` returns only when the history job has ended', async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session('launcher');
  const { done } = await sandbox.store.withUpkeepLock(async () => {
    await session.turn('Write', () => session.write('a', 'a'));
    await until(() => runningJobs(sandbox.host, sandbox.project).some(({ kind }) => kind === 'history'));
    const stop = sandbox.start('rewind-tui', ['stop']);
    await sleep(1500);
    expect(stop.child.exitCode).toBeNull();
    return stop;
  });
  expect((await done).status).toBe(0);
  expect(sandbox.workers()).toEqual([]);
});

test.each([
  ['all', ''],
  ['part', '/recorders/*/*.request'],
])(
  'an event is recorded when %s of the runtime folder is wiped before its payload has been copied',
  async (_, part) => {
    const sandbox = new Sandbox();
    const session = await sandbox.session('launcher');
    await until(() => readyRecorder(endpointOf(sandbox.host, sandbox.project)));
    const real = (name: string) => sandbox.exec('/bin/sh', ['-c', `command -v ${name}`]).stdout.trim();
    sandbox.write(join(sandbox.bin, 'head'), `#!/bin/sh\nsleep 2\nexec ${real('head')} "$@"\n`, 0o755);
    sandbox.write(
      join(sandbox.bin, 'mkfifo'),
      `#!/bin/sh\nrm -rf ${runtimeFolder(sandbox.host)}${part}\nexit 1\n`,
      0o755,
    );
    await session.hook('UserPromptSubmit', { prompt: 'Slow to arrive' });
    expect(sandbox.checkpoints('prompt')).toMatchObject([{ prompt: 'Slow to arrive' }]);
  },
);

test.each([
  ['has started too late', 0],
  ['has started too late, and is held up again as it turns to its input,', 500],
])('a hook whose Node %s still reads whose event it has missed', async (_, heldUp) => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  const late = join(sandbox.folder, 'late.cjs');
  sandbox.write(
    late,
    `const { uptime, stdin } = process;
     process.uptime = () => uptime() + ${HOOK_LIMIT / 1000};
     stdin.once('resume', () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ${heldUp}));`,
  );
  const payload = { hook_event_name: 'UserPromptSubmit', session_id: session.id, cwd: sandbox.project, prompt: 'Late' };
  const input = JSON.stringify({ ...payload, transcript_path: session.transcript });
  sandbox.exec(process.execPath, ['--require', late, join(ROOT, 'dist/hook.js'), 'claude'], { input });
  expect(readProblems(sandbox.host, sandbox.project).map(({ gap }) => gap?.session)).toEqual([session.id]);
});

test('a hook whose input stays open gives up, and leaves a gap', async () => {
  const sandbox = new Sandbox();
  await sandbox.session();
  const hook = spawn(process.execPath, [join(ROOT, 'dist/hook.js'), 'claude'], {
    cwd: sandbox.project,
    env: sandbox.env,
  });
  sandbox.onDispose(() => hook.kill('SIGKILL'));
  expect(await once(hook, 'exit')).toEqual([0, null]);
  expect(problems(sandbox)).toEqual(['The hook payload never ended.']);
});
