import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY } from '../../src/base/durations.ts';
import { saveCheckpoint } from '../../src/operations/capture/save.ts';
import { Sandbox, until } from '../support/sandbox.ts';

async function saveAged(sandbox: Sandbox, days: number, content: string | Buffer, pin?: string): Promise<string> {
  sandbox.skew = -days * DAY;
  sandbox.write('file', content);
  return (await saveCheckpoint(sandbox.open(), { message: `${days} days`, pin })).id;
}

const descriptions = (sandbox: Sandbox) => sandbox.checkpoints().map(({ description }) => description);

test('old checkpoints go with their content; pins, the recent and the last ones stay', async () => {
  const sandbox = new Sandbox();
  sandbox.configure({ retention: { checkpoints: 3 } });
  for (const days of [90, 80, 70, 60, 20, 1])
    await saveAged(sandbox, days, `content ${days}`, days === 80 ? 'keep' : undefined);
  const [oldest] = sandbox.checkpoints();
  expect(sandbox.json('gc', '--dry-run')).toMatchObject({ removed: 2, kept: 4 });
  expect(sandbox.checkpoints()).toHaveLength(6);
  sandbox.ok('gc');
  expect(descriptions(sandbox)).toEqual(['80 days', '60 days', '20 days', '1 days']);
  expect(sandbox.store.objects.tryRead(oldest?.tree as string)).toBeNull();
  sandbox.ok('restore', 'keep', '--yes');
  expect(sandbox.read('file')).toBe('content 80');
  sandbox.fsck();
});

test('past the size limit the oldest go first, but never the last week', async () => {
  const sandbox = new Sandbox();
  for (const days of [25, 20, 15, 3, 2]) await saveAged(sandbox, days, randomBytes(100_000));
  sandbox.configure({ retention: { megabytes: 0.25 } });
  expect(sandbox.json('gc')).toMatchObject({ removed: 2, overLimit: false });
  expect(descriptions(sandbox)).toEqual(['15 days', '3 days', '2 days']);
  sandbox.configure({ retention: { megabytes: 0 } });
  expect(sandbox.json('gc')).toMatchObject({ kept: 2, overLimit: true });
});

test('a safety checkpoint under 30 days old can still be undone to', async () => {
  const sandbox = new Sandbox();
  const target = await saveAged(sandbox, 50, 'old');
  sandbox.write('file', 'only in the safety checkpoint');
  sandbox.ok('restore', target, '--yes');
  sandbox.configure({ retention: { checkpoints: 0, days: 0, alwaysDays: 0, megabytes: 0 } });
  sandbox.ok('gc');
  sandbox.ok('undo', '--yes');
  expect(sandbox.read('file')).toBe('only in the safety checkpoint');
});

test('beside running hooks, it loses nothing, also of content that was garbage a moment ago', async () => {
  const sandbox = new Sandbox();
  sandbox.ok('start');
  const session = await sandbox.session('launcher');
  await session.prompt('Go');
  let isDone = false;
  const cleaning = (async () => {
    for (let round = 0; round < 6; round++) expect((await sandbox.start('rewind-tui', ['gc']).done).stderr).toBe('');
  })().finally(() => (isDone = true));
  for (let edit = 0; !isDone; edit++) {
    sandbox.store.objects.write('blob', Buffer.from(`content ${edit + 3}`));
    await session.write('file', `content ${edit}`);
  }
  await cleaning;
  const written = sandbox.checkpoints('post-tool').map((checkpoint) => sandbox.captured(checkpoint).file);
  expect(written).toEqual(written.map((_, edit) => `content ${edit}`));
  sandbox.fsck();
});

test('it sweeps what killed processes left', () => {
  const sandbox = new Sandbox();
  sandbox.save();
  const leftover = join(sandbox.store.folder, 'objects/pack/.rewind-tui-999999999-abc.tmp');
  sandbox.write(leftover, 'half a pack');
  fs.utimesSync(leftover, 0, 0);
  expect(sandbox.json('gc').leftovers).toBe(1);
  expect(fs.existsSync(leftover)).toBe(false);
});

test('an idle recorder runs it', async () => {
  const sandbox = new Sandbox();
  sandbox.configure({ retention: { checkpoints: 1 }, recorder: { idleSeconds: 1 } });
  for (const days of [90, 1]) await saveAged(sandbox, days, `${days}`);
  fs.utimesSync(join(sandbox.store.folder, 'store.json'), 0, 0);
  sandbox.ok('start');
  await until(() => sandbox.checkpoints().length === 1);
  expect(descriptions(sandbox)).toEqual(['1 days']);
});

test('projects lists, follows and forgets a store', () => {
  const sandbox = new Sandbox();
  sandbox.write('a', 'one');
  const id = sandbox.save();
  const moved = join(sandbox.home, 'moved');
  fs.renameSync(sandbox.project, moved);
  const run = (...args: string[]) => sandbox.exec('rewind-tui', args, { cwd: moved });
  expect(run('projects').stdout).toMatch(/1 checkpoint.*~\/project +\(the folder is gone\)/);
  expect(run('log').stderr).toContain(`rewind-tui projects move ${sandbox.project} .`);
  expect(run('projects', 'move', sandbox.project, '.').status).toBe(0);
  sandbox.write(join(moved, 'a'), 'two');
  expect(run('restore', id, '--yes').status).toBe(0);
  expect(sandbox.read(join(moved, 'a'))).toBe('one');
  expect(run('projects', 'forget', '.')).toMatchObject({ status: 1, stderr: expect.stringContaining('--yes') });
  expect(run('projects', 'forget', '.', '--yes').status).toBe(0);
  expect(run('projects', '--json').stdout).toBe('[]\n');
});
