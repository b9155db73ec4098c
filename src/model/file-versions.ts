// The versions of a file, each with who wrote it and the versions that its lines may have come from.
//
// An operation has no work of its own, so its version has more than one source:
//
//   1 a turn writes a.ts
//   2 a turn deletes half of it       sources: 1
//   3 you add a line                  sources: 2
//   4 revert 2                        sources: 3, and then 1, which has the half that has come back
//
// Nor has git. What a switch, a stash or a merge brings is looked for in all the repository's worktrees: the same file is
// its source, and failing that its lines are sought among the file's earlier versions.

import { BoundedCache } from '../base/bounded-cache.ts';
import type { Host } from '../base/host.ts';
import { lastName } from '../base/project-paths.ts';
import { take } from '../base/sequences.ts';
import { splitLines } from '../base/text.ts';
import { completionOf, foreignOf, isLocal, stepEndedAt, toolOf } from '../store/checkpoint-facts.ts';
import { type Authorship, type Checkpoint, type Completion, makesNewContent } from '../store/entries.ts';
import type { CheckpointId, ConversationId } from '../store/ids.ts';
import type { ObjectId } from '../store/object-id.ts';
import type { Snapshot } from '../store/snapshot.ts';
import type { Store } from '../store/store.ts';
import type { Item } from '../store/trees.ts';
import { opensTurn, turnEndedAt } from './boundaries.ts';
import { checkpointDetails } from './checkpoint-details.ts';
import { FileChanges, type InJournal } from './file-changes.ts';
import { onlyRecords } from './git-commands.ts';
import { type RecordedChange, RecordedChanges, wasGitUsed } from './recorded-changes.ts';
import { type RenameFinder, renameFinder } from './renames.ts';
import type { Unrecorded } from './route.ts';
import { isInSpan, spansBetween } from './spans.ts';

export interface Writer {
  readonly by: 'agent' | 'user' | 'git' | 'uncertain' | 'unrecorded';
  /** Reads the checkpoint that opened the agent's turn, unless clean-up has taken it. */
  readonly turn?: () => InJournal | null;
  readonly conversation?: ConversationId;
  readonly turnId?: CheckpointId;
  /** The agent's step. For anyone else, the checkpoint that recorded the change. */
  readonly step?: CheckpointId;
  readonly time?: string;
}

export interface Version {
  readonly path: string;
  readonly item: Item;
  /** Who wrote the lines that no source has. */
  readonly writer: Writer;
  /** A line that several of them have is taken to come from the first. */
  readonly sources: Version[];
  /** Given if git may have brought it: the versions in which to seek the lines that no source has, newest first. */
  readonly earlier?: () => readonly EarlierVersion[];
}

export interface EarlierVersion {
  readonly content: ObjectId;
  read(): Version | null;
}

/** Without a store, it is in this place. */
type FileAt = readonly [path: string, at: InJournal, store?: Store];

const UNRECORDED: Writer = { by: 'unrecorded' };
/** In checkpoints: how far a turn is followed, to see whether it went on to delete a file's old name. */
const LONGEST_TURN = 2000;
const VERSIONS_SEARCHED = 30;
const EARLIER_SEARCHED = 300;

export class FileVersions {
  readonly #store: Store;
  readonly #changes: FileChanges;
  /** By the checkpoint that recorded it, and its path there. */
  readonly #versions = new Map<string, Version>();
  /** Sources that have yet to be looked up. A file can have too many versions for recursion. */
  readonly #pending: { readonly of: Version; readonly places: readonly FileAt[] }[];
  readonly #host: Host;
  readonly #renames = new BoundedCache<string, RenameFinder>(8);
  readonly #recorded: RecordedChanges;
  /** The same for each of the repository's places, by its id. They share this map. */
  readonly #ofPlaces: Map<string, FileVersions>;

  constructor(host: Host, store: Store, sibling?: FileVersions) {
    this.#host = host;
    this.#store = store;
    this.#changes = new FileChanges(host, store);
    this.#recorded = sibling ? sibling.#recorded : new RecordedChanges(host, store);
    this.#ofPlaces = sibling ? sibling.#ofPlaces : new Map();
    this.#ofPlaces.set(store.place.id, this);
    this.#pending = sibling ? sibling.#pending : [];
  }

