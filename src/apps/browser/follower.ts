// Keeps the browser's picture of the project current. It reads the journal from its end, only as far as is needed.

import { basename, dirname } from 'node:path';
import { describeHead, projectHead } from '../../adapters/git/repository.ts';
import type { Progress } from '../../adapters/workspace/scanner.ts';
import { loadConfig } from '../../base/config/load.ts';
import { MINUTE } from '../../base/durations.ts';
import { makePrivateFolder } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { JournalWindow } from '../../model/window.ts';
import { runningLongScan } from '../../operations/capture/long-scan.ts';
import { LiveRows } from '../../operations/inspect/live-rows.ts';
import type { Row } from '../../operations/inspect/rows.ts';
import { liveSessions } from '../../operations/rewind/live-sessions.ts';
import { agentsWithHooks } from '../../operations/setup/install.ts';
import { unfinishedNotice } from '../../operations/setup/status.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { isLocal, MAIN } from '../../store/entries.ts';
import { findProject, openStore, projectAt, storeFolder, storesFolder } from '../../store/open-store.ts';
import { problemsFile, readProblems } from '../../store/problems.ts';
import { readResumeNote, resumeNotice } from '../../store/resume-note.ts';
import type { Store } from '../../store/store.ts';
import type { Summary } from '../../store/summary.ts';
import { currentBranch } from '../../store/summary.ts';

export interface Timeline {
  readonly name: string;
  readonly branch: string | undefined;
  /** Ours, once there are two. */
  readonly ownBranch: string | undefined;
  readonly rows: readonly Row[];
  /** There are no older rows to read. */
  readonly isWhole: boolean;
  readonly head: Checkpoint | undefined;
  readonly pins: Summary['pins'];
  readonly canUndo: boolean;
  readonly agents: readonly { readonly name: string; readonly doing: string; readonly working: boolean }[];
  readonly recording: 'on' | 'off' | 'no-hooks' | 'no-project';
  readonly scan: Progress | null;
  readonly notices: readonly string[];
}

export class Follower {
  readonly root: string;
  /** Turns from before any recording, which go below all the others. */
  earlier: readonly Row[] = [];
  readonly #host: Host;
  readonly #liveRows = new LiveRows();
  #store: Store | null = null;
  #window: JournalWindow | undefined;
  #rows: { readonly key: string; readonly rows: Row[] } | undefined;

  constructor(host: Host) {
    this.#host = host;
    this.root = projectAt(host, host.cwd);
  }

  get store(): Store | null {
    this.#store ??= openStore(this.#host, this.root);
    return this.#store;
  }

  read(): Timeline {
    const { store, root } = this;
    if (store) this.#window ??= new JournalWindow(store);
    const window = this.#window;
    window?.catchUp();
    const summary = store?.summary();
    // Many checkpoints from elsewhere may have come in since the last of our own.
    if (summary?.head) window?.reach(summary.head.id);
    const { checkpoints = [], isWhole = true, version } = window ?? {};
    const head = checkpoints.findLast(isLocal);
    const problems = readProblems(this.#host, root);
    const key = JSON.stringify([version, problems.at(-1), this.earlier.length]);
    if (this.#rows?.key !== key)
      this.#rows = { key, rows: [...this.#liveRows.of(checkpoints, problems, isWhole), ...this.earlier] };
    const git = projectHead(this.#host, root);
    const isOnFirstScan = !head && store?.isLockedByOther();
    const scan = (store && runningLongScan(store)) ?? (isOnFirstScan ? { done: 0, total: 0 } : null);
    const problem = problems.at(-1);
    const isCurrent =
      problem && !scan && Date.parse(problem.time) > Date.parse(head?.time ?? '0') - (problem.gap ? 0 : MINUTE);
    const notices = [
      store && unfinishedNotice(store),
      store && resumeNotice(readResumeNote(store)),
      isCurrent && `${problem.gap ? 'The last hook failed' : 'Hooks report'}: ${problem.message}`,
    ];
    return {
      name: basename(root),
      branch: git && describeHead(git),
      ownBranch: summary?.branches.some(({ name, origin }) => name !== MAIN && !origin)
        ? currentBranch(summary)
        : undefined,
      rows: this.#rows.rows,
      isWhole,
      head,
      pins: summary?.pins ?? [],
      canUndo: !!summary?.undo.length,
      agents: store && summary ? activity(store, summary) : [],
      recording: this.#recording(),
      scan,
      notices: notices.filter((notice) => typeof notice === 'string'),
    };
  }

  /** By default it reads as much again as has been read. */
  readOlder(count?: number): void {
    this.#window?.readOlder(count);
  }

  /** Calls back when anything that `read` looks at may have changed. */
  async watch(onChange: () => void): Promise<() => Promise<void>> {
    const { watch } = await import('chokidar');
    const folder = storeFolder(this.#host, this.root);
    const stores = storesFolder(this.#host);
    makePrivateFolder(stores);
    const problems = problemsFile(this.#host);
    const isOurs = (path: string) =>
      [dirname(problems), problems, `${dirname(problems)}/hook.sh`, stores, folder, `${folder}/journal.jsonl`].includes(
        path,
      ) ||
      (path.startsWith(`${folder}/local`) && !path.endsWith('.tmp'));
    // The `raw` events, because chokidar drops a `change` that follows another within 50 ms.
    const watcher = watch(dirname(problems), { ignoreInitial: true, atomic: false, ignored: (path) => !isOurs(path) });
    watcher
      .on('raw', onChange)
      .on('all', onChange)
      .on('ready', onChange)
      .on('error', () => {});
    return () => watcher.close();
  }

  #recording(): Timeline['recording'] {
    const host = this.#host;
    if (!loadConfig(host, this.root, () => {}).config.enabled) return 'off';
    if (agentsWithHooks(host, this.root, () => {}).length === 0) return 'no-hooks';
    return findProject(host, this.root) ? 'on' : 'no-project';
  }
}

function activity(store: Store, summary: Summary): Timeline['agents'] {
  return liveSessions(store).map(({ process, working }) => {
    const state = summary.sessions.find(({ anchor }) => anchor.session === process.session);
    // The hooks are ahead of the agent's own word, which comes with no event to wake us.
    const isWorking = state ? state.activity === 'working' || state.steps.length > 0 : working;
    const tool = state?.steps.at(-1)?.tool.name;
    return {
      name: process.agent,
      working: isWorking,
      doing: `${isWorking ? (tool ? `running ${tool}` : 'working') : 'idle'}${state?.usage === undefined ? '' : ` · context ${state.usage}%`}`,
    };
  });
}
