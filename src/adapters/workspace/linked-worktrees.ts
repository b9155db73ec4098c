// Git's linked worktrees. Each is a project of its own, so a project that holds one neither reads nor writes in it.

import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { type LinkedWorktree, readText, repositoryAt, worktreesLinkedTo } from '../../base/git-folders.ts';
import { systemPath } from '../../base/path-bytes.ts';
import { parentPath } from '../../base/project-paths.ts';

/** Why a snapshot does not hold such a folder. */
export const LINKED_WORKTREE = 'a linked worktree';

/** A submodule has a `.git` file too, but the folder that it names shares nothing with another. */
export function isLinkedWorktree(folder: string): boolean {
  const dotGit = systemPath(`${folder}/.git`);
  if (!fs.existsSync(dotGit)) return false;
  const pointer = /^gitdir: (.+)/.exec(readText(dotGit) ?? '')?.[1];
  if (!pointer) return false;
  const gitFolder = resolve(folder, pointer.trim());
  if (fs.existsSync(gitFolder)) return fs.existsSync(join(gitFolder, 'commondir'));
  // Its repository has moved or has pruned it. The files are still another project's.
  return /\/worktrees\/[^/]+$/.test(gitFolder);
}

/** Returns a test for a project's paths that are in, or are, a linked worktree now. It looks at each folder once. */
export function insideLinkedWorktree(project: string): (path: string) => boolean {
  const known = new Map([['', false]]);
  const isInside = (path: string): boolean => {
    const answer = known.get(path) ?? (isInside(parentPath(path)) || isLinkedWorktree(`${project}/${path}`));
    known.set(path, answer);
    return answer;
  };
  return isInside;
}

/** The linked worktrees of a project's repository, less the project itself. Their folders may be gone. */
export function linkedWorktreesOf(project: string): LinkedWorktree[] {
  const repository = repositoryAt(project);
  return repository ? worktreesLinkedTo(repository.commonFolder).filter(({ path }) => path !== project) : [];
}
