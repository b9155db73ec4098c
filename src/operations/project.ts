// The interface that the command line, the browser and MCP call. Each method passes on to the operation that does the
// work. Operations that few commands need are imported when they are called, so that the other commands start sooner.

import { resolve } from 'node:path';
import type { Utterance } from '../adapters/agents/turn.ts';
import type { Config } from '../base/config/settings.ts';
import { resolveLinks } from '../base/files.ts';
import type { Host } from '../base/host.ts';
import type { RunResult } from '../base/programs.ts';
import { isSelected } from '../base/project-paths.ts';
import { take } from '../base/sequences.ts';
import type { BranchNode } from '../model/branch-tree.ts';
import { branchTree } from '../model/branch-tree.ts';
import { allConversations, type Conversation, findConversation } from '../model/conversations.ts';
import type { CountedBack } from '../model/count-back.ts';
import { nthLastPrompt } from '../model/count-back.ts';
import type { LogEntry, LogFilter } from '../model/log.ts';
import { listCheckpoints, listInEveryPlace } from '../model/log.ts';
import { locateReference } from '../model/references.ts';
import type { ChangedFile } from '../model/renames.ts';
import { withRenames } from '../model/renames.ts';
import type { Span } from '../model/spans.ts';
import { changesOf } from '../model/spans.ts';
import { Timeline } from '../model/timeline.ts';
import type { Change } from '../store/changes.ts';
import { comparison, vanishedBetween } from '../store/changes.ts';
import type { Anchor, Checkpoint } from '../store/entries.ts';
import type { CheckpointId, ConversationId } from '../store/ids.ts';
import { readablePlaces } from '../store/open-store.ts';
import type { Omitted } from '../store/private-files.ts';
import { type Mark, saveMarks } from '../store/review-state.ts';
import type { Skipped, Snapshot } from '../store/snapshot.ts';
import { Store } from '../store/store.ts';
import type { Summary } from '../store/summary.ts';
import { currentBranch } from '../store/summary.ts';
import { homeOf } from '../store/visits.ts';
import { blockedTurnIn } from './agents/blocked-prompt.ts';
import { type LiveSession, liveSessions } from './agents/live-sessions.ts';
import { presentConversation } from './agents/present-conversation.ts';
import type { ResumeLaunch } from './agents/resume.ts';
import { resumeLaunch } from './agents/resume.ts';
import type { Bisected } from './bisect/bisect.ts';
import type { Command } from './bisect/trials.ts';
import { keepCommitsLater, tryToKeepCommits } from './capture/kept-commits.ts';
import * as pins from './capture/pins.ts';
import { isPathReused, startAfreshIfReused } from './capture/reused-path.ts';
import type { SaveOptions } from './capture/save.ts';
import { checkpointOfNow, saveCheckpoint } from './capture/save.ts';
import type { Context } from './core/context.ts';
import {
  contextOf,
  findOrJoinStore,
  findStore,
  openOrCreateContext,
  projectPath,
  projectPaths,
  requireStore,
} from './core/context.ts';
import { Transcripts } from './core/transcripts.ts';
import type { LineCounts } from './diff/line-diff.ts';
import { type ContentDiff, countLines, diffContent } from './diff/line-diff.ts';
import type { PatchForm } from './diff/patch.ts';
import { patchOf } from './diff/patch.ts';
import { Gate } from './gate/gate.ts';
import { changesOfCommit } from './inspect/commit-changes.ts';
import { Follower } from './inspect/follower.ts';
import type { Level } from './inspect/levels.ts';
import { beforeFreshSession, stateOfWork } from './inspect/levels.ts';
import { type LogDetails, logDetails } from './inspect/log-details.ts';
import { searchCheckpoints } from './inspect/search.ts';
import type { Shown } from './inspect/show.ts';
import { showCheckpoint, skippedIn } from './inspect/show.ts';
import type { Inspector } from './inspector.ts';
import { presentFiles } from './recorder/present-files.ts';
import { TurnReports } from './report/turn-reports.ts';
import type { Reviews } from './review/reviews.ts';
import { deleteBranch } from './rewind/branches.ts';
import { DetachedRewinds } from './rewind/detached.ts';
import { execute } from './rewind/execute.ts';
import { lastVersionHint } from './rewind/files/last-version.ts';
import type { OnProgress, Outcome, Plan } from './rewind/plan.ts';
import { planOperation } from './rewind/planner.ts';
import type { ExecutionOptions, OperationRequest } from './rewind/request.ts';
import type { Sharing } from './sharing.ts';
import type { Forgetting } from './upkeep/forget.ts';
import type { CleanUp } from './upkeep/gc.ts';
import type { Worktrees } from './worktrees/index.ts';
import { nameOfWorktree } from './worktrees/known-worktrees.ts';
import type { Use } from './worktrees/siblings.ts';

