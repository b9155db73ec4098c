// The part of `Project` that reads a review, and turns its decisions into a request.

import { BoundedCache } from '../../base/bounded-cache.ts';
import { checkpointById } from '../../model/checkpoints.ts';
import { type ChangedFile, withRenames } from '../../model/renames.ts';
import type { Checkpoint, Remark } from '../../store/entries.ts';
import { changeReviewState, type Decision, readReviewState, saveKeptFiles } from '../../store/review-state.ts';
import { type Snapshot, snapshotOf } from '../../store/snapshot.ts';
import { presentFiles } from '../capture/present-files.ts';
import { checkpointOfNow } from '../capture/save.ts';
import type { Context } from '../context.ts';
import { generatedLast } from '../inspect/generated.ts';
import { diffContent } from '../inspect/line-diff.ts';
import { liveSessions } from '../rewind/live-sessions.ts';
import type { ReviewRequest } from '../rewind/request.ts';
import { type Base, baseOf, fileInBase, stillKept, unreviewedChanges } from './base.ts';
import {
  changesFromTo,
  type Hunk,
  type HunkedFile,
  hunksOf,
  versionAfter,
  versionBefore,
  versionWith,
} from './hunks.ts';
import { decisionsOn, keyOf } from './marks.ts';
import { type Writer, writersIn } from './writers.ts';

/** By the hunks' names. */
export type Decisions = ReadonlyMap<string, Decision>;

export interface Review {
  readonly base: Base;
  /** The files that are being reviewed. */
  readonly at: Checkpoint;
  readonly files: readonly HunkedFile[];
  readonly decisions: Decisions;
}

export interface Unreviewed {
  readonly amount: number;
  /** Where there are very many files, their hunks are not counted. */
  readonly of: 'hunk' | 'file';
}

const FILES_COUNTED = 200;

/** Where a hunk begins once the rejected ones are out, counted from 1. */
function lineOf(hunk: Hunk, rejected: readonly Hunk[]): number | undefined {
  const [first] = hunk.edits;
  if (hunk.kind !== 'lines' || !first) return undefined;
  const above = rejected.flatMap(({ edits }) => edits).filter((edit) => edit.old < first.old);
  return above.reduce((line, { added, removed }) => line - added + removed, first.new + 1);
}

export class Reviews {
  readonly #project: Context;
  readonly #hunks = new BoundedCache<string, Hunk[]>(2 * FILES_COUNTED);
  /** Its objects are in no checkpoint, so it holds only until the next clean-up. */
  #known: { readonly base: Base; readonly generation: string } | undefined;

  constructor(project: Context) {
    this.#project = project;
  }

