// Keeps a picture of the project current. It reads the journal from its end, only as far as is needed.

import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describeHead, projectHead } from '../../adapters/git/repository.ts';
import { linkedWorktreesOf } from '../../adapters/workspace/linked-worktrees.ts';
import type { Progress } from '../../adapters/workspace/reading-pace.ts';
import { loadConfig } from '../../base/config/load.ts';
import { MINUTE } from '../../base/durations.ts';
import { describeFailure } from '../../base/errors.ts';
import { makePrivateFolder } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { isWithin } from '../../base/project-paths.ts';
import { listPaths } from '../../base/text.ts';
import { isMidTurn } from '../../model/conversations.ts';
import type { Span } from '../../model/spans.ts';
import { pathsOf } from '../../model/spans.ts';
import { JournalWindow } from '../../model/window.ts';
import { isLocal } from '../../store/checkpoint-facts.ts';
import type { Checkpoint, OperationKind } from '../../store/entries.ts';
import { MAIN } from '../../store/entries.ts';
import type { CheckpointId, ConversationId } from '../../store/ids.ts';
import { agentsAround } from '../../store/live-agents.ts';
import { findProject, projectAt } from '../../store/locations.ts';
import { openStore } from '../../store/open-store.ts';
import { linkedPlace, storesFolder } from '../../store/places.ts';
import { type Problem, problemsFile, readProblems } from '../../store/problems.ts';
import { resumeNotice } from '../../store/resume-note.ts';
import { reviewStateStamp } from '../../store/review-state.ts';
import type { Store } from '../../store/store.ts';
import type { Summary } from '../../store/summary.ts';
import { currentBranch } from '../../store/summary.ts';
import { liveSessions } from '../agents/live-sessions.ts';
import { runningLongScan } from '../capture/long-scan.ts';
import { projectMeant } from '../core/project-meant.ts';
import { nextElsewhere } from '../rewind/kinds/reversal.ts';
import { unfinishedOperation } from '../rewind/unfinished.ts';
import { agentsWithHooks } from '../setup/install.ts';
import { type Look, lastLook, saveLook } from './last-look.ts';
import { LiveRows } from './live-rows.ts';
import type { Row } from './rows.ts';

export interface AgentActivity {
  readonly name: string;
  readonly working: boolean;
  readonly isWaiting: boolean;
  /** The turn that it is in, the steps that have not ended, and the tool of the latest of those. */
  readonly turn: CheckpointId | undefined;
  readonly steps: readonly CheckpointId[];
  readonly tool: string | undefined;
  /** How full its context is, in percent. */
  readonly usage: number | undefined;
  readonly conversation: ConversationId;
  /** The place that it is in now. */
  readonly project: string;
}

export interface Notice {
  readonly kind: 'unfinished' | 'resume' | 'hook-problem' | 'agent-elsewhere';
  readonly text: string;
}

export interface Followed {
  readonly root: string;
  /** The folder of its store. */
  readonly store: string | undefined;
  readonly name: string;
  readonly branch: string | undefined;
  /** The current rewind-tui branch, if there is more than one. `branch` is git's. */
  readonly ownBranch: string | undefined;
  readonly rows: readonly Row[];
  /** There are no older rows to read. */
  readonly isWhole: boolean;
  readonly head: Checkpoint | undefined;
  readonly pins: Summary['pins'];
  /** It changes when there may be more or less to review. */
  readonly reviewStamp: string;
  /** The kinds of the operations that an undo and a redo would take back. */
  readonly reversible: { readonly undo?: OperationKind; readonly redo?: OperationKind };
  readonly agents: readonly AgentActivity[];
  readonly recording: 'on' | 'off' | 'no-hooks' | 'no-project';
  readonly scan: Progress | null;
  readonly notices: readonly Notice[];
}

function storeNotices(store: Store): Notice[] {
  const unfinished = unfinishedOperation(store);
  const resume = resumeNotice(store);
  const notices: Notice[] = [];
  if (unfinished) notices.push({ kind: 'unfinished', text: describeFailure(unfinished) });
  if (resume) notices.push({ kind: 'resume', text: resume });
  return notices;
}

