// "One commit a turn", for `publish` and for the store's readable history.
//
// Turns overlap, and the user edits meanwhile, so a commit cannot be a checkpoint as it stands. Each author's changes
// are gathered in a draft, and a commit is the commit before it plus one draft:
//
//   A: prompt   B: prompt   B writes two.txt   you write mine.txt   A writes one.txt   B: stop   A: stop
//   commits:    "Your edits" (mine.txt),  B (two.txt),  A (one.txt)
//
// When someone changes a file that is in another's draft, that draft is committed first. Its turn then has two
// commits, and still each holds only its author's lines.

import { HOUR } from '../base/durations.ts';
import { ancestors } from '../base/project-paths.ts';
import { completionOf, localOf } from '../store/checkpoint-facts.ts';
import type { Authorship, Checkpoint } from '../store/entries.ts';
import type { Store } from '../store/store.ts';
import type { Item } from '../store/trees.ts';
import { endsEarlierTurns, isPrompt, opensTurn, turnEndedAt } from './boundaries.ts';
import { Timeline } from './timeline.ts';

export type CommitSubject =
  | { readonly kind: 'turn'; readonly start: Checkpoint }
  | { readonly kind: 'edits'; readonly by: Authorship['by'] }
  | { readonly kind: 'save' | 'operation' };

export interface Commit {
  readonly subject: CommitSubject;
  /** The last checkpoint that went into it. */
  readonly checkpoint: Checkpoint;
  /** What it changes in the commit before it. Null takes a file out. */
  readonly files: ReadonlyMap<string, Item | null>;
  /** Nothing is held back for a later commit, so its files are all those of its checkpoint. */
  readonly isWhole: boolean;
}

/** The paths that one author changed in one checkpoint. */
export interface Share {
  readonly author: Authorship;
  readonly paths: readonly string[];
}

interface Draft {
  readonly subject: CommitSubject;
  checkpoint: Checkpoint;
  files: Map<string, Item | null>;
  /** The folders that hold those files. */
  folders: Set<string>;
  /** A turn gets a commit even if it changed nothing, for its conversation. */
  isOwed: boolean;
}

/** A turn with no checkpoint for this long is taken to have ended, although no hook has said so. */
const LONGEST_SILENCE = 2 * HOUR;

const newDraft = (subject: CommitSubject, checkpoint: Checkpoint): Draft => ({
  subject,
  checkpoint,
  files: new Map(),
  folders: new Set(),
  isOwed: false,
});

/** A file and a folder of the same name are in each other's way too. */
const isInTheWay = ({ files, folders }: Draft, path: string): boolean =>
  files.has(path) || folders.has(path) || ancestors(path).some((folder) => files.has(folder));

export class CommitGrouper {
  readonly #store: Store;
  /** By turn, or for other edits by their kind of author. The one that was last added to comes last. */
  readonly #drafts = new Map<string, Draft>();
  #ready: Commit[] = [];

  constructor(store: Store) {
    this.#store = store;
  }

  /** Nothing is waiting, so a new grouper could take over from here. */
  get isIdle(): boolean {
    return this.#drafts.size === 0;
  }

  /** Takes the next checkpoint, oldest first, and returns the commits that it completes. */
  add(checkpoint: Checkpoint, shares: readonly Share[]): Commit[] {
    for (const { author, paths } of shares) this.#makeWay(keyOf(author), paths);
    const own = completionOf(checkpoint) ? newDraft({ kind: 'operation' }, checkpoint) : undefined;
    for (const { author, paths } of shares)
      this.#fill((author.by === 'rewind' && own) || this.#draftOf(author, checkpoint), checkpoint, paths);
    this.#closeTurns(checkpoint);

    if (own) this.#commit(own);
    else if (checkpoint.trigger === 'manual') this.#save(checkpoint);
    else if (checkpoint.trigger === 'safety') this.#commitAll();
    else if (checkpoint.trigger === 'watch' || opensTurn(checkpoint)) this.#commitEdits();
    if (isPrompt(checkpoint) && opensTurn(checkpoint))
      this.#drafts.set(checkpoint.id, { ...newDraft({ kind: 'turn', start: checkpoint }, checkpoint), isOwed: true });

    const last = this.#ready.at(-1);
    const isWhole =
      last?.checkpoint === checkpoint && [...this.#drafts.values()].every(({ files }) => files.size === 0);
    if (last && isWhole) this.#ready[this.#ready.length - 1] = { ...last, isWhole };
    return this.#take();
  }

  /** Commits the changes of whatever is still going on. */
  finish(): Commit[] {
    this.#commitAll();
    return this.#take();
  }

  #take(): Commit[] {
    const ready = this.#ready;
    this.#ready = [];
    return ready;
  }

