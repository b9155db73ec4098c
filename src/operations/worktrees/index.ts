// The part of `Project` that deals with its worktrees.
// Every `back` comes here, so what needs git is imported only when it is called.

import { isLinkedWorktree } from '../../adapters/workspace/linked-worktrees.ts';
import type { Progress } from '../../adapters/workspace/reading-pace.ts';
import type { KnownWorktree } from '../../model/worktrees.ts';
import { knownWorktrees } from '../../model/worktrees.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { ConversationId } from '../../store/ids.ts';
import { conversationAskedFrom, worktreeOfAgentBeside } from '../agents/present-conversation.ts';
import type { Context } from '../core/context.ts';
import type { Outcome } from '../rewind/plan.ts';
import { existingWorktree, promptedLater, removableWorktree, worktreePath } from './known-worktrees.ts';

export class Worktrees {
  readonly #project: Context;

  constructor(project: Context) {
    this.#project = project;
  }

  list(): KnownWorktree[] {
    return knownWorktrees(this.#project.store);
  }

  /** The folder of one that may be removed from here. */
  pathToRemove(name: string): string {
    return removableWorktree(this.#project.store, name).path;
  }

  /** It refuses a worktree whose folder is gone. */
  existingPathOf(name: string): string {
    return existingWorktree(this.#project.store, name).path;
  }

  /** Checks the name and the place of a new one, and returns that place. */
  pathForNew(name: string, chosen?: string): string {
    return worktreePath(this.#project, name, chosen);
  }

  async add(
    name: string,
    path: string,
    from?: Checkpoint,
    onProgress?: (progress: Progress) => void,
  ): Promise<Outcome> {
    const { addWorktree } = await import('./worktrees.ts');
    return addWorktree(this.#project, name, path, from, onProgress);
  }

  /** Returns the checkpoint of its last state, if its files were deleted. */
  async remove(name: string, deletesFiles: boolean): Promise<Checkpoint | null> {
    const { removeWorktree } = await import('./remove-worktree.ts');
    return removeWorktree(this.#project, name, deletesFiles);
  }

  /** The worktree of the agent in this tmux window, if that agent's conversation has never worked in this project. */
  ofAgentBeside(): KnownWorktree | undefined {
    return worktreeOfAgentBeside(this.#project.host, this.#project.store);
  }

  /**
   * The worktrees in which some other conversation has had a prompt since this one's last, so that the user may have
   * meant one of them. There are none if the command was typed in or beside an agent of this project, or in a worktree
   * that has a conversation.
   */
  promptedLater(conversation: ConversationId | undefined): KnownWorktree[] {
    const { host, store } = this.#project;
    if (conversation !== undefined && isLinkedWorktree(store.project)) return [];
    return conversationAskedFrom(host, store) === undefined ? promptedLater(store, conversation) : [];
  }
}
