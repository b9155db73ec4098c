// The part of `Project` that reads a review, and turns its decisions into a request.

import { BoundedCache } from '../../base/bounded-cache.ts';
import { type ChangedFile, withRenames } from '../../model/renames.ts';
import { Timeline } from '../../model/timeline.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import {
  changeReviewState,
  type Decision,
  type KeptFile,
  type Mark,
  readReviewState,
  saveKeptFiles,
  saveMarks,
  storeKeptCopy,
} from '../../store/review-state.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import { type Item, sameItem } from '../../store/trees.ts';
import { checkpointOfNow } from '../capture/save.ts';
import type { Context } from '../core/context.ts';
import { generatedLast } from '../diff/generated.ts';
import { diffContent } from '../diff/line-diff.ts';
import { lineNow } from '../inspect/blame.ts';
import { presentFiles } from '../recorder/present-files.ts';
import type { ReviewRequest } from '../rewind/request.ts';
import { type Base, baseOf, chosenBase, defaultBranch, fileInBase, uncapturedIn } from './base.ts';
import { changesFromTo, type Hunk, type HunkedFile, hunksOf, versionBefore, versionWith } from './hunks.ts';
import { stillKept, unreviewedChanges } from './kept.ts';
import { keyOf, placeMarks } from './marks.ts';
import { reviewRequest } from './request.ts';
import { type Staged, type StageRequest, stageChanges, stageWork } from './stage.ts';
import { UsersLines } from './users-lines.ts';
import { type HunkWriter, writersIn } from './writers.ts';

/** By the hunks' names. */
export type Decisions = ReadonlyMap<string, Decision>;

export interface Review {
  readonly base: Base;
  /** The base as the user named it, unless it is the default. */
  readonly chosen?: string;
  /** The files that are being reviewed. */
  readonly at: Checkpoint;
  readonly files: readonly HunkedFile[];
  readonly decisions: Decisions;
  /** The comments whose hunks have been committed or taken back. */
  readonly orphanedComments: readonly Mark[];
  /** Changed files that cannot be shown, such as those that are too large. */
  readonly uncaptured: readonly string[];
}

export interface Unreviewed {
  readonly amount: number;
  /** Where there are very many files, their hunks are not counted. */
  readonly of: 'hunk' | 'file';
}

const FILES_COUNTED = 200;

export class Reviews {
  readonly #project: Context;
  readonly #hunks = new BoundedCache<string, Hunk[]>(2 * FILES_COUNTED);
  readonly #dividedFiles = new BoundedCache<string, ChangedFile>(2 * FILES_COUNTED);
  /**
   * The last base that git was asked for. No checkpoint holds its objects, so it is valid only until the next clean-up.
   */
  #known: { readonly base: Base; readonly generation: string } | undefined;

  constructor(project: Context) {
    this.#project = project;
  }