/** A failed hook is shown until the next checkpoint. Any other problem is shown until a checkpoint a minute or more later. */
function problemNotices(problem: Problem | undefined, head: Checkpoint | undefined): Notice[] {
  if (!problem) return [];
  const isCurrent = Date.parse(problem.time) > Date.parse(head?.time ?? '0') - (problem.gap ? 0 : MINUTE);
  const text = `${problem.gap ? 'The last hook failed' : 'Hooks report'}: ${problem.message}`;
  return isCurrent ? [{ kind: 'hook-problem', text }] : [];
}

/** The other places that this one's agents, and those of its worktrees, are in now. None if any agent is in this one. */
function whereAgentsAre(host: Host, root: string, store: Store | null): string[] {
  const stores = [store, ...linkedWorktreesOf(root).map(({ path }) => openStore(host, path))];
  const places = stores.flatMap((each) => (each ? agentsAround(each).map(({ home }) => home.project) : []));
  return places.includes(root) ? [] : [...new Set(places)].filter((place) => fs.existsSync(place));
}

/** The kind of the operation that an undo or a redo would take back, here or where the latest conversation has been. */
function reversibleIn(store: Store, kind: 'undo' | 'redo'): OperationKind | undefined {
  const summary = store.summary();
  const conversation = summary.sessions.at(-1)?.conversation;
  return (summary[kind].at(-1) ?? nextElsewhere(store, kind, conversation)[0]?.operation)?.kind;
}

function elsewhereNotices(host: Host, root: string, store: Store | null): Notice[] {
  const [place, ...others] = whereAgentsAre(host, root, store);
  if (!place) return [];
  const names = listPaths(
    [place, ...others].map((each) => basename(each)),
    4,
  );
  const where = others.length > 0 ? `The agents are in ${names}` : `The agent is in ${names}`;
  return [{ kind: 'agent-elsewhere', text: `${where}, whose steps are not listed here. The overview leads there.` }];
}

const RECHECK_DELAYS = [100, 500, 2500];

export class Follower {
  readonly root: string;
  readonly #host: Host;
  readonly #liveRows = new LiveRows();
  #earlier: readonly Row[] = [];
  #store: Store | null = null;
  #onChange = (): void => {};
  /** The version of the journal for which a second look at the agents has been arranged. */
  #recheckedAt: string | undefined;
  #window: JournalWindow | undefined;
  #rows: { readonly key: string; readonly rows: Row[] } | undefined;

  constructor(host: Host, root?: string) {
    this.#host = host;
    this.root = root ?? projectMeant(host) ?? projectAt(host, host.cwd);
  }

