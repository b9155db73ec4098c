// Everything that the browser asks for and that may take time. In the program it runs in a thread of its own.

import fs from 'node:fs';
import { BoundedCache } from '../../../base/bounded-cache.ts';
import { describeError, Refusal } from '../../../base/errors.ts';
import type { Host } from '../../../base/host.ts';
import {
  type BranchNode,
  type CallName,
  type Change,
  type CheckOutcome,
  type Checkpoint,
  type CheckpointId,
  type CommandRun,
  type ConversationReport,
  ConversationReports,
  type ConversationRow,
  callOf,
  EarlierConversations,
  type ExecutionOptions,
  type FileVersionList,
  type FormerName,
  type HunkedFile,
  type HunkWriter,
  type Inspector,
  isIgnoredChange,
  type LineCounts,
  lastReply,
  type OperationRequest,
  type Plan,
  Project,
  partsOf,
  projectAt,
  type ReadResult,
  type Review,
  type ReviewRequest,
  type Reviews,
  type Row,
  readablePatch,
  resultInTranscript,
  type Staged,
  searchEverywhere,
  type TurnReport,
  type TurnReports,
  type Unreviewed,
  type Utterance,
} from '../../../operations/index.ts';
import { changeMentions } from '../documents/diff-document.ts';
import { Document, type Place, sectionOfLines } from '../documents/document.ts';
import { type Page, type PageRequest, pageOf } from '../documents/page.ts';
import type { ChangeSource, TurnSource } from '../documents/spec.ts';
import { paragraph } from '../text/line.ts';
import { type Readers, sectionsOf } from './build-document.ts';
import { ChangeReader, FILES_COUNTED, type OutlineFile, type Stats } from './changes.ts';
import { hunkText } from './hunk-text.ts';
import { OpenReview, type ReviewListing } from './open-review.ts';

export interface CountedPlan {
  readonly plan: Plan;
  /** For the first of its files. */
  readonly counts: readonly (LineCounts | undefined)[];
}

/** A line of a diff, or with `review` of the open review. */
export interface CursorTarget {
  readonly source: ChangeSource | 'review';
  readonly place: Place;
}

/** A match of a search in every project. */
export interface Found {
  readonly project: string;
  readonly checkpoint: Checkpoint;
  /** It stands for the turn or step that it opens, and not for what it has recorded. */
  readonly isAgents: boolean;
}

const MOST_FOUND = 200;

function searchedTextOf(said: Utterance): string {
  if (said.type === 'call') return said.detail;
  return said.type === 'compaction' ? '' : said.text;
}

export class Queries {
  readonly #host: Host;
  readonly #root: string | undefined;
  readonly #changes = new ChangeReader(() => this.#project);
  readonly #documents = new BoundedCache<string, Document>(2);
  readonly #earlier: EarlierConversations;
  #opened: Project | undefined;
  #reviews: Promise<Reviews> | undefined;
  #review: OpenReview | undefined;
  /** The review as it was when its request was made. */
  #requested: Review | undefined;

  #reporter: TurnReports | undefined;
  /** It is there from the first question about a file's versions on. */
  #inspector: Inspector | undefined;
  readonly #conversations: ConversationReports;

  /** Without `root`, it is for the project that the working directory is in. */
  constructor(host: Host, root?: string) {
    this.#host = host;
    this.#root = root;
    this.#earlier = new EarlierConversations(host, root ?? projectAt(host, host.cwd));
    this.#conversations = new ConversationReports(host);
  }

  // The overview

  conversationReport(row: ConversationRow): ConversationReport {
    return this.#conversations.of(row);
  }

  conversationsIn(project: string): ConversationRow[] {
    return this.#conversations.rowsOf(project);
  }

