// Branches: their names, and deleting one.

import { Refusal } from '../../base/errors.ts';
import { withActions } from '../../base/hint.ts';
import type { CheckpointId } from '../../store/ids.ts';
import type { Store } from '../../store/store.ts';
import type { Summary } from '../../store/summary.ts';
import { currentBranch } from '../../store/summary.ts';
import type { Context } from '../core/context.ts';
import { transact } from '../core/transaction.ts';

/**
 * A branch's or a worktree's name becomes a git ref in the store, and perhaps a folder, so it must be valid as both.
 */
export const isPlainName = (name: string): boolean =>
  /^\w[\w.-]{0,63}$/.test(name) && !/\.\.|\.$|\.lock$|^HEAD$/.test(name);

export function checkPlainName(name: string, what: string): void {
  const hint =
    'Use up to 64 letters, digits, dashes, underscores and inner dots. Git bars HEAD, ".." and a final ".lock".';
  if (!isPlainName(name)) throw new Refusal('invalid', `"${name}" cannot name a ${what}.`, hint);
}

export function findBranch(store: Store, name: string): Summary['branches'][number] {
  const { branches } = store.summary();
  const found = branches.find((branch) => branch.name === name);
  if (found) return found;
  const names = branches.map((branch) => branch.name).join(', ');
  throw new Refusal(
    'not-found',
    `There is no branch "${name}".`,
    `The branches are: ${names}. \`rewind-tui branch create NAME\` makes one.`,
  );
}

export function checkNewBranch(store: Store, name: string): void {
  const { branches, pins, head } = store.summary();
  checkPlainName(name, 'branch');
  if ([...branches, ...pins].some((known) => known.name.toLowerCase() === name.toLowerCase())) {
    throw new Refusal('already-exists', `There is a branch or a pin "${name}" already.`, 'Choose another name.');
  }
  if (!head) throw new Refusal('no-store', 'There is no checkpoint to branch from.', withActions`${'save'} first.`);
}

/** Deletes the name and returns the branch's tip. Its checkpoints stay for as long as retention keeps them. */
export function deleteBranch(project: Context, name: string): Promise<CheckpointId> {
  return transact(project, ({ store, appendFlushed }) => {
    const { tip } = findBranch(store, name);
    if (name === currentBranch(store.summary()))
      throw new Refusal('in-use', `${name} is the current branch.`, 'Switch to another first.');
    appendFlushed([{ type: 'branch-deleted', name }]);
    return tip;
  });
}
