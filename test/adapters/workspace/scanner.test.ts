// Snapshots that go stale.
import fs from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installLauncher } from '../../../src/operations/setup/launcher.ts';
import { onBothPaths } from '../../support/both-paths.ts';
import { describeIf } from '../../support/needs.ts';
import { Sandbox, until } from '../../support/sandbox.ts';

onBothPaths('a FIFO, a socket and a link loop neither hang nor cost the other files', async ({ sandbox, begin }) => {
  const session = await begin();
  sandbox.write('plain', 'x');
  sandbox.exec('mkfifo', ['pipe', '.gitignore', '.rewind.json']);
  const server = createServer().listen(sandbox.path('socket'));
  sandbox.onDispose(() => server.close());
  fs.symlinkSync('loop', sandbox.path('loop'));
  await session.prompt('Go');
  const [{ skipped }] = sandbox.json('log');
  expect(skipped.map(({ path }: { path: string }) => path)).toEqual(['.gitignore', '.rewind.json', 'pipe', 'socket']);
  expect(sandbox.captured()).toEqual({ loop: 'loop', plain: 'x' });
});

onBothPaths('as a user who is not root, what cannot be read is listed and left alone', async ({ sandbox, begin }) => {
  sandbox.writeAll({ open: 'one', locked: 'secret', 'closed/inner': 'secret', 'readonly/file': 'one' });
  sandbox.dropPrivileges();
  for (const path of ['locked', 'closed']) fs.chmodSync(sandbox.path(path), 0);
  fs.chmodSync(sandbox.path('readonly'), 0o555);
  const session = await begin();
  await session.turn('Go', () =>
    session.shell('edit', () => sandbox.writeAll({ open: 'two', 'readonly/file': 'two' })),
  );
  expect(sandbox.json('back', '--code', '--yes')).toMatchObject({
    written: ['open', 'readonly/file'],
    kept: ['closed', 'locked'].map((path) => ({ path, reason: 'unreadable' })),
  });
  expect(fs.statSync(sandbox.path('readonly')).mode & 0o777).toBe(0o555);
  for (const path of ['locked', 'closed']) fs.chmodSync(sandbox.path(path), 0o755);
  await session.prompt('Again');
  expect(sandbox.captured()).toMatchObject({ locked: 'secret', 'closed/inner': 'secret' });
});

onBothPaths('a rewrite of the same size, with its mtime set back, is seen', async ({ sandbox, begin }) => {
  const session = await begin();
  for (let round = 0; round < 8; round++) {
    sandbox.write('a', `version ${round}`);
    fs.utimesSync(sandbox.path('a'), 1e9, 1e9);
    await session.prompt(`Round ${round}`);
    expect(sandbox.captured()).toEqual({ a: `version ${round}` });
  }
});

onBothPaths('a file written during snapshots is held as it really was', async ({ sandbox, begin }) => {
  const session = await begin();
  const script = `const fs = require('fs'); const fd = fs.openSync('busy', 'w');
    for (let n = 0; !fs.existsSync('../enough'); n++) {
      fs.writeSync(fd, String(n % 10).repeat(2e6), 0);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3);
    }`;
  const writer = sandbox.start('node', ['-e', script]);
  await until(() => sandbox.read('busy')?.length === 2e6);
  for (let round = 0; round < 10; round++) {
    await session.prompt(`Round ${round}`);
    // A file that never holds still is reported as skipped.
    const { busy } = sandbox.captured();
    if (busy === undefined) expect(sandbox.json('log')[0].skipped).toMatchObject([{ path: 'busy' }]);
    else {
      // Half-way through a write, the file really does start with the new digit and end with the one before.
      const [first = 0, second = (first + 9) % 10, ...more] = busy
        .replace(/(.)\1{0,9999}/g, '$1')
        .replace(/(.)\1+/g, '$1')
        .split('')
        .map(Number);
      expect([busy.length, (second + 1) % 10, more]).toEqual([2e6, first, []]);
    }
  }
  sandbox.write(join(sandbox.home, 'enough'), '');
  await writer.done;
  await session.prompt('Last');
  expect(sandbox.captured().busy === sandbox.read('busy')).toBe(true);
});

