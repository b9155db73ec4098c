// Finds the sessions in one of an agent's folders.

import fs from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../../../base/errors.ts';
import { listFolder } from '../../../base/files.ts';
import type { ListedFile } from './format.ts';

export const isRegularFile = (path: string): boolean => fs.existsSync(path) && fs.statSync(path).isFile();

/** `identify` returns null for a file that is not a user's session. A file that cannot be opened is skipped. */
export function sessionsIn(folder: string, identify: (file: string) => ListedFile | null): ListedFile[] {
  return listFolder(folder).flatMap((name) => {
    const file = join(folder, name);
    try {
      return (name.endsWith('.jsonl') && isRegularFile(file) && identify(file)) || [];
    } catch (error) {
      if (errorCode(error)) return [];
      throw error;
    }
  });
}

/** The sessions in each subfolder of `parent` whose name starts with `prefix`. */
export function sessionsInSubfolders(
  parent: string,
  prefix: string,
  identify: (file: string) => ListedFile | null,
): ListedFile[] {
  const names = listFolder(parent).filter((name) => name.startsWith(prefix));
  return names.flatMap((name) => sessionsIn(join(parent, name), identify));
}
