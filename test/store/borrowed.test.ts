// A first snapshot takes compressed objects from the packs that have them already.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packsAt } from '../../src/store/object-files.ts';
import { Sandbox, until } from '../support/sandbox.ts';

const shared = Array.from({ length: 200 }, (_, line) => `line ${line * 7919}\n`).join('');
const FILES = Object.fromEntries(
  Array.from({ length: 300 }, (_, at) => [`src/${at % 7}/${at}.txt`, `${shared}${at}\n`]),
);

/** Its files are so alike that git stores most as deltas, some of them against versions that are gone. */
function packedClone(): Sandbox {
  const sandbox = new Sandbox();
  sandbox.writeAll({ ...FILES, 'src/gone.txt': `${shared}${'an old secret\n'.repeat(20)}` });
  sandbox.commit();
  sandbox.remove('src/gone.txt');
  sandbox.commit();
  sandbox.git('repack', '-adfq');
  return sandbox;
}

const listingOf = (sandbox: Sandbox) =>
  packsAt(join(sandbox.store.folder, 'objects')).map((pack) => sandbox.git('verify-pack', '-v', `${pack}.idx`));

function damage(pack: string, at: number): void {
  const bytes = fs.readFileSync(`${pack}.pack`);
  for (let index = at; index < bytes.length - 20; index += 97) bytes[index] ^= 0xff;
  fs.rmSync(`${pack}.pack`);
  fs.writeFileSync(`${pack}.pack`, bytes);
}

test("the repository's deltas are reused, nothing else of it is taken, and the files outlive it", () => {
  const sandbox = packedClone();
  const gone = sandbox.git('rev-parse', 'HEAD~:src/gone.txt').trim();
  sandbox.save();
  const listing = listingOf(sandbox).join();
  expect(listing).toContain('chain length');
  expect(listing).not.toContain(gone);
  sandbox.fsck();
  sandbox.remove('.git');
  expect(sandbox.captured()).toEqual(FILES);
});

test('a file that git has converted is stored as it is on disk', () => {
  const sandbox = packedClone();
  sandbox.git('config', 'core.autocrlf', 'true');
  sandbox.remove('src/1');
  sandbox.git('checkout', '--', '.');
  sandbox.save();
  expect(sandbox.read('src/1/1.txt')).toContain('\r\n');
  expect(sandbox.captured()).toEqual(sandbox.files());
});

test("damage to the repository's pack does not reach the store", () => {
  const sandbox = packedClone();
  damage(packsAt(sandbox.path('.git/objects'))[0], 1000);
  sandbox.save();
  expect(sandbox.captured()).toEqual(FILES);
  sandbox.fsck();
});

test('a new worktree stores no file again, unless the pack that has it is damaged', () => {
  const sandbox = packedClone();
  sandbox.save();
  const [pack] = packsAt(join(sandbox.store.folder, 'objects'));
  const blobs = () =>
    listingOf(sandbox)
      .join()
      .match(/ blob /g)?.length ?? 0;
  const before = blobs();
  for (const name of ['one', 'two']) sandbox.git('worktree', 'add', '-q', `../${name}`);
  sandbox.save('-C', '../one');
  expect(blobs() - before).toBeLessThan(10);

  damage(pack, 12);
  const id = sandbox.save('-C', '../two');
  fs.rmSync(join(sandbox.home, 'two/src'), { recursive: true });
  sandbox.ok('restore', '-C', '../two', id, '--yes');
  expect(sandbox.files(join(sandbox.home, 'two'))).toEqual(FILES);
});

test('init leaves the copy of unpushed commits to a job', async () => {
  const sandbox = packedClone();
  const copies = () => packsAt(join(sandbox.store.folder, 'git/objects'));
  const gate = join(sandbox.folder, 'go');
  const git = fs.realpathSync(join(sandbox.bin, 'git'));
  fs.rmSync(join(sandbox.bin, 'git'));
  const script = `[ "$1" = pack-objects ] && until [ -e ${gate} ]; do sleep 0.05; done\nexec ${git} "$@"`;
  sandbox.write(join(sandbox.bin, 'git'), `#!/bin/sh\n${script}\n`, 0o755);
  sandbox.ok('init', '--agent', 'claude');
  expect(copies()).toEqual([]);
  sandbox.write(gate, '');
  await until(() => copies().length > 0, 'the commits to be copied');
});
