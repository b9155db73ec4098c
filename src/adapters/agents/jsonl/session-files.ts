// Finds the sessions in one of an agent's folders.

import fs from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../../../base/errors.ts';
import { listFolder } from '../../../base/files.ts';
import type { ListedFile } from './format.ts';

export const isRegularFile = (path: string): boolean => fs.existsSync(path) && fs.statSync(path).isFile();

/** `identify` returns null for a file that is no session of a person's. One that cannot be opened hides no other. */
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
