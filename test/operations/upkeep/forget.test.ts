import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { listFolder } from '../../../src/base/files.ts';
import { forgetPaths } from '../../../src/operations/upkeep/forget.ts';
import { Rescue } from '../../../src/operations/upkeep/rescue.ts';
import { onBothPaths } from '../../support/both-paths.ts';
import type { Sandbox } from '../../support/sandbox.ts';
import { agentRuns, projectWith, sh } from '../../support/shell.ts';

/** Every object, and every other file of the store as it is. */
function wholeStore(sandbox: Sandbox): string {
  // A job in the background would rename files as they are read.
  sandbox.ok('stop');
  const { folder } = sandbox.store;
  const objects = sandbox.git(`--git-dir=${folder}`, 'cat-file', '--batch-all-objects', '--batch');
  return (
    objects +
    sh(sandbox, 'find . -type f ! -path "./objects/*" ! -path "./local/jobs/*" ! -path "*lock*" -exec cat {} +', folder)
  );
}

const ids = (sandbox: Sandbox) => sandbox.checkpoints().map(({ id }) => id);

onBothPaths('files of every kind go, and all else stays', async ({ sandbox, begin }) => {
  sandbox.writeAll({
    '.gitignore': '.env\nnotes/\n*.bin\n',
    '.env': 'gone-private',
    'notes/a/b': 'gone-in-a-folder',
    'notes/c': 'stays-private',
    'big.bin': Buffer.concat([randomBytes(300_000), Buffer.from('gone-in-pieces')]),
    'dumps/users.csv': 'gone-from-the-tree',
    'a.txt': 'one',
  });
  const session = await begin();
  await session.turn('Work', async () => {
    await session.call('Edit', { file_path: sandbox.path('.env') }, () => sandbox.write('.env', 'gone-edited'));
    await session.shell('./export', () => sandbox.writeAll({ 'dumps/users.csv': 'gone-again', 'a.txt': 'two' }));
  });
  const paths = ['.env', 'notes/a', 'big.bin', 'dumps'];
  sandbox.write('.rewindignore', paths.join('\n'));
  sandbox.ok('git', 'log');
  const before = ids(sandbox);
  expect(sandbox.ok('forget', ...paths, '--yes')).toMatch(/^Took .* out of \d+ checkpoints.*transcripts/s);
  expect(ids(sandbox)).toEqual(before);
  await session.turn('Go on', () => session.write('b.txt', 'b'));
  expect([wholeStore(sandbox).match(/gone-[\w-]+/g), wholeStore(sandbox).includes('stays-private')]).toEqual([
    null,
    true,
  ]);

  sandbox.run('restore', before[0], '--code', '--everything', '--yes');
  expect(['a.txt', '.env', 'dumps/users.csv'].map((path) => sandbox.read(path))).toEqual([
    'one',
    'gone-edited',
    'gone-again',
  ]);
  expect(sandbox.ok('git', 'log', '--patch')).toContain('+two');
  sandbox.fsck();
});

test('it asks first, refuses what it does not hold, and says that a file would be captured again', async () => {
  const sandbox = projectWith({ '.env': 'a-secret' });
  await agentRuns(sandbox, await sandbox.session(), 'echo b > a.txt');
  expect(sandbox.refusal('forget', '.env')).toContain('--yes');
  expect(sandbox.refusal('forget', '.env', '.evn', '--yes')).toContain('No checkpoint holds .evn');
  expect(sandbox.refusal('forget', '.', '--yes')).toContain('whole project');
  expect(sandbox.ok('forget', '.env', '--dry-run')).toMatch(/^Would take \.env out.*captured again/s);
  expect(wholeStore(sandbox)).toContain('a-secret');
});

test("a sync's cache loses it too", () => {
  const sandbox = projectWith({ 'list.txt': 'a-list-of-names\n' });
  const remote = join(sandbox.home, 'remote.git');
  sandbox.git('init', '-q', '--bare', remote);
  sandbox.save();
  sandbox.ok('sync', remote);
  sandbox.remove('list.txt');
  expect(sandbox.ok('forget', 'list.txt', '--yes')).toContain('what `sync` has sent');
  expect(listFolder(sandbox.store.cachePath('sync'))).toEqual([]);
  expect(wholeStore(sandbox)).not.toContain('a-list-of-names');
});

test('it does not say that content is gone which it could not delete, and clean-up then deletes it', async () => {
  const sandbox = projectWith({ '.env': 'a-secret' });
  sandbox.save();
  sandbox.remove('.env');
  const busy = vi.spyOn(Rescue.prototype, 'catchUp').mockReturnValue(false);
  await expect(forgetPaths(sandbox.open(), ['.env']).finally(() => busy.mockRestore())).rejects.toThrow('too busy');
  expect(wholeStore(sandbox)).toContain('a-secret');
  sandbox.ok('gc');
  expect(wholeStore(sandbox)).not.toContain('a-secret');
});
