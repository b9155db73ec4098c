// Which folder is the project.

import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '../base/errors.ts';
import { resolveLinks } from '../base/files.ts';
import type { Host } from '../base/host.ts';
import { isWithin } from '../base/project-paths.ts';
import { isRecorded } from './find-place.ts';

/** Why a folder can never be a project, or null if it can. */
export function whyNotProject(host: Host, folder: string): string | null {
  const home = resolveLinks(host.home);
  if (folder === home) return 'your home directory';
  if (folder === '/') return 'the root of the file system';
  return isWithin(home, folder) ? 'a folder that holds your home directory' : null;
}

/** The nearest folder, from `start` up, that has a store or a `.git`. */
export function findProject(host: Host, start: string): string | null {
  for (let folder = resolveLinks(start); !whyNotProject(host, folder); folder = dirname(folder)) {
    if (fs.existsSync(join(folder, '.git')) || isRecorded(host, folder)) return folder;
  }
  return null;
}

/** The project that `start` is in, or else `start` itself as a new one. */
export function projectAt(host: Host, start: string): string {
  const found = findProject(host, start);
  if (found) return found;
  const folder = resolveLinks(start);
  const reason = whyNotProject(host, folder);
  if (reason) {
    throw new Refusal(
      'not-a-project',
      `${folder} is ${reason}, which is never recorded.`,
      "Change to a project's folder, or pass -C DIR.",
    );
  }
  return folder;
}
