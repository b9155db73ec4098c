// Commands that the user is advised to run. Each works as printed, in the folder where the user is.

import { join, relative } from 'node:path';
import { shellLine } from './text.ts';

export const commandIn = (root: string, ...words: string[]): string => shellLine(['rewind-tui', ...words, '-C', root]);

/** A project, and the folder that a command for it was typed in. */
export interface TypedAt {
  readonly project: string;
  readonly cwd: string;
}

/** The command that restores some of a project's paths from a checkpoint. */
export function restorePathsCommand({ project, cwd }: TypedAt, checkpoint: string, paths: readonly string[]): string {
  const typed = paths.map((path) => relative(cwd, join(project, path)) || '.');
  return shellLine(['rewind-tui', 'restore', checkpoint, '--', ...typed]);
}
