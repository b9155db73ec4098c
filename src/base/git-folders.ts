// Where a work tree keeps its repository.

import fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { listFolder, readIfFile, resolveLinks } from './files.ts';

export interface Repository {
  readonly workTree: string;
  readonly gitFolder: string;
  /** Where linked work trees share their refs and settings. */
  readonly commonFolder: string;
}

export function readText(path: fs.PathLike): string | undefined {
  try {
    return readIfFile(path)?.toString();
  } catch {
    // Git, too, goes on without a file that it cannot read.
    return undefined;
  }
}

export function repositoryAt(workTree: string): Repository | null {
  const dotGit = join(workTree, '.git');
  const pointer = fs.existsSync(`${dotGit}/`) ? undefined : /^gitdir: (.+)/.exec(readText(dotGit) ?? '')?.[1];
  const gitFolder = pointer ? resolve(workTree, pointer.trim()) : dotGit;
  if (!fs.existsSync(join(gitFolder, 'HEAD'))) return null;
  const common = readText(join(gitFolder, 'commondir'))?.trim();
  return { workTree, gitFolder, commonFolder: common ? resolve(gitFolder, common) : gitFolder };
}

export interface LinkedWorktree {
  /** Git's own name for it, which is unique in the repository. */
  readonly name: string;
  readonly path: string;
}

/** Their folders may be gone. */
export function worktreesLinkedTo(commonFolder: string): LinkedWorktree[] {
  const records = join(commonFolder, 'worktrees');
  return listFolder(records)
    .sort()
    .flatMap((name) => {
      const dotGit = readText(join(records, name, 'gitdir'))?.trim();
      return dotGit ? { name, path: resolveLinks(dirname(resolve(records, name, dotGit))) } : [];
    });
}
