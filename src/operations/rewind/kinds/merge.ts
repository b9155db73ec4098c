// Merges another branch, a worktree or work from elsewhere into the present files.

import { onlyTheirs } from '../../../model/ancestry.ts';
import { Timeline } from '../../../model/timeline.ts';
import { changesBetween } from '../../../store/changes.ts';
import { authorsOf, originOf, paragraphAt } from '../../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../../store/entries.ts';
import { currentBranch } from '../../../store/summary.ts';
import { conversationFor } from '../../agents/present-conversation.ts';
import type { Context } from '../../core/context.ts';
import { askedAndConcluded, digestOf } from '../digest.ts';
import { mergeBase } from '../files/merge-base.ts';
import type { Proposal } from '../plan.ts';
import type { MergeRequest } from '../request.ts';

/** An operation only moves changes that were made elsewhere. If it counted, two branches could merge each other for ever. */
const hasOwnChanges = (checkpoint: Checkpoint): boolean =>
  authorsOf(checkpoint)?.some(({ by }) => by !== 'rewind') ?? false;

export function proposeMerge(project: Context, { tip: id, name }: MergeRequest): Proposal {
  const { store } = project;
  const tip = Timeline.of(store).get(id);
  const base = mergeBase(project, id);
  const changes = changesBetween(store, base ?? store.snapshots.empty(), tip);
  const work = onlyTheirs(store, store.summary().head?.id, id);
  // A worktree's turns are in its own store, so its checkpoint here carries what was said in them.
  const said = paragraphAt(work.findLast((checkpoint) => originOf(checkpoint)?.startsWith('ws:')));
  const told = said ? [said] : askedAndConcluded(store, work);
  return {
    kind: 'merge',
    target: id,
    title: `Merge ${name} into ${currentBranch(store.summary())}`,
    done: `Merged ${name}`,
    owner: conversationFor(project),
    goal: { kind: 'merge', target: id, base, label: name, paths: [] },
    conversation: null,
    digest: digestOf(`I have merged the work of "${name}" into these files.`, told, changes),
    // A merge is recorded even if the files have its changes already, or its changes cancel out. Otherwise the next
    // merge would start from the old base, and would not notice if the other side had since undone one of them.
    isAlwaysRecorded: changes.length > 0 || work.some(hasOwnChanges),
  };
}
