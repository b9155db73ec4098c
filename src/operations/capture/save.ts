// Checkpoints that no hook asked for: saves, the watcher's, and those that a hook had no time to finish.

import type { Progress } from '../../adapters/workspace/reading-pace.ts';
import { Refusal } from '../../base/errors.ts';
import { headline } from '../../base/text.ts';
import { Timeline } from '../../model/timeline.ts';
import type { Authorship, Checkpoint, Tip } from '../../store/entries.ts';
import type { SessionState } from '../../store/session-state.ts';
import { type Snapshot, sameSnapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { presentSession } from '../agents/present-conversation.ts';
import type { Context } from '../core/context.ts';
import type { SnapshotOptions } from '../core/take-snapshot.ts';
import { takeSnapshot } from '../core/take-snapshot.ts';
import type { Transaction } from '../core/transaction.ts';
import { transact } from '../core/transaction.ts';
import { presentFiles } from '../recorder/present-files.ts';
import { appendCheckpoint, type Draft, settle } from './checkpoint.ts';
import { openClaims } from './claims.ts';
import { asLongScan } from './long-scan.ts';
import { checkPinName, pinEntry } from './pins.ts';

export interface SaveOptions {
  readonly message?: string;
  readonly tags?: readonly string[];
  readonly pin?: string;
  /** The state of the work, for whoever resumes it: in a line, and in a paragraph. */
  readonly summary?: string;
  readonly context?: string;
  readonly onProgress?: (progress: Progress) => void;
}

/** Until a save has run this long, hooks wait for it rather than record a gap. */
const HOOKS_WAIT = 3000;

function scanAndAppend(
  project: Context,
  announceAfter: number,
  look: (options: SnapshotOptions) => Snapshot,
  draft: () => Draft,
  options: SaveOptions = {},
): Promise<Checkpoint> {
  const { host, store } = project;
  return asLongScan(store, announceAfter, (report) =>
    transact(project, (transaction) => {
      if (options.pin !== undefined) checkPinName(store, options.pin);
      const onProgress = (progress: Progress) => {
        report(progress);
        options.onProgress?.(progress);
      };
      const snapshot = look({ onProgress });
      const checkpoint = appendCheckpoint(transaction, snapshot, openClaims(store, host.now()), draft());
      if (options.pin !== undefined) transaction.append(pinEntry(host, options.pin, checkpoint.id));
      settle(project);
      return checkpoint;
    }),
  );
}

/** It has all that the session's turn has done so far, and nothing that it may go on to do. */
function tipNow(store: Store, { anchor, order = 0, turn }: SessionState): Tip | null {
  const tip = Timeline.of(store).lineage.tipOfSession(anchor.session);
  return tip && turn && tip.turn === (turn.joins?.turn ?? turn.id) ? { before: order + 1, ...tip } : tip;
}

export function saveCheckpoint(project: Context, options: SaveOptions = {}): Promise<Checkpoint> {
  const draft = (): Draft => {
    const session = presentSession(project.host, project.store);
    return {
      trigger: 'manual',
      major: true,
      description: options.message?.trim() || headline(options.summary ?? '') || 'Saved by hand',
      summary: options.summary,
      context: options.context,
      tags: options.tags?.length ? [...new Set(options.tags)] : undefined,
      anchor: session?.anchor,
      conversation: session?.conversation,
      tip: session && tipNow(project.store, session),
    };
  };
  const look = (scan: SnapshotOptions) => presentFiles(project, 'operation', scan).snapshot;
  return scanAndAppend(project, HOOKS_WAIT, look, draft, options);
}

function whatChanged(authors: readonly Authorship[]): string {
  const files = authors.reduce((total, author) => total + author.files, 0);
  if (files === 0) return "folders, ignore rules or git's refs";
  return files === 1 ? headline(authors[0]?.paths[0] ?? '') : `${files} files`;
}

/** For changes that no hook has asked to record. What an agent changes is listed under its own steps. */
export function draftOfChanges(authors: readonly Authorship[]): Draft {
  const major = authors.some(({ by }) => by !== 'agent');
  return { trigger: 'watch', major, description: `Changed ${whatChanged(authors)}` };
}

/** A checkpoint of whatever has changed since the last one, if anything has. */
export function recordChanges(project: Transaction, options: SnapshotOptions): void {
  const { host, store } = project;
  const snapshot = takeSnapshot(project, options);
  const { head } = store.summary();
  if (head && sameSnapshot(head, snapshot)) return;
  const first = { trigger: 'watch', major: true, description: 'First snapshot' } as const;
  appendCheckpoint(project, snapshot, openClaims(store, host.now()), head ? draftOfChanges : first);
}

/** A checkpoint with the files as they are now: the last one, unless they have changed since. */
export async function checkpointOfNow(project: Context): Promise<Checkpoint> {
  await transact(project, (transaction) => {
    recordChanges(transaction, {});
    settle(project);
  });
  const { head } = project.store.summary();
  if (!head) throw new Refusal('not-found', 'There are no checkpoints yet.');
  return Timeline.of(project.store).get(head.id);
}

/** Takes the snapshot that a hook had no time for. The agent has gone on meanwhile, so it gets no anchor. */
export function catchUp(project: Context): Promise<Checkpoint> {
  const description = () => (project.store.summary().head ? 'Snapshot after a large change' : 'First snapshot');
  const look = (scan: SnapshotOptions) => takeSnapshot(project, scan);
  return scanAndAppend(project, 0, look, () => ({ trigger: 'watch', major: true, description: description() }));
}
