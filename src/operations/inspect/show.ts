// What `show` reports about one checkpoint, and the content of its files.

import { Refusal } from '../../base/errors.ts';
import type { CheckpointDetails } from '../../model/checkpoint-details.ts';
import { checkpointDetails } from '../../model/checkpoint-details.ts';
import { changesOf } from '../../model/spans.ts';
import { Timeline } from '../../model/timeline.ts';
import type { WorkAuthor } from '../../model/work.ts';
import { authorOf, commitsOf, type TurnCommit } from '../../model/work.ts';
import { stateAt, vanishedBetween } from '../../store/changes.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { shortId } from '../../store/ids.ts';
import { DamagedObject } from '../../store/objects.ts';
import type { Omitted } from '../../store/private-files.ts';
import type { Skipped } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { FOLDER } from '../../store/trees.ts';
import type { Context } from '../core/context.ts';
import type { Flag } from '../report/flag.ts';
import { flagsOf, type TurnReport, TurnReports } from '../report/turn-reports.ts';
import { lastReplyOfTurn } from '../rewind/digest.ts';
import { changesIfKept } from './commit-changes.ts';

export interface Shown extends Pick<CheckpointDetails, 'turn' | 'changes'> {
  readonly reply: string | undefined;
  /** The rest of the turn, with its reply, has been rewound. */
  readonly isCut: boolean;
  /** Of its turn. `flags` has only a step's own. */
  readonly report: TurnReport | undefined;
  readonly flags: readonly Flag[];
  /** What others had changed when the checkpoint was taken, which is no part of its turn or step. */
  readonly before: readonly { readonly by: WorkAuthor; readonly paths: readonly string[] }[];
  readonly vanished: readonly Omitted[];
  readonly commits: readonly TurnCommit[];
  readonly published: readonly { readonly branch: string; readonly commit: string }[];
}

export function showCheckpoint(project: Context, checkpoint: Checkpoint): Shown {
  const { store, transcripts } = project;
  const { subject, turn, changes: own, aside, reply, between, work } = checkpointDetails(store, checkpoint);
  const commits = commitsOf(work, subject);
  // A step that only commits has changed no file, and stands for its commit.
  const [only] = own.length === 0 && commits.length === 1 ? commits : [];
  const changes = (only && changesIfKept(project, only.id)) ?? own;
  const published = Timeline.of(store)
    .publications()
    .filter((entry) => entry.checkpoint === checkpoint.id || entry.turn === checkpoint.id)
    .map(({ branch, commit }) => ({ branch, commit }));
  const before = aside.map((work) => ({ by: authorOf(work), paths: changesOf(store, work).map(({ path }) => path) }));
  const vanished = between ? vanishedBetween(store, ...between) : [];
  const report = work && new TurnReports(store, transcripts).report(work.start.id);
  const isCut = work?.isCut === true;
  return {
    turn,
    changes,
    reply: isCut ? undefined : (lastReplyOfTurn(transcripts, turn) ?? reply),
    isCut,
    report,
    flags: report ? flagsOf(report, subject) : [],
    before,
    vanished,
    commits,
    published,
  };
}

export function skippedIn(store: Store, checkpoint: Checkpoint): Skipped[] {
  try {
    return store.snapshots.view(checkpoint).uncaptured();
  } catch (error) {
    if (error instanceof DamagedObject) return [{ path: '.', reason: 'damaged in the store' }];
    throw error;
  }
}

/** A file's bytes, or the names in a folder. */
export function contentAt(store: Store, checkpoint: Checkpoint, path: string): Buffer | string[] {
  const folder = store.trees.lookUp(checkpoint.tree, path);
  if (folder?.mode === FOLDER)
    return Array.from(store.trees.read(folder.id), ([name, { mode }]) => (mode === FOLDER ? `${name}/` : name));
  const state = stateAt(store, checkpoint, path);
  const where = shortId(checkpoint.id);
  if (state.kind === 'unknown')
    throw new Refusal('not-found', `${path} was not captured at ${where} (${state.reason}).`);
  if (!state.item)
    throw new Refusal(
      'not-found',
      `There is no ${path} at ${where}.`,
      "The path starts at the project's root, unless it begins with ./",
    );
  return store.content(state.item);
}