  read(): Followed {
    const { root } = this;
    this.#store ??= openStore(this.#host, root, true);
    const store = this.#store;
    if (store) this.#window ??= new JournalWindow(store);
    const window = this.#window;
    window?.catchUp();
    const summary = store?.summary();
    // Many checkpoints from elsewhere may have come in since the last of our own.
    if (summary?.head) window?.reach(summary.head.id);
    const { checkpoints = [], isWhole = true, version } = window ?? {};
    const head = checkpoints.findLast(isLocal);
    const problems = readProblems(this.#host, root);
    const key = JSON.stringify([version, problems.at(-1), this.#earlier.length]);
    if (this.#rows?.key !== key)
      this.#rows = { key, rows: [...this.#liveRows.of(store, checkpoints, problems, isWhole), ...this.#earlier] };
    const git = projectHead(this.#host, root);
    const isOnFirstScan = !head && store?.isLockedByOther();
    const scan = (store && runningLongScan(store)) ?? (isOnFirstScan ? { done: 0, total: 0 } : null);
    const notices = [
      ...(store ? storeNotices(store) : []),
      ...(scan ? [] : problemNotices(problems.at(-1), head)),
      ...elsewhereNotices(this.#host, root, store),
    ];
    return {
      root,
      store: store?.folder,
      name: basename(root),
      branch: git && describeHead(git),
      ownBranch: summary?.branches.some(({ name, origin }) => name !== MAIN && !origin)
        ? currentBranch(summary)
        : undefined,
      rows: this.#rows.rows,
      isWhole,
      head,
      pins: summary?.pins ?? [],
      reviewStamp: store && head ? `${head.tree} ${git?.commit} ${reviewStateStamp(store)}` : '',
      reversible: store ? { undo: reversibleIn(store, 'undo'), redo: reversibleIn(store, 'redo') } : {},
      agents: store ? this.#agents(store, version) : [],
      recording: this.#recording(),
      scan,
      notices,
    };
  }

  /** Puts the transcripts' turns below all the others, but for any that was recorded while they were being read. */
  showEarlier(rows: readonly Row[]): void {
    const keyOf = ({ checkpoint }: Row) => `${checkpoint?.anchor?.session} ${checkpoint?.anchor?.hash}`;
    const recorded = new Set(this.read().rows.map(keyOf));
    this.#earlier = rows.filter((row) => !recorded.has(keyOf(row)));
  }

  lastLook(): Look | null {
    return this.#store && lastLook(this.#store);
  }

  saveLook(look: Look): void {
    if (this.#store) saveLook(this.#store, look);
  }

  pathsOf(span: Span): readonly string[] {
    return this.#store ? pathsOf(this.#store, span) : [];
  }

  /** By default it reads as much again as has been read. */
  readOlder(count?: number): void {
    this.#window?.readOlder(count);
  }

  /** Calls back when anything that `read` looks at may have changed. */
  async watch(onChange: () => void): Promise<() => Promise<void>> {
    this.#onChange = onChange;
    const { watch } = await import('chokidar');
    const host = this.#host;
    const stores = storesFolder(host);
    makePrivateFolder(stores);
    const problems = problemsFile(host);
    const isOurs = (path: string): boolean => {
      if (path.endsWith('.tmp')) return false;
      if ([dirname(problems), problems, `${dirname(problems)}/hook.sh`, stores].includes(path)) return true;
      const place = this.#store?.place ?? linkedPlace(host, this.root);
      // Until the first hook, it is not known which store this place is going to be in.
      if (!place)
        return (
          /^\/[^/]+(\/journal\.jsonl|\/places(\/[^/]+)?)?$/.test(path.slice(stores.length)) && isWithin(path, stores)
        );
      const local = join(place.folder, 'local');
      return path === join(place.store, 'journal.jsonl') || isWithin(local, path) || isWithin(path, local);
    };
    // The `raw` events, because chokidar drops a `change` that follows another within 50 ms.
    const watcher = watch(dirname(problems), { ignoreInitial: true, atomic: false, ignored: (path) => !isOurs(path) });
    watcher
      .on('raw', onChange)
      .on('all', onChange)
      .on('ready', onChange)
      .on('error', () => {});
    return () => watcher.close();
  }

  #agents(store: Store, version: string | undefined): AgentActivity[] {
    const sessions = liveSessions(store);
    // An agent updates its own status a moment after its hook, and we get no event for that. So while the two disagree,
    // the status is read again after a few delays.
    const isSettling = sessions.some(({ state, working }) => state && isMidTurn(state) !== working);
    if (isSettling && this.#recheckedAt !== version) {
      this.#recheckedAt = version;
      for (const delay of RECHECK_DELAYS) setTimeout(() => this.#onChange(), delay).unref();
    }
    return sessions.map(({ process, working, isWaiting, state, conversation, project }) => ({
      name: process.agent,
      conversation,
      project,
      working,
      isWaiting,
      turn: working ? state?.turn?.id : undefined,
      steps: working ? (state?.steps.map(({ id }) => id) ?? []) : [],
      tool: state?.steps.at(-1)?.tool.name,
      usage: state?.usage,
    }));
  }

  #recording(): Followed['recording'] {
    const host = this.#host;
    if (!loadConfig(host, this.root, () => {}).config.enabled) return 'off';
    if (agentsWithHooks(host, this.root, () => {}).length === 0) return 'no-hooks';
    return findProject(host, this.root) ? 'on' : 'no-project';
  }
}
