// Every conversation on this machine, with what its agent is doing. It reads only the places' summaries, and of those only
// the ones whose store has changed or whose agent is running.

import fs from 'node:fs';
import { basename, dirname } from 'node:path';
import { makePrivateFolder } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import type { ConversationId } from '../../store/ids.ts';
import { hasLiveAgent } from '../../store/live-agents.ts';
import { type Place, placeFolder, placeIdsIn, placesIn, storeFolders, storesFolder } from '../../store/places.ts';
import type { SessionState } from '../../store/session-state.ts';
import { Store } from '../../store/store.ts';
import { FORMAT, readStoreInfo } from '../../store/store-folder.ts';
import { SESSIONS_KEPT, type Summary } from '../../store/summary.ts';
import { type LiveSession, liveSessions } from '../agents/live-sessions.ts';

/** The most urgent first. `moved` has gone on in another place, and `removed` has lost its folder. */
const ACTIVITIES = ['waiting', 'working', 'idle', 'moved', 'ended', 'removed'] as const;
export type Activity = (typeof ACTIVITIES)[number];

/** A conversation in one of its places. */
export interface ConversationRow {
  readonly key: string;
  readonly project: string;
  /** The folder of its store, which a repository's worktrees share. */
  readonly store: string;
  /** The worktree's name, or for the main one its branch. */
  readonly place: string;
  readonly conversation: ConversationId;
  readonly agent: string;
  readonly activity: Activity;
  /** When it was last heard from. */
  readonly time: string;
  readonly title: string | undefined;
  /** The call that it waits for leave to make. */
  readonly asksAbout: string | undefined;
  /** It changes with all that is recorded in its place. */
  readonly version: string;
}

export interface ProjectRows {
  readonly store: string;
  readonly name: string;
  /** The folder of its main worktree. */
  readonly root: string;
  readonly rows: readonly ConversationRow[];
  /** The places that may have had more conversations than their summaries keep. */
  readonly withOlder: readonly string[];
}

export const isLive = ({ activity }: ConversationRow): boolean =>
  ACTIVITIES.indexOf(activity) <= ACTIVITIES.indexOf('idle');

/** Whoever waits for the user comes first, and then the other agents that are running. */
export function byUrgency(a: ConversationRow, b: ConversationRow): number {
  const rankOf = (row: ConversationRow) => Math.min(ACTIVITIES.indexOf(row.activity), ACTIVITIES.indexOf('moved'));
  // Those at work are heard from all the time, and would keep trading places.
  const byTime = a.activity === 'working' ? 0 : b.time.localeCompare(a.time);
  return rankOf(a) - rankOf(b) || byTime || a.key.localeCompare(b.key);
}

function activityOf(live: LiveSession | undefined, { project }: Store): Activity {
  if (!live) return fs.existsSync(project) ? 'ended' : 'removed';
  if (live.project !== project) return 'moved';
  if (live.isWaiting) return 'waiting';
  return live.working ? 'working' : 'idle';
}

type Heard = Pick<SessionState, 'conversation' | 'time' | 'title'> & { readonly agent: string };

export function conversationRow(
  store: Store,
  heard: Heard,
  live?: LiveSession,
  summary = store.summary(),
): ConversationRow {
  const { project, place } = store;
  const { head, worktree, tips } = summary;
  const isLinked = place.linkedTo !== undefined || worktree !== undefined;
  const asked = live?.isWaiting ? live.state?.steps.findLast(({ isWaiting }) => isWaiting)?.tool : undefined;
  return {
    ...heard,
    asksAbout: asked && `${asked.name} ${asked.detail}`,
    title: heard.title,
    key: `${heard.conversation} ${project}`,
    project,
    store: store.folder,
    place: worktree ?? (isLinked ? undefined : head?.git?.branch) ?? basename(project),
    activity: activityOf(live, store),
    version: `${head?.id}:${tips}`,
  };
}

