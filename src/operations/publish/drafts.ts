// The commits that `publish` will make, each with its files and its message.

import { headline, listPaths } from '../../base/text.ts';
import { subjectOf } from '../../model/checkpoint-details.ts';
import type { Commit } from '../../model/commit-grouper.ts';
import { commitsAlong } from '../../model/commits.ts';
import { foldRewinds } from '../../model/fold-rewinds.ts';
import { Timeline } from '../../model/timeline.ts';
import { completionOf, isLocal, promptOf } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';

export interface DraftCommit {
  readonly snapshot: Snapshot;
  /** The checkpoint that it is recorded under. */
  readonly checkpoint: Checkpoint;
  readonly message: string;
  readonly turn?: Checkpoint;
  /** The files that a turn's commit changes. */
  readonly paths?: readonly string[];
}

export const BETWEEN_TURNS = 'Changes between turns';

/** A checkpoint as it stands, where nothing is known of who made it. */
export function wholeDraft(checkpoint: Checkpoint, message?: string): DraftCommit {
  const hasOwnName = checkpoint.trigger === 'manual' || completionOf(checkpoint) || !isLocal(checkpoint);
  return {
    snapshot: checkpoint,
    checkpoint,
    message: message ?? (hasOwnName ? checkpoint.description : BETWEEN_TURNS),
  };
}

function describeOperation(store: Store, { checkpoint, files }: Commit): string {
  const completes = completionOf(checkpoint);
  if (completes?.kind === 'merge' || completes?.kind === 'pick') return checkpoint.description;
  const reverted = completes?.kind === 'revert' ? Timeline.of(store).find(completes.target) : undefined;
  if (reverted) return `Revert "${headline(subjectOf(store, reverted).description, 62)}"`;
  return `Restore ${listPaths([...files.keys()], 3)}`;
}

function describe(store: Store, commit: Commit): Pick<DraftCommit, 'message' | 'turn' | 'paths'> {
  const { subject, checkpoint, files } = commit;
  if (subject.kind === 'turn')
    return { turn: subject.start, message: promptOf(subject.start) ?? '', paths: [...files.keys()] };
  if (subject.kind === 'operation') return { message: describeOperation(store, commit) };
  return { message: subject.kind === 'edits' ? BETWEEN_TURNS : checkpoint.description };
}

/** The commits that take the files of `from` along a line. */
export function draftsAlong(store: Store, from: Checkpoint, line: readonly Checkpoint[]): DraftCommit[] {
  // Work from elsewhere has no authors, so it goes in a checkpoint at a time, up to the local one that took it over.
  const foreignEnd = [from, ...line].findLastIndex((checkpoint) => !isLocal(checkpoint)) + 1;
  const drafts = line.slice(0, foreignEnd).map((checkpoint) => wholeDraft(checkpoint));
  const start = drafts.at(-1)?.checkpoint ?? from;
  let { tree } = start;
  for (const commit of foldRewinds(store, tree, commitsAlong(store, start, line.slice(foreignEnd)))) {
    const { checkpoint, files } = commit;
    tree = store.trees.patch(tree, files);
    drafts.push({ snapshot: { tree, extra: checkpoint.extra }, checkpoint, ...describe(store, commit) });
  }
  const to = line.at(-1);
  const last = drafts.at(-1);
  if (!to) return drafts;
  // No author is recorded for a file that only began to be captured, because an ignore rule went.
  if (to.tree !== tree) return [...drafts, wholeDraft(to, BETWEEN_TURNS)];
  // Publishing again goes on from the last commit's checkpoint, so that must have the very same files.
  return last && last.checkpoint.tree !== tree ? drafts.with(-1, { ...last, checkpoint: to }) : drafts;
}

/** One commit in the place of several. */
export function compacted(drafts: readonly DraftCommit[], hide: (text: string) => string): DraftCommit[] {
  const last = drafts.at(-1);
  if (!last) return [];
  const turns = new Map(drafts.filter(({ turn }) => turn).map(({ turn, message }) => [turn?.id, hide(message)]));
  const prompts = [...turns.values()];
  const [first = last.message] = prompts;
  const list = prompts.map((prompt) => `- ${headline(prompt, 200)}`);
  const message = prompts.length > 1 ? [headline(first, 72), '', ...list].join('\n') : first;
  return [{ snapshot: last.snapshot, checkpoint: last.checkpoint, message }];
}