onBothPaths("after a dead process's lock, 20 hooks at once are all recorded", async ({ sandbox, begin }) => {
  const sessions = [await begin(), await begin()];
  const { store } = sandbox.open();
  await until(() => !store.isLockedByOther());
  sandbox.write(join(store.folder, `lock/${process.pid}-longago`), '');
  const calls = Array.from({ length: 20 }, (_, index) => `call-${index}`);
  await Promise.all(
    calls.map((id, index) =>
      sessions[index % 2]?.hook('PreToolUse', { tool_name: 'Bash', tool_input: { command: id }, tool_use_id: id }),
    ),
  );
  const all = sandbox.checkpoints();
  expect(all.flatMap(({ anchor }) => anchor?.callId ?? []).sort()).toEqual(calls.sort());
  expect(all.slice(1).map(({ parent }) => parent)).toEqual(all.slice(0, -1).map(({ id }) => id));
  expect(sandbox.json('status').problems).toEqual([]);
});

onBothPaths('a hook in a subfolder, or through a link, reaches the same store', async ({ sandbox, begin }) => {
  sandbox.write('pkg/a/index.ts', '');
  fs.symlinkSync(sandbox.project, join(sandbox.home, 'alias'));
  await begin();
  for (const cwd of [sandbox.path('pkg/a'), join(sandbox.home, 'alias'), join(sandbox.home, 'alias/pkg')]) {
    const payload = { hook_event_name: 'UserPromptSubmit', session_id: 's', cwd, prompt: cwd };
    await sandbox.installedHook(payload, { cwd, env: { PWD: cwd } });
  }
  expect(sandbox.checkpoints('prompt')).toHaveLength(3);
  expect(sandbox.json('projects')).toHaveLength(1);
});

