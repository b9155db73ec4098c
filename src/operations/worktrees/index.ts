// The part of `Project` that deals with its worktrees.

import type { Progress } from '../../adapters/workspace/scanner.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { Context } from '../context.ts';
import type { Outcome } from '../rewind/plan.ts';
import { removeWorktree } from './remove-worktree.ts';
import { addWorktree, existingWorktree, findWorktree, worktreePath } from './worktrees.ts';

export class Worktrees {
  readonly #project: Context;

  constructor(project: Context) {
    this.#project = project;
  }

  pathOf(name: string): string {
    return findWorktree(this.#project.store, name).path;
  }

  /** The same, refusing a worktree whose folder is gone. */
  existingPathOf(name: string): string {
    return existingWorktree(this.#project.store, name).path;
  }

  /** Checks the name and the place of a new one, and returns that place. */
  pathForNew(name: string, chosen?: string): string {
    return worktreePath(this.#project, name, chosen);
  }

  add(name: string, path: string, from?: Checkpoint, onProgress?: (progress: Progress) => void): Promise<Outcome> {
    return addWorktree(this.#project, name, path, from, onProgress);
  }

  /** Returns the checkpoint of its last state, if its files were deleted. */
  remove(name: string, deletesFiles: boolean): Promise<Checkpoint | null> {
    return removeWorktree(this.#project, name, deletesFiles);
  }
}
