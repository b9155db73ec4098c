import { loadConfig } from '../../base/config/load.ts';
import { loadTier } from '../../base/config/tiers.ts';
import { DAY, formatAgo } from '../../base/durations.ts';
import { describeError, describeFailure } from '../../base/errors.ts';
import { folderBytes, resolveLinks } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { ancestors, comparePaths } from '../../base/project-paths.ts';
import { count } from '../../base/text.ts';
import { whyNotProject } from '../../store/locations.ts';
import { DamagedObject } from '../../store/objects.ts';
import { openStore } from '../../store/open-store.ts';
import type { Omitted } from '../../store/private-files.ts';
import { readProblems } from '../../store/problems.ts';
import { resumeNotice } from '../../store/resume-note.ts';
import type { Store } from '../../store/store.ts';
import { liveSessions, restartability } from '../agents/live-sessions.ts';
import { describeRestartObstacle } from '../agents/restart-words.ts';
import { isOverKeepingLimit } from '../capture/kept-commits.ts';
import { runningLongScan } from '../capture/long-scan.ts';
import { projectMeant } from '../core/project-meant.ts';
import { runningRecorder } from '../recorder/endpoint.ts';
import { unfinishedOperation } from '../rewind/unfinished.ts';
import { longGoneProjects, movedProjectHint, predecessorNotice, storeFolderOf } from '../upkeep/projects.ts';
import { quickChecks } from './doctor/quick-checks.ts';
import { agentsWithHooks } from './install.ts';

/** Which ignored files the newest checkpoint holds, and which it leaves out. */
interface Protection {
  readonly files: number;
  /** The outermost ignored paths that hold them. A folder's ends in `/`. */
  readonly paths: readonly string[];
  /** What is left out although it may be the only copy. */
  readonly leftOut: readonly Omitted[];
}

const NO_LOSS = ['regenerable', 'special', 'worktree'];

/** Null when no checkpoint tells. */
function protectionOf(store: Store): Protection | null {
  const { head } = store.summary();
  try {
    const view = head && store.snapshots.view(head);
    if (!view?.private.root) return null;
    const { files: held, unnamed } = view.private.list();
    const files = held.filter((path) => view.file(path)?.ignored !== 'large');
    const outermost = (path: string) => {
      const folder = ancestors(path).find((outer) => outer !== '' && view.folder(outer) === null);
      return folder === undefined ? path : `${folder}/`;
    };
    return {
      files: files.length,
      paths: [...new Set(files.map(outermost))].sort(comparePaths),
      leftOut: unnamed
        .filter(({ path, reason }) => !NO_LOSS.includes(reason) && !view.file(path))
        .filter(({ path }) => view.private.outputFolderOf(path) === null)
        .sort((a, b) => comparePaths(a.path, b.path)),
    };
  } catch (error) {
    if (error instanceof DamagedObject) return null;
    throw error;
  }
}

export interface SessionStatus {
  readonly agent: string;
  readonly session: string;
  readonly pid: number;
  readonly working: boolean;
  /** Whether a rewind would stop and resume it by itself. If so, `pane` says where. If not, `reason` says why. */
  readonly resumable: boolean;
  readonly pane: string | null;
  readonly reason: string | null;
}

export interface Status {
  readonly project: string;
  readonly store: string;
  readonly checkpoints: number;
  readonly bytes: number;
  /** What `retention.totalMegabytes` clears away first. */
  readonly longGone: { readonly projects: number; readonly bytes: number };
  readonly recorder: { readonly pid: number; readonly watching: boolean } | null;
  readonly problems: string[];
  readonly enabled: boolean;
  readonly tier: string;
  /** The agents whose hooks are installed. */
  readonly hooks: string[];
  readonly latest: string | null;
  readonly sessions: SessionStatus[];
  readonly private: { readonly enabled: boolean } & Partial<Protection>;
}

const PROBLEMS_SHOWN = 5;