/** The names that references can use, and the state of the journal's end. */
export type Names = Pick<Summary, 'pins' | 'branches' | 'worktrees' | 'worktree' | 'checkpoints'> & {
  readonly currentBranch: string;
};

export class Project {
  readonly host: Host;
  #store: Store;
  #opened: Context | undefined;
  readonly #detached: DetachedRewinds;

  private constructor(host: Host, store: Store) {
    this.host = host;
    this.#store = store;
    this.#detached = new DetachedRewinds(host);
  }

  /** The project that the working directory is in, if it has a store. */
  static find(host: Host): Project | null {
    const store = findStore(host);
    return store && new Project(host, store);
  }

  /** The same, if any worktree of its repository has one. */
  static findOrJoin(host: Host): Project | null {
    const store = findOrJoinStore(host);
    return store && new Project(host, store);
  }

  static open(host: Host): Project {
    return new Project(host, requireStore(host));
  }

  static openOrCreate(host: Host, root?: string): Project {
    const context = openOrCreateContext(host, root);
    const project = new Project(host, context.store);
    project.#opened = context;
    return project;
  }

  /** A picture of the project that is kept current. There need be no store yet. */
  static follow(host: Host, root?: string): Follower {
    return new Follower(host, root);
  }

  /** Every place that has been recorded on this machine, also those whose folder has gone. */
  static all(host: Host): Project[] {
    return readablePlaces(host).map((place) => new Project({ ...host, cwd: place.project }, new Store(host, place)));
  }

  get root(): string {
    return this.#store.project;
  }

  get config(): Config {
    return this.#context.config;
  }

