// Packs that have lost their index or their end. Most of what they hold can be had back.

import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Refusal, SYSTEM_HINTS } from '../../base/errors.ts';
import { flushPath, listFolder, makePrivateFolder, readAt, temporaryName, withOpen } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { runProgram } from '../../base/programs.ts';
import type { Store } from '../../store/store.ts';
import { storeGitOptions } from '../../store/store-git.ts';

const CHECKSUM_SIZE = 20;

const indexOf = (pack: string): string => pack.replace(/pack$/, 'idx');

/** A pack ends in its checksum. Its index ends in that same checksum, followed by the index's own. */
function checksumIn(file: string, fromEnd: number): string | undefined {
  const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  return size < fromEnd
    ? undefined
    : withOpen(file, 'r', (fd) => readAt(fd, size - fromEnd, CHECKSUM_SIZE).toString('hex'));
}

export function unsoundPacks(store: Store): string[] {
  const folder = join(store.folder, 'objects/pack');
  return listFolder(folder)
    .filter((name) => /^pack-\w+\.pack$/.test(name))
    .map((name) => join(folder, name))
    .filter((pack) => checksumIn(pack, CHECKSUM_SIZE) !== (checksumIn(indexOf(pack), 2 * CHECKSUM_SIZE) ?? ''));
}

/** Makes the indexes that can be made. Returns the packs that are damaged themselves. */
export function reindexPacks(host: Host, store: Store): string[] {
  const damaged: string[] = [];
  for (const pack of unsoundPacks(store)) {
    const draft = `${join(dirname(pack), temporaryName())}.idx`;
    if (runProgram('git', ['index-pack', '-o', draft, pack], storeGitOptions(host, store)).ok) {
      flushPath(draft);
      fs.renameSync(draft, indexOf(pack));
    } else damaged.push(pack);
    for (const file of [draft, draft.replace(/idx$/, 'rev')]) fs.rmSync(file, { force: true });
  }
  return damaged;
}

/** Takes out what can be read, and then moves the pack to `local/`. */
export function salvagePack(host: Host, store: Store, pack: string): void {
  const scratch = store.localPath(temporaryName());
  const options = storeGitOptions(host, store);
  makePrivateFolder(scratch);
  try {
    const env = { ...options.env, GIT_OBJECT_DIRECTORY: scratch };
    // Git exits with an error when it meets the damage, but has written all that it could. So its status is ignored.
    const { stderr, missing } = runProgram('git', ['unpack-objects', '-q', '-r'], {
      ...options,
      env,
      input: fs.readFileSync(pack),
    });
    if (missing) throw new Refusal('program-missing', 'git is not installed.');
    if (/No space left/.test(stderr))
      throw new Refusal('git-failed', `git could not unpack it: ${stderr}`, SYSTEM_HINTS.ENOSPC);
    for (const prefix of listFolder(scratch)) {
      const folder = join(store.folder, 'objects', prefix);
      makePrivateFolder(folder);
      for (const name of listFolder(join(scratch, prefix))) {
        flushPath(join(scratch, prefix, name));
        fs.renameSync(join(scratch, prefix, name), join(folder, name));
      }
      flushPath(folder);
    }
    flushPath(join(store.folder, 'objects'));
    for (const file of [indexOf(pack), pack].filter(fs.existsSync))
      fs.renameSync(file, store.localPath(`damaged-${basename(file)}`));
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