/** The last week's failures of hooks, each kind once. */
export function recentProblems(host: Host, folder: string, alreadyListed: readonly string[] = []): string[] {
  const now = host.now();
  const recent = readProblems(host, folder).filter(({ time }) => now - Date.parse(time) < 7 * DAY);
  const latest = new Map(recent.map((problem) => [problem.message, problem]));
  return [...latest.values()]
    .filter(({ message }) => !alreadyListed.includes(message))
    .slice(-PROBLEMS_SHOWN)
    .map(({ message, time, gap }) => {
      const times = recent.filter((problem) => problem.message === message).length;
      const when = `${times > 1 ? `${times} times, last ` : ''}${formatAgo(now - Date.parse(time))}`;
      return `${gap ? 'A hook took no checkpoint' : 'A hook had a problem'} (${when}): ${message}`;
    });
}

function storeProblems(store: Store): (string | null)[] {
  const { damagedLines } = store.summary();
  const scan = runningLongScan(store);
  const unfinished = unfinishedOperation(store);
  return [
    unfinished && describeFailure(unfinished),
    resumeNotice(store),
    scan &&
      `A large snapshot is being taken (${scan.done} of ${scan.total} files). Hooks record nothing until it is done.`,
    isOverKeepingLimit(store)
      ? 'The commits that no remote has are over git.megabytes, so a deleted .git could not be rebuilt in full.'
      : null,
    damagedLines > 0 ? `The journal has ${count(damagedLines, 'damaged line')}. All the others can be read.` : null,
  ];
}

function sessionsOf(host: Host, store: Store): SessionStatus[] {
  return liveSessions(store).map((live, _, all) => {
    const restart = restartability(host, live, all);
    const { agent, session, pid } = live.process;
    const where = restart.canRestart
      ? { resumable: true, pane: restart.terminal.label, reason: null }
      : { resumable: false, pane: null, reason: describeRestartObstacle(restart.obstacle) };
    return { agent, session, pid, working: live.working, ...where };
  });
}

export function whyNotRecorded(host: Host, folder: string): string {
  const reason = whyNotProject(host, folder);
  if (reason) return `This is ${reason}, which is never recorded. Start the agent in a project's folder.`;
  return 'This folder is not in a git work tree, so hooks record nothing here. Run `rewind-tui init` in it to start.';
}

export function readStatus(host: Host): Status {
  const root = projectMeant(host);
  const project = root ?? resolveLinks(host.cwd);
  const broken: string[] = [];
  const onBroken = (error: unknown) => void broken.push(describeError(error));
  const { config, warnings } = loadConfig(host, root, onBroken);
  try {
    loadTier(host, config.tier);
  } catch (error) {
    onBroken(error);
  }
  const store = root ? openStore(host, root, true) : null;
  const recorder = runningRecorder(host, project);
  const hooks = agentsWithHooks(host, root, onBroken);
  const longGone = longGoneProjects(host);
  const problems = [
    root ? null : whyNotRecorded(host, project),
    ...broken,
    ...warnings,
    ...quickChecks(host, root).map(({ check, message, advice = '' }) => `${check}: ${message} ${advice}`.trim()),
    ...(store ? [...storeProblems(store), predecessorNotice(host, store)] : [root && movedProjectHint(host)]),
    ...recentProblems(host, project, broken),
  ];
  return {
    project,
    store: storeFolderOf(host, project),
    checkpoints: store?.summary().checkpoints ?? 0,
    bytes: store ? folderBytes(store.folder) : 0,
    longGone: { projects: longGone.length, bytes: longGone.reduce((total, { bytes }) => total + bytes, 0) },
    recorder: recorder && { pid: recorder.pid, watching: recorder.watching },
    problems: problems.filter((problem) => problem !== null),
    enabled: config.enabled,
    tier: config.tier,
    hooks,
    latest: store?.summary().head?.time ?? null,
    sessions: store ? sessionsOf(host, store) : [],
    private: { enabled: config['private.enabled'], ...(store && protectionOf(store)) },
  };
}