  /** The settings are read on first use, so that a mistake in them does not keep anyone from reading the log. */
  get #context(): Context {
    this.#opened ??= contextOf(this.host, this.#store);
    return this.#opened;
  }

  async #startAfreshIfReused(): Promise<void> {
    if (!isPathReused(this.host, this.root)) return;
    await startAfreshIfReused(this.host, this.root);
    this.#opened = openOrCreateContext({ ...this.host, cwd: this.root });
    this.#store = this.#opened.store;
  }

  // Naming things

  names(): Names {
    const summary = this.#store.summary();
    const { pins, branches, worktrees, worktree, checkpoints } = summary;
    return { pins, branches, worktrees, worktree, checkpoints, currentBranch: currentBranch(summary) };
  }

  /** The checkpoint that any reference names. An id of another worktree's gives one from elsewhere. */
  async resolve(reference: string, use: Use = 'state'): Promise<Checkpoint> {
    if (reference.startsWith('git:')) {
      const { checkpointOfRevision } = await import('./publish/checkouts.ts');
      return checkpointOfRevision(this.#context, reference.slice('git:'.length));
    }
    const siblings = () => import('./worktrees/siblings.ts');
    if (reference.startsWith('ws:'))
      return (await siblings()).presentOfWorktree(this.#context, reference.slice('ws:'.length), use);
    const found = locateReference(this.#store, reference, this.host.now());
    if (found.store === this.#store) return found.checkpoint;
    return (await siblings()).checkpointOfSibling(this.#context, found, use);
  }

  /** The same, in the worktree that has the checkpoint. */
  async locate(reference: string): Promise<{ readonly project: Project; readonly checkpoint: Checkpoint }> {
    if (/^(git|ws):/.test(reference)) return { project: this, checkpoint: await this.resolve(reference, 'work') };
    const { store, checkpoint } = locateReference(this.#store, reference, this.host.now());
    return { project: this.#at(store), checkpoint };
  }

  #at(store: Store): Project {
    return store === this.#store ? this : new Project({ ...this.host, cwd: store.project }, store);
  }

  /** The place of one of a plan's parts. */
  at(root: string): Project {
    return this.#at(this.#store.at(root) ?? this.#store);
  }

  /** A pin and a time stand for the whole project, whichever checkpoint they come to. */
  meansWholeProject(reference: string): boolean {
    return reference.startsWith('@{') || this.#store.summary().pins.some(({ name }) => name === reference);
  }

  /** Paths as typed, as paths in the project. */
  paths(typed: readonly string[]): string[] {
    return projectPaths(this.host, this.root, typed);
  }

  /** The same, but one outside the project is given in full. */
  pathsAnywhere(typed: readonly string[]): string[] {
    return typed.map((path) => projectPath(this.host, this.root, path) ?? resolveLinks(resolve(this.host.cwd, path)));
  }

  /** For a path that was not found: how to get its last version, if any checkpoint has one. */
  lastVersionHint(path: string): string | undefined {
    return lastVersionHint(this.#context, path);
  }

  /** The conversation of a session that the user has named, or else the one that they must mean. */
  conversation(session?: string): ConversationId | undefined {
    if (session === undefined) return presentConversation(this.host, this.#store);
    return findConversation(this.#store, session);
  }

  nthLastPrompt(conversation: ConversationId | undefined, nth: number): CountedBack {
    return nthLastPrompt(this.#store, conversation, nth, conversation && blockedTurnIn(this.#store, conversation));
  }

  // Reading

  log(filter: LogFilter, most = Infinity): LogEntry[] {
    return [...take(listCheckpoints(this.#store, filter), most)];
  }

  /** The same for all the repository's worktrees. */
  logOfWorktrees(
    filter: LogFilter,
    most = Infinity,
  ): (LogEntry & { readonly project: Project; readonly worktree: string })[] {
    const places = new Map(this.#store.everyPlace().map((store) => [store, this.#at(store)]));
    return listInEveryPlace([...places.keys()], filter, most).map(({ store, ...entry }) => ({
      ...entry,
      project: places.get(store) ?? this,
      worktree: nameOfWorktree(this.#store, store.project),
    }));
  }

  /** What each of the listed checkpoints stands for. */
  details(listed: readonly LogEntry[]): (entry: LogEntry) => LogDetails {
    return logDetails(this.#store, new Transcripts(this.#store), listed);
  }

  /** It keeps what it has read of the journal, for further reports. */
  reporter(): TurnReports {
    return new TurnReports(this.#store, new Transcripts(this.#store));
  }

  /** The latest turn of a conversation, in the place where that began. */
  latestTurn(conversation: ConversationId): { readonly project: Project; readonly id: CheckpointId } | undefined {
    const { lineage } = Timeline.of(this.#store);
    const [turn] = lineage.turnsUpTo(lineage.tipOf(conversation));
    return turn && { project: this.at(turn.project), id: turn.id };
  }

  search(query: string): LogEntry[] {
    return searchCheckpoints(this.#store, query);
  }

  show(checkpoint: Checkpoint): Shown {
    return showCheckpoint(this.#context, checkpoint);
  }

  skipped(checkpoint: Checkpoint): Skipped[] {
    return skippedIn(this.#store, checkpoint);
  }

  /** The one that was last at work comes first. */
  conversations(): (Conversation & { readonly live: LiveSession | undefined })[] {
    const live = liveSessions(this.#store);
    return allConversations(this.#store).map((each) => ({
      ...each,
      live: live.find(({ conversation }) => conversation === each.id),
    }));
  }

  /** Whether a conversation's agent was last here, of all its places. */
  isHomeOf(conversation: ConversationId): boolean {
    return homeOf(this.#store, conversation).project === this.root;
  }

  branches(): BranchNode[] {
    return branchTree(this.#store);
  }

  /** By default at the latest work, which for an agent that has just started is the work before its own session. */
  async stateOfWork(level: Level, at?: Checkpoint): Promise<string> {
    const target = at ?? beforeFreshSession(this.host, this.#store) ?? (await this.resolve('HEAD'));
    return stateOfWork(this.#store, target, level);
  }

  /** The whole turn at an anchor, or null if no transcript has it. */
  turnAt(anchor: Anchor): Utterance[] | null {
    return this.#context.transcripts.turnAt(anchor);
  }

  // Comparing

  diff(from: Snapshot, to: Snapshot | 'now', paths: readonly string[] = []): Change[] {
    const changes = comparison(this.#store, from, to === 'now' ? presentFiles(this.#context, 'reading').snapshot : to);
    return changes.filter(({ path }) => isSelected(path, paths));
  }

  changesOf(work: { readonly spans: readonly Span[] }): Change[] {
    return changesOf(this.#store, work);
  }

  /** Of one of the user's commits. */
  changesOfCommit(commit: string): Change[] {
    return changesOfCommit(this.#context, commit);
  }

  withRenames(changes: readonly Change[]): ChangedFile[] {
    return withRenames(this.#store, changes);
  }

  /** It leaves out the content of ignored files, unless `isHidden` says otherwise. */
  patch(changes: readonly Change[], form: PatchForm, isHidden?: (change: Change) => boolean): Buffer {
    return patchOf(this.host, this.#store, changes, form, isHidden);
  }

  /** The ignored files that an agent's edit tool has named. */
  editedIgnoredPaths(): string[] {
    return this.#store.summary().edited.map(({ path }) => path);
  }

  /** For all that leaves this machine. */
  gate(): Gate {
    return new Gate(this.#context);
  }

  /** The ignored paths that no checkpoint holds, and that went between two snapshots. */
  vanished(from: Snapshot, to: Snapshot): Omitted[] {
    return vanishedBetween(this.#store, from, to);
  }

  content(change: Change): ContentDiff {
    return diffContent(this.host, this.#store, change);
  }

  countLines(change: Change): LineCounts {
    return countLines(this.host, this.#store, change);
  }

  // Changing

  async save(options?: SaveOptions): Promise<Checkpoint> {
    await this.#startAfreshIfReused();
    const checkpoint = await saveCheckpoint(this.#context, options);
    await tryToKeepCommits(this.#context);
    return checkpoint;
  }

  /** All of a repository's commits may have to be copied, which is left to a job. */
  async takeFirstSnapshot(onProgress?: SaveOptions['onProgress']): Promise<Checkpoint> {
    await this.#startAfreshIfReused();
    const checkpoint = await saveCheckpoint(this.#context, { message: 'First snapshot', onProgress });
    keepCommitsLater(this.#context);
    return checkpoint;
  }

  /** How many files the project has. It costs nothing just after a `save`. */
  get filesScanned(): number {
    return this.#context.scanner.root?.files ?? presentFiles(this.#context, 'reading').files;
  }

  pin(name: string, checkpoint: CheckpointId): Promise<void> {
    return pins.pin(this.#context, name, checkpoint);
  }

  unpin(name: string): Promise<CheckpointId> {
    return pins.unpin(this.#context, name);
  }

  /** Saves the user's decisions on some hunks of a review. */
  mark(marks: readonly Mark[]): void {
    saveMarks(this.#store, marks);
  }

  deleteBranch(name: string): Promise<CheckpointId> {
    return deleteBranch(this.#context, name);
  }

  plan(request: OperationRequest, options?: ExecutionOptions): Plan {
    return planOperation(this.#context, request, options);
  }

  /** A plan that stops an agent runs in a process of its own, because this one may be that agent's child. */
  execute(plan: Plan, onProgress?: OnProgress): Promise<Outcome> {
    if (plan.agent?.action === 'restart') return this.#detached.execute(plan, onProgress);
    return execute(this.#context, plan, onProgress);
  }

  /** Has that process start while `work` makes its plan. */
  async expectingAgent(work: () => Promise<void>): Promise<void> {
    this.#detached.warmUp(this.root);
    await work().finally(() => this.#detached.standBy(undefined));
  }

  /** It ends with this process. */
  async bisectInChild(command: Command): Promise<Bisected> {
    return (await import('./bisect/in-child.ts')).bisectInChild(this.host, command);
  }

  /** How to start the agent on a session's conversation, or else on the one that was last rewound. */
  resumeLaunch(session?: string): ResumeLaunch {
    return resumeLaunch(this.#store, session === undefined ? undefined : this.conversation(session));
  }

  async collectGarbage(dryRun = false): Promise<CleanUp> {
    const { collectGarbage, foreseeCleanUp } = await import('./upkeep/gc.ts');
    return dryRun ? foreseeCleanUp(this.#context) : collectGarbage(this.#context);
  }

  /** `confirm` is told what would go, and answers whether it is to. */
  async forget(paths: readonly string[], confirm: (what: Forgetting) => Promise<boolean>): Promise<Forgetting> {
    const { foreseeForgetting, forgetPaths } = await import('./upkeep/forget.ts');
    const what = foreseeForgetting(this.#context, paths);
    if (await confirm(what)) await forgetPaths(this.#context, paths);
    return what;
  }

  /** Runs a git command that only reads, on the store's readable history. */
  async readHistory(args: readonly string[], isColoured: boolean): Promise<RunResult> {
    return (await import('./history/read.ts')).readHistory(this.#context, args, isColoured);
  }

  /** A worktree that has only just joined its repository's store needs a checkpoint to trace its lines from. */
  async inspector(): Promise<Inspector> {
    const { store, config } = this.#context;
    if (!store.summary().head && config.enabled) await checkpointOfNow(this.#context);
    return new (await import('./inspector.ts')).Inspector(this.#context);
  }

  async reviews(): Promise<Reviews> {
    return new (await import('./review/reviews.ts')).Reviews(this.#context);
  }

  async worktrees(): Promise<Worktrees> {
    return new (await import('./worktrees/index.ts')).Worktrees(this.#context);
  }

  async sharing(): Promise<Sharing> {
    await this.#startAfreshIfReused();
    return new (await import('./sharing.ts')).Sharing(this.#context);
  }
}
