import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY } from '../../../src/base/durations.ts';
import { saveCheckpoint } from '../../../src/operations/capture/save.ts';
import { Sandbox, until } from '../../support/sandbox.ts';

async function saveAged(sandbox: Sandbox, days: number, content: string | Buffer, pin?: string): Promise<string> {
  sandbox.skew = -days * DAY;
  sandbox.write('file', content);
  return (await saveCheckpoint(sandbox.open(), { message: `${days} days`, pin })).id;
}

const descriptions = (sandbox: Sandbox) => sandbox.checkpoints().map(({ description }) => description);

test('with retention.days set, old checkpoints go with their content; pins, the recent and the last ones stay', async () => {
  const sandbox = new Sandbox();
  sandbox.configure({ retention: { checkpoints: 3, days: 30 } });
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
  sandbox.configure({ retention: { megabytes: 0.35 } });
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
  sandbox.configure({ retention: { checkpoints: 1, days: 30 }, recorder: { idleSeconds: 1 } });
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
  // As to another disk. A folder that is only renamed needs no command.
  fs.cpSync(sandbox.project, moved, { recursive: true });
  fs.rmSync(sandbox.project, { recursive: true });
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

test('age alone takes steps, but no turn and not the last version of a deleted file', async () => {
  const sandbox = new Sandbox();
  sandbox.configure({ retention: { checkpoints: 1 } });
  sandbox.skew = -90 * DAY;
  const session = await sandbox.session();
  await session.turn('Draft', async () => {
    for (const version of ['one', 'two', 'last']) await session.write('draft', version);
    await session.shell('rm draft', () => sandbox.remove('draft'));
  });
  await saveAged(sandbox, 0, 'today');
  expect(sandbox.json('gc').removed).toBeGreaterThan(0);
  expect(['prompt', 'stop'].map((trigger) => sandbox.checkpoints(trigger).length)).toEqual([1, 1]);
  expect(
    sandbox
      .checkpoints()
      .map((one) => sandbox.captured(one).draft)
      .findLast(Boolean),
  ).toBe('last');
});

test('a worktree of the same repository is not foreseen as another project', async () => {
  const sandbox = new Sandbox();
  sandbox.write('a', 'a');
  sandbox.commit('Base');
  const linked = join(sandbox.folder, 'linked');
  sandbox.git('worktree', 'add', '--quiet', linked);
  sandbox.ok('-C', linked, 'save');
  await saveAged(sandbox, 0, randomBytes(200_000));
  sandbox.configure({ retention: { totalMegabytes: 0.1 } });
  expect(sandbox.json('gc', '-C', linked, '--dry-run').otherProjects).toEqual([]);
});

test('one limit covers all the stores of the machine', async () => {
  const sandbox = new Sandbox();
  for (const days of [25, 20, 15, 12]) await saveAged(sandbox, days, randomBytes(200_000));
  const other = join(sandbox.folder, 'other');
  fs.mkdirSync(other);
  sandbox.ok('-C', other, 'save');
  sandbox.ok('-C', other, 'gc');
  expect(sandbox.checkpoints()).toHaveLength(4);
  sandbox.configure({ retention: { totalMegabytes: 0.7 } });
  expect(sandbox.json('gc', '-C', other, '--dry-run').otherProjects).toEqual([sandbox.project]);
  expect(sandbox.run('-C', other, 'gc').stderr).toContain(`lost checkpoints too: ${sandbox.project}.`);
  expect(descriptions(sandbox)).toEqual(expect.arrayContaining(['12 days']));
  expect(descriptions(sandbox)).not.toContain('25 days');
});
