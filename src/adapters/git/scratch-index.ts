// Runs git on the user's repository with a work tree and an index of our own, so that theirs are not touched.

import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { makePrivateFolder } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { configFlags } from './plumbing.ts';
import { UserGit } from './user-git.ts';
import type { UserRepository } from './user-repository.ts';

/** Git with its work tree and index in `folder`. With `keepsObjects`, the objects that it writes go there too. */
export function scratchGit(
  host: Host,
  { gitFolder, git }: UserRepository,
  folder: string,
  keepsObjects = false,
): UserGit {
  const objects = join(folder, 'objects');
  if (keepsObjects) {
    makePrivateFolder(join(objects, 'info'));
    fs.writeFileSync(
      join(objects, 'info/alternates'),
      `${resolve(gitFolder, git.run(['rev-parse', '--git-path', 'objects']))}\n`,
    );
  }
  return new UserGit(host, join(folder, 'files'), {
    GIT_DIR: gitFolder,
    GIT_WORK_TREE: join(folder, 'files'),
    GIT_INDEX_FILE: join(folder, 'index'),
    ...(keepsObjects && { GIT_OBJECT_DIRECTORY: objects }),
  });
}

/** Turns off the features that would run the user's programs, write in their repository or leave paths out. */
export const PLAIN_INDEX = configFlags([
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.sparseCheckout=false',
  'core.hooksPath=/dev/null',
]);