  /** Null if the checkpoint does not hold that file. */
  at(path: string, checkpoint: CheckpointId): Version | null {
    const located = this.#store.journal.find(checkpoint);
    return this.#completed(located && this.#versionAt([path, located]));
  }

  /** The same for the files as they are now, which `head` is the last checkpoint before. */
  now(path: string, head: CheckpointId, { snapshot, authors }: Unrecorded): Version | null {
    const parent = this.#store.journal.find(head);
    const item = this.#store.snapshots.view(snapshot).file(path);
    if (!parent || !item) return null;
    const author = this.#authorOf(path, parent, snapshot, authors);
    const writer = this.#writerOf(author, parent.end);
    const own = () => this.#placesBefore(path, parent, snapshot, writer.turn);
    const isBrought = wasGitUsed(this.#store, parent.entry, snapshot);
    return this.#completed(this.#newVersion({ path, item, writer }, own, isBrought ? Infinity : undefined));
  }

  /** For a file that the checkpoint lacks: its last version, and who deleted that. */
  deletionOf(path: string, checkpoint: CheckpointId): { readonly of: Version; readonly by: Writer } | null {
    const located = this.#store.journal.find(checkpoint);
    if (!located || this.#changes.fileAt(located.entry, path)) return null;
    const { at, parent } = this.#changes.lastChange(path, located);
    const last = parent && this.#completed(this.#versionAt([path, parent]));
    return last && { of: last, by: this.#writerAt(path, parent, at) };
  }

  /**
   * Who has taken each of some lines out of a file since it was `base`, other than by way of git, the latest first. The
   * lines are read as Latin-1.
   */
  removersOf(path: string, lines: readonly string[], base?: Item | null): Map<string, Writer[]> {
    const removers = new Map<string, Writer[]>();
    const sought = new Set(lines);
    let read = 0;
    for (const { before, after, writer } of this.#firstHandChanges(path)) {
      // The base may be a version that no checkpoint has.
      if (removers.size === sought.size && (!base || sought.size === 0 || read > VERSIONS_SEARCHED)) break;
      read++;
      const balance = new Map<string, number>();
      for (const [item, weight] of [
        [before, 1],
        [after, -1],
      ] as const) {
        const texts = item ? splitLines(this.#store.content(item).toString('latin1')) : [];
        for (const text of texts) if (sought.has(text)) balance.set(text, (balance.get(text) ?? 0) + weight);
      }
      for (const [text, removed] of balance)
        if (removed > 0) removers.set(text, [...(removers.get(text) ?? []), writer]);
      if (base && before?.id === base.id && removers.size === sought.size) break;
    }
    return removers;
  }

  /** Who last made a change of some kind to a file, other than by way of git. */
  lastToChange(path: string, test: (before: Item | null, after: Item | null) => boolean): Writer | undefined {
    for (const { before, after, writer } of this.#firstHandChanges(path)) if (test(before, after)) return writer;
    return undefined;
  }

  /** Those in this worktree come first, and within that the newest. */
  *#firstHandChanges(path: string): Generator<{ before: Item | null; after: Item | null; writer: Writer }> {
    const isHere = ({ store }: RecordedChange) => Number(store.place.id === this.#store.place.id);
    const changes = this.#recorded.before(path, Infinity).slice(0, EARLIER_SEARCHED);
    for (const { store, at } of changes.sort((a, b) => isHere(b) - isHere(a))) {
      const parent = at.entry.parent && store.journal.find(at.entry.parent, at.start);
      if (!parent || completionOf(at.entry)) continue;
      const writer = this.#of(store).#writerAt(path, parent, at);
      if (writer.by === 'git' || (writer.by !== 'agent' && wasGitUsed(store, parent.entry, at.entry))) continue;
      const [before = null, after = null] = [parent, at].map(({ entry }) => store.snapshots.view(entry).file(path));
      yield { before, after, writer };
    }
  }

  #of(store: Store): FileVersions {
    return this.#ofPlaces.get(store.place.id) ?? new FileVersions(this.#host, store, this);
  }

  /** `broughtAt` is its position in the journal, if git may have brought it. */
  #newVersion(facts: Omit<Version, 'sources'>, ownSources: () => FileAt[], broughtAt: number | undefined): Version {
    const { path, item } = facts;
    const changes = broughtAt === undefined ? [] : this.#recorded.before(path, broughtAt);
    const same = changes.find(({ content }) => content === item.id);
    const earlier = () =>
      changes
        .slice(0, EARLIER_SEARCHED)
        .flatMap(({ store, at, content }): EarlierVersion[] =>
          content ? [{ content, read: () => this.#completed(this.#of(store).#versionAt([path, at])) }] : [],
        );
    const version: Version = { ...facts, sources: [], earlier: changes.length > 0 ? earlier : undefined };
    const own = () => ownSources().map(([name, at]): FileAt => [name, at, this.#store]);
    this.#pending.push({ of: version, places: same ? [[path, same.at, same.store]] : own() });
    return version;
  }

  #completed(version: Version | null): Version | null {
    const versionAt = (place: FileAt) => this.#of(place[2] ?? this.#store).#versionAt(place) ?? [];
    for (let next = this.#pending.pop(); next; next = this.#pending.pop())
      next.of.sources.push(...next.places.flatMap(versionAt));
    return version;
  }

  #versionAt([path, upTo]: FileAt): Version | null {
    const item = this.#changes.fileAt(upTo.entry, path);
    if (!item) return null;
    const { at, parent } = this.#changes.lastChange(path, upTo);
    const key = `${at.entry.id} ${path}`;
    const known = this.#versions.get(key);
    if (known) return known;
    const writer = parent ? this.#writerAt(path, parent, at) : UNRECORDED;
    // A new worktree starts with files that git has checked out.
    const isBrought = parent
      ? !completionOf(at.entry) && wasGitUsed(this.#store, parent.entry, at.entry) && !this.#wroteItself(writer, at)
      : at.start > 0;
    const own = () => (parent ? this.#sourcesOf(path, parent, at, writer) : []);
    const version = this.#newVersion(
      { path, item, writer },
      own,
      isBrought && isLocal(at.entry) ? at.start : undefined,
    );
    this.#versions.set(key, version);
    return version;
  }

  /** A step that writes a file and commits it is its writer, even if a rewound step once wrote the same. */
  #wroteItself({ by, step }: Writer, { end }: InJournal): boolean {
    const tool = by === 'agent' && step ? toolOf(this.#store.journal.find(step, end)?.entry) : undefined;
    return tool !== undefined && onlyRecords(tool.command ?? tool.detail);
  }

  #authorOf(path: string, parent: InJournal, snapshot: Snapshot, authors: readonly Authorship[] | undefined) {
    const spans = spansBetween(parent.entry, snapshot, authors);
    return spans.find((span) => isInSpan(this.#store, span, path))?.author;
  }

  #writerAt(path: string, parent: InJournal, { entry, start }: InJournal): Writer {
    const { id, time, turn, git } = entry;
    if (isLocal(entry)) {
      const author = this.#authorOf(path, parent, entry, entry.authors);
      const writer = this.#bringerOf(path, author, entry) ?? this.#writerOf(author, start);
      return writer === UNRECORDED ? writer : { ...writer, step: writer.step ?? id, time };
    }
    // No authors are known of work from elsewhere. What a prompt's checkpoint recorded came before that prompt.
    if (turn && !opensTurn(entry))
      return { by: 'agent', turn: () => this.#store.journal.find(turn, start), step: id, time };
    return { by: entry.trigger === 'import' && git ? 'git' : 'uncertain', step: id, time };
  }

  /** A step that only runs git writes nothing itself. If it runs more, it is known to write only a file that it names. */
  #bringerOf(path: string, author: Authorship | undefined, end: Checkpoint): Writer | undefined {
    const effects = author?.step && stepEndedAt(end) === author.step ? toolOf(end)?.git : undefined;
    if (effects?.includes('brings')) return { by: 'git' };
    const tool =
      author?.step && effects?.includes('may-bring') ? toolOf(this.#store.journal.find(author.step)?.entry) : undefined;
    return tool && !(tool.command ?? tool.detail).includes(lastName(path)) ? { by: 'uncertain' } : undefined;
  }

  /** There is no author where a file only began to be captured. */
  #writerOf(author: Authorship | undefined, until: number): Writer {
    if (!author) return UNRECORDED;
    const { by, conversation, turn, step } = author;
    // An operation's only new lines are conflict markers. They count as the user's, who asked for it.
    if (by !== 'agent') return { by: by === 'rewind' ? 'user' : by };
    return { by, conversation, turnId: turn, turn: turn && (() => this.#store.journal.find(turn, until)), step };
  }

  #sourcesOf(path: string, parent: InJournal, at: InJournal, { turn }: Writer): FileAt[] {
    const before = this.#placesBefore(path, parent, at.entry, turn);
    const placeAt = (id: CheckpointId | undefined): FileAt[] => {
      const located = id && this.#store.journal.find(id, at.start);
      return located ? [[path, located]] : [];
    };
    const completes = completionOf(at.entry);
    if (!completes) return [...before, ...placeAt(foreignOf(at.entry)?.merged)];
    if (completes.kind === 'review') return [...before, ...this.#earlierPlaces(path, parent)];
    const isReturn = !makesNewContent(completes.kind);
    return isReturn ? [...placeAt(completes.target), ...before] : [...before, ...placeAt(this.#takenFrom(completes))];
  }

  /** A rejected hunk brings back lines that the file had before one of its latest changes. */
  #earlierPlaces(path: string, upTo: InJournal): FileAt[] {
    const places: FileAt[] = [];
    let earlier = this.#changes.lastChange(path, upTo).parent;
    for (; earlier && places.length < VERSIONS_SEARCHED; earlier = this.#changes.lastChange(path, earlier).parent)
      places.push([path, earlier]);
    return places;
  }

  /** The state whose lines a merge, a pick or a revert brings in. */
  #takenFrom({ kind, target }: Completion): CheckpointId | undefined {
    const named = kind === 'merge' ? undefined : this.#store.journal.find(target)?.entry;
    const [start, end] = (named && checkpointDetails(this.#store, named).between) ?? [];
    return (kind === 'revert' ? start : end)?.id ?? target;
  }

  /** The file just before a change, under whatever name it had. */
  #placesBefore(path: string, parent: InJournal, after: Snapshot, turn: Writer['turn']): FileAt[] {
    if (this.#changes.fileAt(parent.entry, path)) return [[path, parent]];
    const item = this.#store.snapshots.view(after).file(path);
    const renamed = this.#oldName(path, item, parent.entry, after);
    if (renamed !== undefined) return [[renamed, parent]];
    // An agent often writes the new file in one step, and deletes the old one in another.
    const start = turn?.();
    const replaced = start ? this.#oldName(path, item, start.entry, this.#endOfTurn(start) ?? after) : undefined;
    if (!start || replaced === undefined) return [];
    return [[replaced, this.#store.snapshots.view(parent.entry).file(replaced) ? parent : start]];
  }

  #oldName(path: string, item: Item | null, from: Snapshot, to: Snapshot): string | undefined {
    const key = [from.tree, from.extra, to.tree, to.extra].join();
    return this.#renames.remember(key, () => renameFinder(this.#store, from, to))(path, item);
  }

  #endOfTurn({ entry: start, end }: InJournal): Checkpoint | undefined {
    let last: Checkpoint | undefined;
    for (const { entry } of take(this.#store.journal.oldestFirst(end), LONGEST_TURN)) {
      if (entry.turn === start.id) last = entry;
      if (turnEndedAt(entry) === start.id || (opensTurn(entry) && entry.conversation === start.conversation)) break;
    }
    return last;
  }
}