  hunked(file: ChangedFile): HunkedFile {
    const { host, store } = this.#project;
    const key = JSON.stringify([file.path, file.from, file.before, file.after]);
    return { ...file, hunks: this.#hunks.remember(key, () => hunksOf(file, diffContent(host, store, file))) };
  }

  writers(file: HunkedFile, at: Checkpoint): (hunk: Hunk) => Writer[] {
    return writersIn(this.#project, file, at);
  }

  /** What has no verdict yet. It records nothing. */
  async unreviewed(): Promise<Unreviewed> {
    const { store } = this.#project;
    const now = presentFiles(this.#project, 'reading').snapshot;
    const changes = unreviewedChanges(store, await this.#base(now), readReviewState(store), now);
    if (changes.length > FILES_COUNTED) return { amount: changes.length, of: 'file' };
    const files = withRenames(store, changes).map((file) => this.hunked(file));
    const decisions = this.#decisionsOn(files);
    return {
      amount: files.flatMap(({ hunks }) => hunks).filter(({ name }) => !decisions.get(name)?.verdict).length,
      of: 'hunk',
    };
  }

  /** It takes a checkpoint if the files have changed since the last, and moves the saved marks to today's hunks. */
  async read(): Promise<Review> {
    const { store } = this.#project;
    const at = await checkpointOfNow(this.#project);
    this.#known = undefined;
    const base = await this.#base(at);
    const changes = withRenames(store, unreviewedChanges(store, base, readReviewState(store), at));
    const files = generatedLast(changes).map((file) => this.hunked(file));
    const decisions = this.#decisionsOn(files);
    const hunks = files.flatMap((file) => file.hunks).filter(({ name }) => decisions.has(name));
    // The marks of a file that has no changes now stay, since a stash or another branch may be hiding them.
    const paths = new Set(files.map(({ path }) => path));
    changeReviewState(store, ({ marks }) => ({
      marks: [
        ...marks.filter(({ path }) => !paths.has(path)),
        ...hunks.map((hunk) => ({ ...keyOf(hunk), ...decisions.get(hunk.name) })),
      ],
    }));
    return { base, at, files, decisions };
  }

  /** Takes the rejected hunks out of some files, which are as `at` has them, and passes the comments on. */
  request(files: readonly HunkedFile[], decisions: Decisions, at: Checkpoint): ReviewRequest {
    const { store } = this.#project;
    const isRejected = ({ name }: Hunk) => decisions.get(name)?.verdict === 'rejected';
    const changes = files.flatMap((file) =>
      changesFromTo(
        versionAfter(file),
        versionWith(store, file, (hunk) => !isRejected(hunk)),
      ),
    );
    const remarks = files.flatMap((file) => this.#remarksOn(file, decisions, at));
    return { kind: 'review', from: snapshotOf(at), changes, remarks };
  }

  /**
   * For when a review's request has been carried out, or it needed none. The kept hunks leave later reviews, and the
   * comments are forgotten. Returns how many hunks are left; with none, `reviewed` moves here.
   */
  async settle({ base, files, decisions }: Review): Promise<number> {
    const { store } = this.#project;
    const isKept = ({ name }: Hunk) => decisions.get(name)?.verdict === 'kept';
    const kept = new Map(stillKept(store, base, readReviewState(store).kept).map((file) => [file.path, file]));
    for (const { path, after } of files.flatMap((file) =>
      changesFromTo(versionBefore(file), versionWith(store, file, isKept)),
    ))
      kept.set(path, {
        path,
        over: fileInBase(store, base, path)?.id ?? null,
        item: after && { id: after.id, mode: after.mode },
      });
    const paths = new Set(files.map(({ path }) => path));
    saveKeptFiles(store, [...kept.values()]);
    changeReviewState(store, ({ marks }) => ({ marks: marks.filter(({ path }) => !paths.has(path)) }));

    const rest = await this.read();
    if (rest.files.length === 0) changeReviewState(store, () => ({ reviewed: rest.at.id, marks: [] }));
    return rest.files.reduce((total, { hunks }) => total + hunks.length, 0);
  }

  async #base(now: Snapshot): Promise<Base> {
    const { store } = this.#project;
    const generation = store.generation();
    const known = this.#known?.generation === generation ? this.#known.base : undefined;
    const base = await baseOf(this.#project, readReviewState(store), now, known);
    this.#known = { base, generation };
    return base;
  }

  #decisionsOn(files: readonly HunkedFile[]): Decisions {
    const { marks } = readReviewState(this.#project.store);
    const marksOn = (file: HunkedFile) => marks.filter(({ path }) => path === file.path);
    return new Map(files.flatMap((file) => [...decisionsOn(file.hunks, marksOn(file))]));
  }

  #remarksOn(file: HunkedFile, decisions: Decisions, at: Checkpoint): Remark[] {
    const { store } = this.#project;
    const rejected = file.hunks.filter(({ name }) => decisions.get(name)?.verdict === 'rejected');
    const remarked = file.hunks.filter((hunk) => rejected.includes(hunk) || decisions.get(hunk.name)?.comment);
    // With one agent, or none, there is no question of whom to tell.
    const writersOf = remarked.length > 0 && liveSessions(store).length > 1 ? this.writers(file, at) : undefined;
    return remarked.map((hunk) => ({
      path: file.path,
      line: lineOf(hunk, rejected),
      isRejected: rejected.includes(hunk) || undefined,
      comment: decisions.get(hunk.name)?.comment,
      conversation: checkpointById(store, writersOf?.(hunk)[0]?.turn)?.conversation,
    }));
  }
}