  #draftOf(author: Authorship, checkpoint: Checkpoint): Draft {
    const key = keyOf(author);
    const draft = this.#drafts.get(key) ?? newDraft(this.#subjectOf(author), checkpoint);
    this.#drafts.delete(key);
    this.#drafts.set(key, draft);
    return draft;
  }

  #subjectOf({ by, turn }: Authorship): CommitSubject {
    const start = by === 'agent' ? Timeline.of(this.#store).find(turn) : undefined;
    return start ? { kind: 'turn', start } : { kind: 'edits', by };
  }

  /** Commits every other author's draft that has one of these paths, so that no commit mixes two authors' lines. */
  #makeWay(key: string, paths: readonly string[]): void {
    for (const [other, draft] of [...this.#drafts]) {
      if (other !== key && paths.some((path) => isInTheWay(draft, path))) this.#commitSoFar(other, draft);
    }
  }

  /** Only what is in the tree is committed, so never an ignored file that the agent edited. */
  #fill(draft: Draft, checkpoint: Checkpoint, paths: readonly string[]): void {
    draft.checkpoint = checkpoint;
    for (const path of paths) {
      draft.files.set(path, this.#store.trees.fileAt(checkpoint.tree, path));
      for (const folder of ancestors(path)) draft.folders.add(folder);
    }
  }

  #closeTurns(checkpoint: Checkpoint): void {
    for (const [key, draft] of [...this.#drafts]) {
      if (draft.subject.kind !== 'turn') continue;
      const { start } = draft.subject;
      if (turnEndedAt(checkpoint) === start.id) {
        draft.checkpoint = checkpoint;
        draft.isOwed = true;
      } else if (!hasEnded(start, draft.checkpoint, checkpoint)) continue;
      this.#drafts.delete(key);
      if (draft.files.size === 0 && !draft.isOwed) continue;
      this.#commitEdits();
      this.#commit(draft);
    }
  }

  /** The user's own edits take the save's message. */
  #save(checkpoint: Checkpoint): void {
    const edits = this.#drafts.get('user');
    this.#drafts.delete('user');
    this.#commitAll();
    this.#commit({ ...(edits ?? newDraft({ kind: 'save' }, checkpoint)), subject: { kind: 'save' }, checkpoint });
  }

  #commitEdits(): void {
    for (const [key, draft] of [...this.#drafts]) {
      if (draft.subject.kind !== 'turn') this.#commitSoFar(key, draft);
    }
  }

  #commitAll(): void {
    for (const [key, draft] of [...this.#drafts]) this.#commitSoFar(key, draft);
  }

  /** A turn keeps an empty draft, since it may go on. */
  #commitSoFar(key: string, draft: Draft): void {
    if (draft.files.size > 0) this.#commit(draft);
    if (draft.subject.kind === 'turn') this.#drafts.set(key, newDraft(draft.subject, draft.checkpoint));
    else this.#drafts.delete(key);
  }

  #commit({ subject, checkpoint, files }: Draft): void {
    this.#ready.push({ subject, checkpoint, files, isWhole: false });
  }
}

const keyOf = ({ by, turn }: Authorship): string => (by === 'agent' ? (turn ?? by) : by);

/**
 * Whether a turn must be over by `now`, although no hook has told of its end. `latest` is its draft's last checkpoint.
 */
function hasEnded(start: Checkpoint, latest: Checkpoint, now: Checkpoint): boolean {
  if (now.conversation === start.conversation && endsEarlierTurns(now)) return true;
  if (start.anchor && localOf(now)?.lapsed?.includes(start.anchor.session)) return true;
  return now.turn !== start.id && Date.parse(now.time) - Date.parse(latest.time) > LONGEST_SILENCE;
}