  hunked(file: ChangedFile): HunkedFile {
    const { host, store } = this.#project;
    const key = JSON.stringify([file.path, file.from, file.before, file.after]);
    return { ...file, hunks: this.#hunks.remember(key, () => hunksOf(file, diffContent(host, store, file))) };
  }

  writers(file: HunkedFile, at: Checkpoint): (hunk: Hunk) => HunkWriter[] {
    return writersIn(this.#project, file, at);
  }

  /** What has no verdict yet. It records nothing. */
  async unreviewed(): Promise<Unreviewed> {
    const { store } = this.#project;
    const now = presentFiles(this.#project, 'reading').snapshot;
    const base = await this.#base(now);
    const { kept, marks } = readReviewState(store);
    const changes = unreviewedChanges(store, base, kept, now);
    if (changes.length > FILES_COUNTED) return { amount: changes.length, of: 'file' };
    const files = this.#divided(withRenames(store, changes), base, store.summary().head?.id);
    const { decisions } = placeMarks(files, marks);
    return {
      amount: files.flatMap(({ hunks }) => hunks).filter(({ name }) => !decisions.get(name)?.verdict).length,
      of: 'hunk',
    };
  }

  /** It takes a checkpoint if the files have changed since the last, and moves the saved marks to today's hunks. */
  async read(chosen?: string): Promise<Review> {
    const { store } = this.#project;
    const at = await checkpointOfNow(this.#project);
    if (chosen !== undefined) return this.#readFrom(chosen, at);
    this.#known = undefined;
    const base = await this.#base(at);
    const { kept, marks } = readReviewState(store);
    const files = this.#divided(
      generatedLast(withRenames(store, unreviewedChanges(store, base, kept, at))),
      base,
      at.id,
    );
    const { decisions, unplaced } = placeMarks(files, marks);
    // Marks on a file that has no changes now are saved for later, because a stash or another branch may only be hiding
    // its changes.
    const paths = new Set(files.flatMap(({ path, from }) => [path, from]));
    const isWaiting = ({ path, base: id }: Mark) =>
      !paths.has(path) && (fileInBase(store, base, path)?.id ?? null) === id;
    const orphanedComments = unplaced.filter((mark) => mark.comment && !isWaiting(mark));
    const placed = files.flatMap(({ hunks }) => hunks).filter(({ name }) => decisions.has(name));
    changeReviewState(store, () => ({
      marks: [
        ...unplaced.filter(isWaiting),
        ...orphanedComments,
        ...placed.map((hunk) => ({ ...keyOf(hunk), ...decisions.get(hunk.name) })),
      ],
    }));
    return { base, at, files, decisions, orphanedComments, uncaptured: uncapturedIn(store, base, at) };
  }

  /** All that differs from a base, also what has been kept. It leaves the saved marks as they are. */
  async #readFrom(chosen: string, at: Checkpoint): Promise<Review> {
    const { store } = this.#project;
    const base = await chosenBase(this.#project, chosen, at);
    const state = readReviewState(store);
    const changes = generatedLast(withRenames(store, unreviewedChanges(store, base, [], at)));
    const files = this.#divided(changes, base, at.id);
    const { decisions } = placeMarks(files, state.marks);
    const reviewed = Timeline.of(store).find(state.reviewed);
    for (const { path, from, before, hunks } of files) {
      const kept = state.kept.find((file) => file.path === path);
      const after = kept ? kept.item : reviewed && store.snapshots.view(reviewed).file(path);
      const isKnown = kept ? !kept.item || storeKeptCopy(store, kept.item) : after !== undefined;
      if (!isKnown || after === undefined || sameItem(before, after)) continue;
      const accepted = new Set(this.hunked({ path, from, before, after }).hunks.map(({ digest }) => digest));
      for (const { name, digest } of hunks)
        if (accepted.has(digest) && !decisions.has(name)) decisions.set(name, { verdict: 'kept' });
    }
    return { base, chosen, at, files, decisions, orphanedComments: [], uncaptured: uncapturedIn(store, base, at) };
  }

  /** Refuses a name that is no base. */
  async checkBase(name: string): Promise<void> {
    await chosenBase(this.#project, name, presentFiles(this.#project, 'reading').snapshot);
  }

  defaultBranch(): string | undefined {
    return defaultBranch(this.#project);
  }

  stage(request: StageRequest): Promise<Staged> {
    return stageWork(this.#project, request);
  }

  /** Stages the hunks that are marked as kept, and those that earlier reviews have kept. */
  stageKept({ base, chosen, at, files, decisions }: Review): Promise<Staged> {
    const { store } = this.#project;
    const kept = this.#keptVersions({ base, at, files, decisions }, chosen ? [] : readReviewState(store).kept);
    const changes = Array.from(kept, ([path, after]) => ({
      path,
      before: fileInBase(store, base, path) ?? null,
      after,
    }));
    return stageChanges(this.#project, at, changes);
  }

  #keptVersions(
    { base, at, files, decisions }: Pick<Review, 'base' | 'at' | 'files' | 'decisions'>,
    earlier: readonly KeptFile[],
  ): Map<string, Item | null> {
    const { store } = this.#project;
    const isKept = ({ name }: Hunk) => decisions.get(name)?.verdict === 'kept';
    const kept = new Map(stillKept(store, base, earlier, at).map(({ path, item }) => [path, item]));
    for (const file of files)
      for (const { path, after } of changesFromTo(versionBefore(file), versionWith(store, file, isKept)))
        kept.set(path, after);
    return kept;
  }

  /** For comments that have been shown to the user or sent to the model. */
  forget(marks: readonly Mark[]): void {
    saveMarks(this.#project.store, marks.map(keyOf));
  }

  request({ base, at, files, decisions, orphanedComments }: Review): ReviewRequest {
    const request = reviewRequest(this.#project, files, decisions, at);
    const remarks = [...request.remarks, ...orphanedComments.map(({ path, comment }) => ({ path, comment }))];
    return {
      ...request,
      remarks,
      staged: request.changes.map(({ path }) => path).filter((path) => base.staged.has(path)),
    };
  }

  /** For one hunk of a file as `at` had it. The model is told where that is now. */
  rejection(file: HunkedFile, hunk: string, at: Checkpoint): ReviewRequest {
    const request = reviewRequest(this.#project, [file], new Map([[hunk, { verdict: 'rejected' }]]), at);
    const whereNow = (line: number) =>
      (file.after && lineNow(this.#project, file.path, file.after, line - 1)) ?? line - 1;
    return {
      ...request,
      remarks: request.remarks.map((remark) => ({ ...remark, line: remark.line && whereNow(remark.line) + 1 })),
    };
  }

  /**
   * For when a review's request has been carried out, or it needed none. The kept hunks leave later reviews, and the
   * comments are forgotten. Returns how many hunks are left; with none, `reviewed` moves here.
   */
  async settle(review: Review): Promise<number> {
    const { store } = this.#project;
    const { base, chosen, at, files, decisions, orphanedComments } = review;
    if (chosen !== undefined) {
      // The kept hunks are found again in the review of what is unreviewed, which is the one that remembers.
      const hunks = files.flatMap((file) => file.hunks);
      this.forget(hunks);
      const own = await this.read();
      const keptDigests = new Set(
        hunks.flatMap(({ name, path, digest }) => (decisions.get(name)?.verdict === 'kept' ? `${digest} ${path}` : [])),
      );
      const isKept = ({ path, digest }: Hunk) => keptDigests.has(`${digest} ${path}`);
      const verdicts = own.files
        .flatMap((file) => file.hunks.filter(isKept))
        .map(({ name }) => [name, { verdict: 'kept' }] as const);
      return this.settle({ ...own, decisions: new Map(verdicts) });
    }
    const kept = this.#keptVersions(review, readReviewState(store).kept);
    const overBase = Array.from(kept, ([path, item]) => ({
      path,
      item,
      over: fileInBase(store, base, path)?.id ?? null,
      at: at.id,
    }));
    saveKeptFiles(
      store,
      overBase.filter(({ path, item }) => !sameItem(item, fileInBase(store, base, path))),
    );
    this.forget([...orphanedComments, ...files.flatMap(({ hunks }) => hunks)]);

    const rest = await this.read();
    if (rest.files.length === 0) changeReviewState(store, () => ({ reviewed: rest.at.id }));
    return rest.files.reduce((total, { hunks }) => total + hunks.length, 0);
  }

  /** The files with their hunks, in which an agent's changes stand apart from the user's. */
  #divided(files: readonly ChangedFile[], base: Base, head: CheckpointId | undefined): HunkedFile[] {
    const { store } = this.#project;
    const generation = store.generation();
    const checkpoint = Timeline.of(store).find(head);
    const recorded = checkpoint && store.snapshots.view(checkpoint);
    const usersLines = new UsersLines(this.#project, base, head);
    return files.map((file) => {
      const key = JSON.stringify([generation, file, recorded?.file(file.path)]);
      return this.hunked(this.#dividedFiles.remember(key, () => usersLines.divide(file)));
    });
  }

  async #base(now: Snapshot): Promise<Base> {
    const { store } = this.#project;
    const generation = store.generation();
    const known = this.#known?.generation === generation ? this.#known.base : undefined;
    const base = await baseOf(this.#project, readReviewState(store), now, known);
    this.#known = { base, generation };
    return base;
  }
}