  searchEverywhere(query: string): Found[] {
    return searchEverywhere(this.#host, query, MOST_FOUND).map(({ project, checkpoint, changedBy = [] }) => ({
      project: project.root,
      checkpoint,
      isAgents: changedBy.every((by) => by === 'agent') && checkpoint.turn !== undefined,
    }));
  }

  /** The request that merges another worktree as it is now, or if that has gone as a conversation left it. */
  async mergeRequest({ project, place }: ConversationRow, end: CheckpointId): Promise<OperationRequest> {
    const known = (await this.#project.worktrees()).list().find(({ path }) => path === project);
    const reference = known && fs.existsSync(project) ? `ws:${known.name}` : end;
    return { kind: 'merge', name: place, tip: (await this.#project.resolve(reference, 'merge')).id };
  }

  // The timeline

  earlier(): Row[] {
    return this.#earlier.rows();
  }

  stats(sources: readonly ChangeSource[]): Stats[] {
    return sources.map((source) => this.#changes.stats(source));
  }

  report(turn: CheckpointId): TurnReport {
    return this.#getReporter().report(turn);
  }

  repair(turn: CheckpointId, step?: CheckpointId): ReviewRequest {
    return this.#getReporter().repair(turn, step);
  }

  results(turn: TurnSource, runs: readonly CommandRun[]): ReadResult[] {
    const said = this.#said(turn);
    return runs.map((run) => resultInTranscript(said, run));
  }

  /** For each row, whether a text is in the lines that it changed, or anywhere in what the agent said and ran. */
  mentions(query: string, rows: readonly { source: ChangeSource; turn: TurnSource | undefined }[]): boolean[] {
    const wanted = query.toLowerCase();
    const isSaid = (one: Utterance) => searchedTextOf(one).toLowerCase().includes(wanted);
    return rows.map(({ source, turn }) => {
      if (turn && this.#said(turn)?.some(isSaid)) return true;
      return this.#changes
        .files(source)
        .some((file) => !isIgnoredChange(file) && changeMentions(this.#changes.content(file), wanted));
    });
  }

  async formerNames(path: string): Promise<FormerName[]> {
    return (await this.#project.inspector()).formerNames(path);
  }

  // Documents

  page(request: PageRequest): Page {
    const { spec } = request;
    const readers: Readers = {
      changes: this.#changes,
      review: this.#review,
      said: (turn) => this.#said(turn),
      report: (turn) => this.report(turn),
      blame: (path, at) => {
        if (!this.#inspector) throw new Error('The file has to be opened again.');
        return this.#inspector.blame({ path, at });
      },
    };
    try {
      return pageOf(
        this.#documents.remember(spec.key, () => new Document(sectionsOf(spec, readers))),
        request,
      );
    } catch (error) {
      return pageOf(new Document([sectionOfLines(paragraph(describeError(error), spec.width, 'error'))]), request);
    }
  }

  async versions(path: string, at: Checkpoint | null): Promise<FileVersionList> {
    this.#inspector = await this.#project.inspector();
    return this.#inspector.versionsOf(path, at);
  }

  async testsOf(path: string, version: Checkpoint): Promise<CheckOutcome | undefined> {
    return (await this.#project.inspector()).testsOf(this.#getReporter(), path, version);
  }

  outline(source: ChangeSource): OutlineFile[] {
    return this.#changes.outline(this.#changes.files(source));
  }

  patch(source: ChangeSource, coloured: boolean, showsPrivate = false): string {
    const isHidden = showsPrivate ? () => false : undefined;
    return readablePatch(this.#project.patch(this.#changes.changes(source), { isFor: 'people' }, isHidden), coloured);
  }

  reply(turn: TurnSource): string | undefined {
    return lastReply(this.#said(turn)) ?? turn.reply;
  }

  /** The number of a command among its turn's calls. */
  callNumber(turn: TurnSource, run: CommandRun): number | undefined {
    const calls = this.#said(turn)?.filter((one) => one.type === 'call') ?? [];
    const call = callOf(calls, run);
    return call && calls.indexOf(call);
  }

  /** The first of some steps that is a turn's call of that number, or comes after it. */
  stepFromCall(turn: TurnSource, number: number, steps: readonly CallName[]): number | undefined {
    let later = this.#said(turn)?.filter((one) => one.type === 'call') ?? [];
    const total = later.length;
    for (const [index, step] of steps.entries()) {
      // Where calls have no ids, alike ones are told apart by their order.
      const call = callOf(later.toReversed(), step);
      if (!call) continue;
      later = later.slice(later.indexOf(call) + 1);
      if (total - later.length > number) return index;
    }
    return undefined;
  }

  async hunkText(target: CursorTarget): Promise<string | undefined> {
    const file = await this.#fileAt(target);
    const hunk = file.hunks.find(({ name }) => name === target.place.hunk);
    return hunk && hunkText(file, hunk, this.#changes.content(file));
  }

  /** `likely` are the checkpoints that may have either side of the diff. */
  async writer(target: CursorTarget, likely: readonly Checkpoint[]): Promise<HunkWriter | undefined> {
    const file = await this.#fileAt(target);
    const { line, removedLine, hunk: name } = target.place;
    const hunk = file.hunks.find((one) => one.name === name);
    if (target.source === 'review' && hunk && (line === undefined || removedLine !== undefined))
      return this.#review?.writers(file, hunk)[0];
    const inspector = await this.#project.inspector();
    if (removedLine !== undefined && file.before)
      return inspector.writerOf(file.from ?? file.path, file.before, removedLine, likely);
    return file.after ? inspector.writerOf(file.path, file.after, line ?? hunk?.edits[0]?.new ?? 0, likely) : undefined;
  }

  /** Where a line is in its file as that is now. Undefined if the file is gone. */
  async lineNow(target: CursorTarget): Promise<number | undefined> {
    const { path, before, after, hunks } = await this.#fileAt(target);
    const line = target.place.line ?? hunks.find(({ name }) => name === target.place.hunk)?.edits[0]?.new ?? 0;
    const version = after ?? before;
    return version ? (await this.#project.inspector()).lineNow(path, version, line) : undefined;
  }

  // Reviewing

  async unreviewed(): Promise<Unreviewed> {
    return (await this.#getReviews()).unreviewed();
  }

  async defaultBranch(): Promise<string | undefined> {
    return (await this.#getReviews()).defaultBranch();
  }

  async stageKept(): Promise<Staged> {
    const reviews = await this.#getReviews();
    return reviews.stageKept(await reviews.read(this.#review?.review.chosen));
  }

  async openReview(base?: string): Promise<ReviewListing> {
    const reviews = await this.#getReviews();
    this.#review = new OpenReview(reviews, await reviews.read(base), this.#changes);
    // The browser is about to show these comments. Their hunks are gone, so they are shown this once and then
    // forgotten.
    reviews.forget(this.#review.review.orphanedComments);
    return this.#review.listing;
  }

  /** It reads the files again, so a verdict on a hunk that has changed since has no effect. */
  async reviewRequest(): Promise<{ readonly request: ReviewRequest; readonly verdicts: number }> {
    const reviews = await this.#getReviews();
    this.#requested = await reviews.read(this.#review?.review.chosen);
    const verdicts = [...this.#requested.decisions.values()].filter(({ verdict }) => verdict).length;
    return { request: reviews.request(this.#requested), verdicts };
  }

  /** For the review whose request was made last. Returns how many hunks are left. */
  async settleReview(): Promise<number> {
    const reviews = await this.#getReviews();
    return reviews.settle(this.#requested ?? (await reviews.read()));
  }

  /** For one hunk of a row's diff. `at` is the state after that row. */
  async rejection(target: CursorTarget, at: Checkpoint): Promise<ReviewRequest> {
    return (await this.#getReviews()).rejection(await this.#fileAt(target), target.place.hunk ?? '', at);
  }

  // Changing

  plan(request: OperationRequest, options: ExecutionOptions): CountedPlan {
    const plan = this.#project.plan(request, options);
    const counts = partsOf(plan).flatMap((part) => {
      const there = this.#project.at(part.project);
      const countsOf = (file: Change) =>
        there === this.#project ? this.#changes.counts(file) : there.countLines(file);
      return part.files.map((file, index) => (index < FILES_COUNTED ? countsOf(file) : undefined));
    });
    return { plan, counts };
  }

  async save(message: string): Promise<CheckpointId> {
    return (await this.#project.save({ message })).id;
  }

  pin(name: string, checkpoint: CheckpointId): Promise<void> {
    return this.#project.pin(name, checkpoint);
  }

  unpin(name: string): Promise<CheckpointId> {
    return this.#project.unpin(name);
  }

  branches(): BranchNode[] {
    return this.#project.branches();
  }

  deleteBranch(name: string): Promise<CheckpointId> {
    return this.#project.deleteBranch(name);
  }

  /** It is opened on first use, so that only looking at earlier conversations makes no store. */
  get #project(): Project {
    this.#opened ??= Project.openOrCreate(this.#host, this.#root);
    return this.#opened;
  }

  #getReporter(): TurnReports {
    this.#reporter ??= this.#project.reporter();
    return this.#reporter;
  }

  #getReviews(): Promise<Reviews> {
    this.#reviews ??= this.#project.reviews();
    return this.#reviews;
  }

  #said({ anchor, isEarlier }: TurnSource): Utterance[] | null {
    return isEarlier ? this.#earlier.turnAt(anchor) : this.#project.turnAt(anchor);
  }

  async #fileAt({ source, place }: CursorTarget): Promise<HunkedFile> {
    const isThere = ({ path }: { readonly path: string }) => path === place.file?.path;
    if (source === 'review') {
      const file = this.#review?.review.files.find(isThere);
      if (file) return file;
    } else {
      const file = this.#changes.files(source).find(isThere);
      if (file) return (await this.#getReviews()).hunked(file);
    }
    throw new Refusal('not-found', 'The cursor is on no file.');
  }
}
