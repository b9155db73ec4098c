// What the checkpoints tell of private files, noted as they come. So the gate need not read them all each time, and
// neither clean-up nor `forget` makes it forget.

import { join } from 'node:path';
import * as z from 'zod/mini';
import { isSelected, isWithin, lastName, projectPathsOf } from '../../base/project-paths.ts';
import { NUMBER, readState, TEXT, writeState } from '../../base/saved-state.ts';
import { Timeline } from '../../model/timeline.ts';
import { copiesIn } from '../../model/written-files.ts';
import type { LocalFacts, ToolCall } from '../../store/entries.ts';
import { readGitState } from '../../store/git-state.ts';
import { CHECKPOINT_ID, type CheckpointId, OBJECT_ID } from '../../store/ids.ts';
import type { ObjectId } from '../../store/object-id.ts';
import { DamagedObject } from '../../store/objects.ts';
import type { Snapshot, SnapshotView } from '../../store/snapshot.ts';
import { sameSnapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { isLink } from '../../store/trees.ts';
import { spellingsOf, type Trace, traceOf } from './known-values.ts';
import { isForCredentials, isSettingsFile, isTemplate } from './settings-files.ts';
import { credentialsOfSettings } from './settings-values.ts';

const SAVED = z.object({
  through: z.optional(CHECKPOINT_ID),
  formerly: z.array(TEXT),
  addedByAgents: z.array(TEXT),
  settings: z.array(z.tuple([TEXT, z.array(OBJECT_ID)])),
  unread: z.array(TEXT),
  traces: z.array(z.tuple([TEXT, NUMBER, TEXT])),
});

/** Shorter files are alike by chance. */
const SHORTEST_COPY = 12;

type Moment = Snapshot & Pick<LocalFacts, 'gitChangedBy' | 'headMovedBy'> & { readonly tool?: ToolCall };

function isPrivateIn(view: SnapshotView, path: string): boolean {
  return view.file(path)?.ignored === 'private';
}

export class PrivateHistory {
  /** The paths that were private and are no longer ignored or there, and the copies of private files. A folder's ends in `/`. */
  readonly formerly: Set<string>;
  /** Those of `formerly` that are in git only because an agent put them there. */
  readonly addedByAgents: Set<string>;
  /** The files that may hold credentials, each with every content that was captured. */
  readonly settings: Map<string, ObjectId[]>;
  /** The ignored folders that were not captured, although nothing can make them again. */
  readonly unread: Set<string>;
  readonly traces: Trace[];
  readonly #store: Store;
  readonly #through: CheckpointId | undefined;
  #last: Snapshot;
  /** The contents of private files. They are listed only once a file of the tree has to be compared with them. */
  #contents: Set<ObjectId> | undefined;

  constructor(store: Store) {
    const saved = readState(store.localPath('private-history.json'), SAVED);
    const through = Timeline.of(store).find(saved?.through);
    this.#store = store;
    this.formerly = new Set(saved?.formerly);
    this.addedByAgents = new Set(saved?.addedByAgents);
    this.settings = new Map(saved?.settings);
    this.unread = new Set(saved?.unread);
    this.traces = saved?.traces ?? [];
    this.#last = through ?? store.snapshots.empty();
    const fresh = Timeline.of(store).since(through?.id ?? null);
    for (const checkpoint of fresh.toReversed()) this.advanceTo(checkpoint);
    this.#through = fresh[0]?.id ?? through?.id;
    if (fresh.length > 0) this.#save();
  }

  /** Where the last snapshot is damaged, this one is read whole. What cannot be read at all cannot leave either. */
  advanceTo(moment: Moment): void {
    if (this.#tryAdvance(moment)) return;
    this.#last = this.#store.snapshots.empty();
    this.#tryAdvance(moment);
  }

  #tryAdvance(moment: Moment): boolean {
    try {
      this.#advance(moment);
      return true;
    } catch (error) {
      if (error instanceof DamagedObject) return false;
      throw error;
    }
  }

  #advance(moment: Moment): void {
    if (sameSnapshot(moment, this.#last)) return;
    const { snapshots } = this.#store;
    const [before, after] = [snapshots.view(this.#last), snapshots.view(moment)];
    this.#noteTree(before, after, moment.tool);
    if (moment.tool?.kind === 'shell') this.#noteAlteredCopies(before, after, moment.tool);
    if (moment.extra !== this.#last.extra) this.#notePrivate(before, after);
    if (before.git !== after.git && this.formerly.size > 0) this.#noteAdditions(before, after, moment);
    this.#last = moment;
  }

  /** Call this before the content of some paths is deleted. */
  keepTracesOf(paths: readonly string[]): void {
    for (const [path, versions] of this.settings) {
      const contents = isSelected(path, paths) ? versions.flatMap((id) => this.#store.objects.tryRead(id) ?? []) : [];
      const values = contents.flatMap((data) => credentialsOfSettings(path, data)).flatMap(spellingsOf);
      this.traces.push(...[...new Set(values)].map(traceOf));
    }
    this.#save();
  }

  #save(): void {
    writeState(this.#store.localPath('private-history.json'), {
      through: this.#through,
      formerly: [...this.formerly],
      addedByAgents: [...this.addedByAgents],
      settings: [...this.settings],
      unread: [...this.unread],
      traces: this.traces,
    });
  }

  #noteTree(before: SnapshotView, after: SnapshotView, tool: ToolCall | undefined): void {
    const { trees, objects } = this.#store;
    trees.compare(before.tree, after.tree, (path, isFolder) => {
      const item = isFolder ? null : trees.fileAt(after.tree, path);
      if (!item) return;
      if (isForCredentials(path)) this.#noteSettings(after, path);
      if (!this.#contents) {
        this.#contents = new Set();
        for (const own of before.private.list().files) this.#noteContent(before, own);
      }
      const isCopy = this.#contents.has(item.id) && objects.read(item.id).length >= SHORTEST_COPY;
      // An agent often spells out the same placeholders in `.env` and in its template. A command copies them unseen.
      const isOwnTemplate = isTemplate(path) && tool?.paths?.includes(path) === true;
      if (isCopy && !isOwnTemplate && !before.file(path)) this.formerly.add(path);
    });
  }

  /** Of a copy that the same command went on to change, only the command tells. A template is made in that way. */
  #noteAlteredCopies(before: SnapshotView, after: SnapshotView, { detail }: ToolCall): void {
    const { project } = this.#store;
    for (const copy of before.tree === after.tree ? [] : copiesIn(detail)) {
      const [from] = projectPathsOf(project, [copy.from]);
      if (!from || !isPrivateIn(before, from) || before.private.outputFolderOf(from) !== null) continue;
      for (const to of projectPathsOf(project, [copy.to, join(copy.to, lastName(from))])) {
        const item = after.file(to);
        if (item && !item.ignored && !before.file(to) && !isTemplate(to)) this.formerly.add(to);
      }
    }
  }

  #notePrivate(before: SnapshotView, after: SnapshotView): void {
    const { files, unnamed } = before.private.compare(after.private);
    for (const path of files) {
      this.#noteContent(after, path);
      if (isPrivateIn(after, path)) this.#noteSettings(after, path);
      else if (isPrivateIn(before, path)) this.#noteFormer(before, path, false);
    }
    for (const { path, isFolder, reason } of unnamed) {
      // A folder that tools make is ignored again when they make it, and a file that is too large was never ignored.
      if (reason !== 'regenerable' && !before.extra.skipped.has(path)) this.#noteFormer(before, path, isFolder);
    }
    for (const { path, isFolder, reason } of after.private.compare(before.private).unnamed) {
      if (['regenerable', 'repository', 'worktree'].includes(reason)) continue;
      if (isFolder) this.unread.add(path);
      else this.#noteSettings(after, path);
    }
  }

  /** A commit does not say which files it holds, so an agent's may have added any that were not staged before. */
  #noteAdditions(before: SnapshotView, after: SnapshotView, { gitChangedBy, headMovedBy, tool }: Moment): void {
    const stagedIn = ({ git }: SnapshotView) =>
      (git && readGitState(this.#store, git)?.staged.map(([path]) => path)) || [];
    const [earlier, later] = [stagedIn(before), stagedIn(after)];
    const hasCommitted = headMovedBy !== undefined && /\bcommit\b/.test(tool?.detail ?? '');
    for (const former of this.formerly) {
      const isIn = (staged: readonly string[]) => staged.some((path) => isWithin(path, former.replace(/\/$/, '')));
      if (isIn(earlier)) continue;
      if (hasCommitted || (gitChangedBy && isIn(later))) this.addedByAgents.add(former);
      else if (isIn(later)) this.addedByAgents.delete(former);
    }
  }

  #noteContent(view: SnapshotView, path: string): void {
    const item =
      this.#contents && isPrivateIn(view, path) && view.private.outputFolderOf(path) === null && view.file(path);
    if (item) this.#contents?.add(item.id);
  }

  #noteFormer(view: SnapshotView, path: string, isFolder: boolean): void {
    const folder = view.private.outputFolderOf(path) ?? (isFolder ? path : null);
    this.formerly.add(folder === null ? path : `${folder}/`);
  }

  #noteSettings(view: SnapshotView, path: string): void {
    if (!(view.private.outputFolderOf(path) === null ? isSettingsFile(path) : isForCredentials(path))) return;
    const [item, known = []] = [view.file(path), this.settings.get(path)];
    const isReadable = item && !item.pieces && !isLink(item.mode);
    this.settings.set(path, isReadable && !known.includes(item.id) ? [...known, item.id] : known);
  }
}

/** Call this before checkpoints go. */
export const notePrivateHistory = (store: Store): void => void new PrivateHistory(store);