onBothPaths('the files captured are those that git lists', async ({ sandbox, begin }) => {
  const session = await begin();
  const files = `a.log keep.log tracked.log top sub/top sub/a.tmp sub/deep/b.tmp sub/deep/keep.tmp sub/only sub/deep/only
    build/out build/keep local global.bak #hash !bang [id]/x [id]/y docs/a/b/c.pdf node_modules/tracked.js UPPER.LOG`;
  sandbox.writeAll({
    ...Object.fromEntries(files.split(/\s+/).map((path) => [path, path])),
    '.gitignore':
      '\ufeff*.log\r\n!keep.log\r\n/top\r\nbuild/\r\n!build/keep\r\n\\#hash\r\n\\!bang\r\ndocs/**/*.pdf  \r\n',
    'sub/.gitignore': '*.tmp\n/only\n',
    'sub/deep/.gitignore': '!keep.tmp',
    '[id]/.gitignore': 'x\n',
    '.git/info/exclude': 'local\n',
    [join(sandbox.home, '.config/git/ignore')]: '*.bak\n',
  });
  const expectSameAsGit = async () => {
    await session.prompt('Look');
    const listed = sandbox.git('ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
    expect(Object.keys(sandbox.captured()).sort()).toEqual(listed.filter(Boolean).sort());
  };
  sandbox.git('add', '--force', 'tracked.log', 'node_modules/tracked.js');
  await expectSameAsGit();
  sandbox.git('add', '--force', 'build/out');
  await expectSameAsGit();
  sandbox.writeAll({ '.git/info/exclude': '', [join(sandbox.home, '.config/git/ignore')]: 'UPPER*\n' });
  await expectSameAsGit();
});

test('.rewindignore adds rules and lifts them', () => {
  const sandbox = new Sandbox();
  sandbox.writeAll({ '.gitignore': 'dist/\n', '.rewindignore': '!dist/\ndata\n', 'dist/a': '', data: '' });
  sandbox.save();
  expect(Object.keys(sandbox.captured()).sort()).toEqual(['.gitignore', '.rewindignore', 'dist/a']);
});

onBothPaths('a burst of events, and folders renamed or made again, leave nothing stale', async ({ sandbox, begin }) => {
  sandbox.writeAll({ 'a/deep/x': '1', 'b/y': '1', 'quiet/z': '1', noise: '' });
  const session = await begin();
  const expectCurrent = async () => {
    await session.prompt('Look');
    expect(sandbox.captured()).toEqual(sandbox.files());
  };
  const recorder = sandbox.json('status').recorder?.pid;
  // While the recorder is stopped, the system's queue overflows, and the event for `quiet/z` is lost.
  if (recorder) process.kill(recorder, 'SIGSTOP');
  for (let event = 0; event < 100_000; event++) fs.utimesSync(sandbox.path(event % 2 ? 'noise' : 'b/y'), event, event);
  sandbox.write('quiet/z', '2');
  if (recorder) process.kill(recorder, 'SIGCONT');
  await expectCurrent();

  fs.renameSync(sandbox.path('a'), sandbox.path('moved'));
  sandbox.remove('b');
  sandbox.writeAll({ 'a/deep/x': '2', 'b/y': '2' });
  await expectCurrent();
  sandbox.writeAll({ 'a/deep/x': '3', 'b/y': '3', 'moved/deep/x': '3' });
  await expectCurrent();
});

const probe = new Sandbox();
const LIMITED = [
  '--user',
  '--map-root-user',
  'sh',
  '-c',
  'echo 3 >/proc/sys/user/max_inotify_watches && exec "$@"',
  'sh',
];
const canLimit =
  process.platform === 'linux' && probe.exec('/bin/sh', ['-c', 'unshare "$@"', 'sh', ...LIMITED, 'true']).status === 0;

describeIf(canLimit, 'user namespaces', 'when watches run out', () => {
  test('the recorder scans instead', async () => {
    const sandbox = new Sandbox();
    const paths = Array.from({ length: 10 }, (_, index) => `folder${index}/file`);
    sandbox.writeAll(Object.fromEntries(paths.map((path) => [path, 'old'])));
    installLauncher(sandbox.host);
    expect(sandbox.exec('unshare', [...LIMITED, 'rewind-tui', 'start']).status).toBe(0);
    const session = await sandbox.session('launcher');
    for (const path of paths) {
      sandbox.write(path, 'new');
      await session.prompt('Look');
      expect(sandbox.captured()).toEqual(sandbox.files());
    }
    expect(sandbox.checkpoints('prompt').every(({ delivery }) => delivery)).toBe(true);
  });

  test.each([
    ['too few for its folders', 60, 0, 0],
    ['just enough, and then none for others', 38, 0, 0],
    ['plenty, but a dev server has most of them', 15, 20, 0],
    ['plenty', 15, 0, 16],
  ])('with %s, it leaves watches for other programs', async (_, folders, taken, expected) => {
    const sandbox = new Sandbox();
    for (let index = 0; index < folders; index++) sandbox.write(`folder${index}/file`, 'text');
    sandbox.save();
    const server = `const fs = require('fs');
      for (let n = 0; n < ${taken}; n++) fs.watch(fs.mkdtempSync(process.env.TMPDIR + '/'));
      require('child_process').execSync('rewind-tui start');
      fs.watch(process.env.HOME);
      process.exit();`;
    const limited = LIMITED.map((word) => word.replace('echo 3', 'echo 42'));
    expect(sandbox.exec('unshare', [...limited, 'node', '-e', server])).toMatchObject({ status: 0 });
    const folder = `/proc/${sandbox.json('status').recorder.pid}/fdinfo`;
    const held = fs.readdirSync(folder).flatMap((fd) => sandbox.read(`${folder}/${fd}`)?.match(/^inotify/gm) ?? []);
    // Its own runtime folders have three watches.
    expect(held).toHaveLength(expected + 3);
  });
});
