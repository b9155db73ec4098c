// Disk and time.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installLauncher } from '../../src/operations/setup/launcher.ts';
import { onBothPaths } from '../support/both-paths.ts';
import { Sandbox } from '../support/sandbox.ts';

test.each([true, false])('a hook in the home directory records nothing (dotfiles repository: %s)', async (dotfiles) => {
  const sandbox = new Sandbox();
  if (dotfiles) sandbox.git('init', '-q', sandbox.home);
  installLauncher(sandbox.host);
  const payload = { hook_event_name: 'UserPromptSubmit', session_id: 's', cwd: sandbox.home, prompt: 'Hi' };
  expect(await sandbox.installedHook(payload, { cwd: sandbox.home })).toEqual({ status: 0, stdout: '', stderr: '' });
  expect(sandbox.json('projects')).toEqual([]);
  expect(sandbox.ok('status', '-C', sandbox.home)).toContain('your home directory');
  expect(sandbox.refusal('save', '-C', sandbox.home)).toContain('never recorded');
  await sandbox.session('launcher');
  expect(sandbox.json('projects')).toMatchObject([{ project: sandbox.project }]);
});

onBothPaths('a sparse 5 GB file and a large node_modules leave the store small', async ({ sandbox, begin }) => {
  sandbox.writeAll({ 'index.js': 'code', 'disk.img': '' });
  fs.truncateSync(sandbox.path('disk.img'), 5 * 2 ** 30);
  for (let index = 0; index < 30_000; index++) sandbox.write(`node_modules/p${index >> 8}/${index}.js`, `${index}`);
  await (await begin()).prompt('Go');
  expect(sandbox.captured()).toEqual({ 'index.js': 'code' });
  expect(sandbox.json('log')[0].skipped).toEqual([{ path: 'disk.img', reason: 'too big to capture' }]);
  expect(sandbox.json('status').bytes).toBeLessThan(20_000);
});

test.each([
  ['projectFiles', 50, 'more than 50 files'],
  ['projectMegabytes', 0.05, 'more than 51 KB'],
])('a project past limits.%s is refused unread, with its largest folders named', (key, limit, message) => {
  const sandbox = new Sandbox();
  sandbox.configure({ limits: { [key]: limit } });
  for (let index = 0; index < 100; index++) sandbox.write(`data/${index}`, `${index}`.repeat(1000));
  expect(sandbox.refusal('save')).toMatch(new RegExp(`${message}.*data/`));
  expect(sandbox.json('status').bytes).toBeLessThan(1000);
});

onBothPaths('an endless payload is refused within a small heap', async ({ sandbox, begin }) => {
  sandbox.configure({
    ...JSON.parse(sandbox.read(join(sandbox.home, '.config/rewind-tui/config.json')) ?? ''),
    limits: { payloadMegabytes: 1 },
  });
  const session = await begin();
  const script = join(sandbox.home, '.local/share/rewind-tui/hook.sh');
  // Node 26 reserves more than 400 MB of this just to start.
  const { status } = await sandbox.start('/bin/sh', ['-c', `ulimit -d 600000; yes | /bin/sh ${script} claude`]).done;
  expect(status).toBe(0);
  expect(sandbox.ok('status')).toContain('larger than 1 MB');
  await session.prompt('Still works');
  expect(sandbox.checkpoints('prompt')).toHaveLength(1);
});

test('a 200 MB transcript with two compactions is cut within a small heap', async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  for (const name of ['one', 'two', 'three']) {
    await session.turn(`Turn ${name}`, async () => {
      for (let reply = 0; reply < 700; reply++) session.say('x'.repeat(100_000));
    });
    if (name !== 'three') await session.compact();
  }
  expect(fs.statSync(session.transcript).size).toBeGreaterThan(200e6);
  const env = { NODE_OPTIONS: '--max-old-space-size=48' };
  const { stdout } = sandbox.exec('rewind-tui', ['back', '2', '--yes', '--json'], { env });
  const cut = fs.readFileSync(JSON.parse(stdout).conversation.transcript);
  expect(['Turn one', 'compact_boundary', 'Turn two'].map((text) => cut.includes(text))).toEqual([true, true, false]);
});