function rowsIn(store: Store, summary: Summary): ConversationRow[] {
  const live = hasLiveAgent(store.place.folder) ? liveSessions(store) : [];
  const latest = new Map(summary.sessions.map((state) => [state.conversation, state]));
  return [...latest.values()].flatMap(({ conversation, anchor: { agent }, time, title }) => {
    const own = live.find((session) => session.conversation === conversation);
    // A session that was closed without a prompt is no conversation.
    return own || title !== undefined ? conversationRow(store, { conversation, agent, time, title }, own, summary) : [];
  });
}

/** A linked worktree may have been recorded first. */
function mainFolderOf([first, ...others]: readonly Place[]): string {
  const main = [first, ...others].find((place) => place?.linkedTo === undefined);
  const common = first?.linkedTo ?? '';
  return main?.project ?? (basename(common) === '.git' ? dirname(common) : (first?.project ?? ''));
}

export class Overview {
  readonly #host: Host;
  readonly #stores = new Map<string, Store>();
  /** By the folder of each store, until that changes. */
  readonly #known = new Map<string, ProjectRows>();

  constructor(host: Host) {
    this.#host = host;
  }

  /** The project with the most urgent row comes first. With `isThorough`, nothing that was read before is trusted. */
  read(isThorough = false): ProjectRows[] {
    if (isThorough) this.#known.clear();
    return this.#rowsOf(storeFolders(this.#host));
  }

  /** The top of that list, for a first frame: the projects in which an agent runs, if there are any. */
  readTop(): ProjectRows[] {
    const isInUse = (folder: string) => placeIdsIn(folder).some((id) => hasLiveAgent(placeFolder(folder, id)));
    const running = this.#rowsOf(storeFolders(this.#host).filter(isInUse));
    return running.length > 0 ? running : this.read();
  }

  #rowsOf(folders: readonly string[]): ProjectRows[] {
    const projects = folders.map((folder) => {
      const known = this.#known.get(folder);
      const project = known && !known.rows.some(isLive) ? known : this.#readProject(folder);
      this.#known.set(folder, project);
      return project;
    });
    const inUse = projects.flatMap((project) => (project.rows[0] ? { project, first: project.rows[0] } : []));
    return inUse.sort((a, b) => byUrgency(a.first, b.first)).map(({ project }) => project);
  }

  /** Calls back when a journal has changed, or a store has come. Returns the function that ends that. */
  watch(onChange: () => void): () => void {
    const watchers = new Map<string, fs.FSWatcher>();
    const add = (folder: string, onEvent: (name: string | null) => void): void => {
      try {
        if (!watchers.has(folder))
          watchers.set(
            folder,
            fs.watch(folder, (_, name) => onEvent(name)).on('error', () => {}),
          );
      } catch {
        // Without a watch, that project is read again at the next key.
      }
    };
    const addStores = (): void => {
      for (const folder of storeFolders(this.#host)) {
        add(folder, (name) => {
          if (name !== 'journal.jsonl') return;
          this.#known.delete(folder);
          onChange();
        });
      }
    };
    makePrivateFolder(storesFolder(this.#host));
    add(storesFolder(this.#host), (name) => {
      const folder = `${storesFolder(this.#host)}/${name}`;
      // A store may have been forgotten and made again under the same name.
      watchers.get(folder)?.close();
      watchers.delete(folder);
      this.#known.delete(folder);
      addStores();
      onChange();
    });
    addStores();
    return () => {
      for (const watcher of watchers.values()) watcher.close();
    };
  }

  #storeAt(place: Place): Store {
    const known = this.#stores.get(place.folder);
    const store = known?.project === place.project ? known : new Store(this.#host, place);
    this.#stores.set(place.folder, store);
    return store;
  }

  #readProject(folder: string): ProjectRows {
    const places = readStoreInfo(folder).format === FORMAT ? placesIn(folder) : [];
    const stores = places.map((place) => this.#storeAt(place)).map((store) => ({ store, summary: store.summary() }));
    const root = mainFolderOf(places);
    return {
      store: folder,
      name: basename(root),
      root,
      rows: stores.flatMap(({ store, summary }) => rowsIn(store, summary)).sort(byUrgency),
      withOlder: stores.flatMap(({ store, summary }) =>
        summary.sessions.length >= SESSIONS_KEPT ? store.project : [],
      ),
    };
  }
}
