// Branches: their names, and the requests that make, switch, merge and pick.

import { Refusal } from '../../base/errors.ts';
import { onlyTheirs } from '../../model/ancestry.ts';
import { storyOf } from '../../model/story.ts';
import type { Change } from '../../store/changes.ts';
import { changesBetween } from '../../store/changes.ts';
import type { Checkpoint, CheckpointId } from '../../store/entries.ts';
import type { Store } from '../../store/store.ts';
import type { Summary } from '../../store/summary.ts';
import { currentBranch } from '../../store/summary.ts';
import type { Project } from '../context.ts';
import { askedAndConcluded, listPaths } from '../inspect/digest.ts';
import { transact } from '../transaction.ts';
import { mergeBase } from './merge-base.ts';
import type { Request } from './plan.ts';

/** It also names a git ref in the store, and perhaps a folder. */
export const isPlainName = (name: string): boolean =>
  /^\w[\w.-]{0,63}$/.test(name) && !/\.\.|\.$|\.lock$|^HEAD$/.test(name);

export function checkPlainName(name: string, what: string): void {
  const hint =
    'Use up to 64 letters, digits, dashes, underscores and inner dots. Git bars HEAD, ".." and a final ".lock".';
  if (!isPlainName(name)) throw new Refusal(`"${name}" cannot name a ${what}.`, hint);
}

function findBranch(store: Store, name: string): Summary['branches'][number] {
  const { branches } = store.summary();
  const found = branches.find((branch) => branch.name === name);
  if (found) return found;
  const names = branches.map((branch) => branch.name).join(', ');
  throw new Refusal(
    `There is no branch "${name}".`,
    `The branches are: ${names}. \`rewind-tui branch create NAME\` makes one.`,
  );
}

/** Without `from`, it starts at the present. */
export function createRequest(store: Store, name: string, from?: CheckpointId): Request {
  const { branches, pins, head } = store.summary();
  checkPlainName(name, 'branch');
  if ([...branches, ...pins].some((known) => known.name.toLowerCase() === name.toLowerCase())) {
    throw new Refusal(`There is a branch or a pin "${name}" already.`, 'Choose another name.');
  }
  if (!head) throw new Refusal('There is no checkpoint to branch from.', 'Run `rewind-tui save` first.');
  return { kind: 'switch', branch: name, target: from ?? head.id, fromNow: from === undefined, scope: 'everything' };
}

export function switchRequest(store: Store, name: string): Request {
  const { tip, origin } = findBranch(store, name);
  if (origin)
    throw new Refusal(
      `${name} is from elsewhere.`,
      `Run \`rewind-tui branch create NAME ${name}\` to work on it here.`,
    );
  if (name === currentBranch(store.summary()))
    throw new Refusal(`This is the branch ${name} already.`, 'Run `rewind-tui branch list` to see the others.');
  return { kind: 'switch', branch: name, target: tip, scope: 'everything' };
}

function digestOf(store: Store, opening: string, work: readonly Checkpoint[], changes: readonly Change[]): string {
  const said = work.findLast(({ origin }) => origin?.startsWith('ws:'))?.context;
  const changed = changes.length > 0 ? [`It changed: ${listPaths(changes.map(({ path }) => path))}.`] : [];
  return [opening, ...(said ? [said] : askedAndConcluded(store, work)), ...changed].join(' ');
}

export function mergeRequest(project: Project, name: string, tip: Checkpoint): Request {
  const { store } = project;
  const theirs = onlyTheirs(store, store.summary().head?.id, tip.id);
  const base = mergeBase(project, tip.id);
  const changes = changesBetween(store, base ?? store.snapshots.empty(), tip);
  const digest = digestOf(store, `I have merged the work of "${name}" into these files.`, theirs, changes);
  return { kind: 'merge', branch: name, target: tip.id, base, digest };
}

export function pickRequest(store: Store, target: Checkpoint): Request {
  const { turn, reply, changes } = storyOf(store, target);
  const work = turn ? [{ ...turn, reply }] : [];
  return {
    kind: 'pick',
    target: target.id,
    digest: digestOf(store, 'I have applied work from another attempt to these files.', work, changes),
  };
}

/** Only the name goes. Its checkpoints stay for as long as retention keeps them. Returns its tip. */
export function deleteBranch(project: Project, name: string): Promise<CheckpointId> {
  return transact(project, ({ store, appendFlushed }) => {
    const { tip } = findBranch(store, name);
    if (name === currentBranch(store.summary()))
      throw new Refusal(`${name} is the current branch.`, 'Switch to another first.');
    appendFlushed([{ type: 'branch-deleted', name }]);
    return tip;
  });
}
