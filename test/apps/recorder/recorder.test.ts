import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { processInfo } from '../../../src/base/processes.ts';
import { endpointOf, runningRecorder, storesFolder } from '../../../src/operations/index.ts';
import { installLauncher } from '../../../src/operations/setup/launcher.ts';
import { effort, PATIENCE, seededRandom } from '../../support/effort.ts';
import { ROOT, Sandbox, until } from '../../support/sandbox.ts';

const recorderOf = (sandbox: Sandbox): number | undefined => sandbox.json('status').recorder?.pid;
const prompts = (sandbox: Sandbox) => sandbox.checkpoints('prompt').map(({ prompt }) => prompt);

async function withRecorder() {
  const sandbox = new Sandbox();
  const { pid } = sandbox.json('start');
  return { sandbox, pid: pid as number, session: await sandbox.session('launcher') };
}

test('the first hook starts a recorder, and later ones need no Node', async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session('launcher');
  expect(sandbox.checkpoints()).toHaveLength(1);
  await until(() => recorderOf(sandbox));
  sandbox.ok('start');
  const spy = join(sandbox.folder, 'spy');
  sandbox.write(spy, `#!/bin/sh\ntouch ${spy}.ran\n`, 0o755);
  await until(() =>
    fs.existsSync(join(sandbox.home, '.local/share/rewind-tui/routes', sandbox.project, '.recorder/ready')),
  );
  installLauncher({ ...sandbox.host, node: spy });
  await session.turn('Write', () => session.write('a', 'a'));
  expect(sandbox.captured()).toEqual({ a: 'a' });
  expect(fs.existsSync(`${spy}.ran`)).toBe(false);
});

test.each(['SIGKILL', 'SIGSTOP'])(
  'a recorder that got %s is replaced, and the event is recorded once',
  async (signal) => {
    const { sandbox, pid, session } = await withRecorder();
    process.kill(pid, signal);
    await session.prompt('Once');
    expect(prompts(sandbox)).toEqual(['Once']);
    expect(await until(() => recorderOf(sandbox))).not.toBe(pid);
    await until(() => processInfo(pid) === null);
  },
);

test.each([
  ['head', 'is late', 'sleep 0.3; command -p head "$@"'],
  ['mkfifo', 'is late', 'command -p mkfifo "$@"; sleep 0.3'],
  ['mkfifo', 'fails', 'exit 1'],
])("when the launcher's %s %s, the event is recorded once before the hook returns", async (program, _, script) => {
  const { sandbox, pid, session } = await withRecorder();
  sandbox.write(join(sandbox.bin, program), `#!/bin/sh\n: >${sandbox.folder}/ran\n${script}\n`, 0o755);
  await session.prompt('Once');
  expect(prompts(sandbox)).toEqual(['Once']);
  expect([fs.existsSync(join(sandbox.folder, 'ran')), recorderOf(sandbox)]).toEqual([true, pid]);
  const left = () => fs.readdirSync(endpointOf(sandbox.host, sandbox.project)).filter((name) => /^\d/.test(name));
  await until(() => left().length === 0, "the call's files to go");
});

test('killed at any moment of a call, it neither drops the event nor records it twice', {
  timeout: PATIENCE,
}, async () => {
  const { sandbox, session } = await withRecorder();
  const random = seededRandom();
  const sent = Array.from({ length: effort(8, 100) }, (_, index) => `Prompt ${index}`);
  for (const prompt of sent) {
    const { pid } = sandbox.json('start');
    await sleep(300);
    // With a change pending, a repeat could not be mistaken for the same event delivered twice.
    const hook = session.prompt(prompt);
    await sleep(random() * 25);
    process.kill(pid, 'SIGKILL');
    sandbox.write('changed', prompt);
    await hook;
  }
  expect(prompts(sandbox)).toEqual(sent);
});

test('a recorder of another version gives way', async () => {
  const { sandbox, pid, session } = await withRecorder();
  const packageRoot = join(sandbox.folder, 'upgraded');
  for (const name of ['dist', 'hooks']) fs.cpSync(join(ROOT, name), join(packageRoot, name), { recursive: true });
  installLauncher({ ...sandbox.host, packageRoot });
  await session.prompt('After the upgrade');
  expect(prompts(sandbox)).toEqual(['After the upgrade']);
  await until(() => ![undefined, pid].includes(recorderOf(sandbox)));
});

test('it exits when idle, and at `stop`', async () => {
  const sandbox = new Sandbox();
  const { pid } = sandbox.json('start');
  expect(sandbox.json('start').pid).toBe(pid);
  expect([sandbox.json('stop'), sandbox.json('stop')]).toEqual([{ stopped: pid }, { stopped: null }]);
  sandbox.configure({ recorder: { idleSeconds: 0.5 } });
  const second = sandbox.json('start').pid;
  await until(() => processInfo(second) === null);
  expect(sandbox.json('status')).toMatchObject({ recorder: null, problems: [] });
});

test.each([['stop'], ['projects', 'forget', '.', '--yes']])(
  'after hooks that each launched a recorder, `%s` leaves none that cannot be seen',
  async (...command) => {
    const sandbox = new Sandbox();
    installLauncher(sandbox.host);
    const payload = { hook_event_name: 'SessionStart', cwd: sandbox.project };
    await Promise.all(['a', 'b', 'c'].map((session_id) => sandbox.installedHook({ ...payload, session_id })));
    await until(() => runningRecorder(sandbox.host, sandbox.project));
    sandbox.ok(...command);
    // One that was slow to start may still come up. Then `stop` must find it.
    await until(() => sandbox.ok('stop') && sandbox.workers().length === 0, 'the recorders to end');
    expect(fs.readdirSync(storesFolder(sandbox.host))).toHaveLength(command[0] === 'stop' ? 1 : 0);
  },
);

test("a store that stays locked costs a recorded gap, and holds up no other project's hooks", async () => {
  const { sandbox, session } = await withRecorder();
  const other = join(sandbox.home, 'other');
  sandbox.git('init', '-q', other);
  await sandbox.store.withLock(async () => {
    const waiting = session.prompt('Blocked');
    await sandbox.installedHook({ hook_event_name: 'SessionStart', session_id: 'other', cwd: other }, { cwd: other });
    expect(sandbox.json('log', '-C', other)).toHaveLength(1);
    expect(sandbox.json('status').problems).toEqual([]);
    await waiting;
  });
  expect(prompts(sandbox)).toEqual([]);
  expect(sandbox.json('status').problems).toEqual([expect.stringContaining('The store is in use')]);
});

test('a snapshot that a hook has no time for goes on detached, and is no "before"', async () => {
  const sandbox = new Sandbox();
  sandbox.write('a', 'a');
  await sandbox.fire(
    { hook_event_name: 'UserPromptSubmit', session_id: 's', cwd: sandbox.project, prompt: 'Hi' },
    'claude',
    -1,
  );
  await until(() => sandbox.checkpoints().length > 0);
  expect(sandbox.checkpoints()).toMatchObject([{ trigger: 'watch', description: 'First snapshot' }]);
  expect(sandbox.ok('status')).toContain('goes on in the background');
});
