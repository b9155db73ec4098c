// Who has changed what since a checkpoint, up to and including the changes that no checkpoint has yet.

import { checkpointsNewestFirst } from '../../model/lineage.ts';
import { pathsOf, runsOf, type Span, spansBetween, spansByPath, spansOf } from '../../model/spans.ts';
import type { Change } from '../../store/changes.ts';
import type { Authorship, Checkpoint, CheckpointId, GitHead } from '../../store/entries.ts';
import { isReversal } from '../../store/entries.ts';
import { DamagedObject } from '../../store/objects.ts';
import { type Snapshot, snapshotOf } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { type Item, sameItem } from '../../store/trees.ts';
import type { Claim } from '../capture/authorship.ts';
import { authorsSinceHead } from '../capture/checkpoint.ts';
import type { Project } from '../context.ts';
import { isMerging } from './plan.ts';

export interface Present {
  readonly snapshot: Snapshot;
  readonly git: GitHead | undefined;
  readonly claims: readonly Claim[];
}

/** A merge, a revert or a restore of some paths is the user's own edit, and so is taking one back. */
function isUsersEdit(store: Store, safety: CheckpointId): boolean {
  const operation = store.journal.find(safety)?.entry.begins;
  if (operation && isReversal(operation.kind)) return isUsersEdit(store, operation.target);
  return operation !== undefined && (isMerging(operation.kind) || operation.paths !== undefined);
}

function withUsersEdits(store: Store, checkpoint: Checkpoint): Checkpoint {
  const { completes, authors } = checkpoint;
  if (!completes || !authors || !isUsersEdit(store, completes.safety)) return checkpoint;
  const asUsers = ({ files, paths }: Authorship): Authorship => ({ by: 'user', files, paths });
  return { ...checkpoint, authors: authors.map((author) => (author.by === 'rewind' ? asUsers(author) : author)) };
}

export class Ownership {
  readonly present: Snapshot;
  readonly #project: Project;
  readonly #owner: string | undefined;
  readonly #spans: readonly Span[];
  readonly #byPath: ReadonlyMap<string, Span[]>;
  readonly #agents = new Map<string | undefined, string>();

  /** `owner` is the conversation being rewound. Its own earlier rewinds count as its work, and for an undo all operations do. */
  constructor(
    project: Project,
    since: CheckpointId | null,
    present: Present,
    owner: string | undefined,
    isUndo = false,
  ) {
    const { store } = project;
    const later: Checkpoint[] = [];
    for (const checkpoint of checkpointsNewestFirst(store)) {
      later.push(isUndo ? checkpoint : withUsersEdits(store, checkpoint));
      if (checkpoint.anchor) this.#agents.set(checkpoint.conversation, checkpoint.anchor.agent);
      if (checkpoint.id === since || since === null) break;
    }
    const [head] = later;
    const unrecorded = authorsSinceHead(project, present.snapshot, present.claims, present.git);
    const spans = [
      ...spansOf(later.toReversed()),
      ...(head ? spansBetween(snapshotOf(head), present.snapshot, unrecorded) : []),
    ];
    this.present = present.snapshot;
    this.#project = project;
    this.#owner = owner;
    this.#spans = spans.filter((span) => isReadable(project, span));
    this.#byPath = spansByPath(store, this.#spans);
  }

  /** Another session has changed files, or may have. */
  get othersWorked(): boolean {
    const isOther = (conversation: string | undefined) => conversation !== undefined && conversation !== this.#owner;
    return this.#spans.some(({ author }) => isOther(author.conversation) || author.among?.some(isOther));
  }

  /** Someone has changed one of these files by other means than an operation of ours. */
  hasWorkIn(paths: readonly string[]): boolean {
    return paths.some((path) => this.#byPath.get(path)?.some(({ author }) => author.by !== 'rewind'));
  }

  paths(): Iterable<string> {
    return this.#byPath.keys();
  }

  /** Whose changes to a file are taken back, in words. */
  describe(path: string, onlyOwners: boolean): string {
    const spans = this.#byPath.get(path)?.filter(({ author }) => !onlyOwners || this.#isOwners(author));
    return [...new Set(spans?.map(({ author }) => this.#nameOf(author)))].join(', ');
  }

  lastAuthor(path: string): string {
    const last = this.#byPath.get(path)?.findLast(({ author }) => !this.#isOwners(author));
    return last ? this.#nameOf(last.author) : 'you';
  }

  /** The owner's changes to a file, oldest first. */
  ownersChanges(path: string): Change[] {
    const own = this.#byPath.get(path)?.filter(({ author }) => this.#isOwners(author));
    return runsOf(this.#project.store, path, own ?? []);
  }

  /** Whether only the owner has changed a file since it was in the given state. Undefined if nobody is known to have. */
  onlyOwnerSince(path: string, state: Item | null): boolean | undefined {
    const spans = this.#byPath.get(path);
    const foreign = spans?.findLast(({ author }) => !this.#isOwners(author));
    return spans && (!foreign || sameItem(this.#project.store.snapshots.view(foreign.to).file(path), state));
  }

  #isOwners({ by, conversation }: Authorship): boolean {
    return (by === 'agent' || by === 'rewind') && conversation === this.#owner;
  }

  #nameOf({ by, conversation }: Authorship): string {
    if (by !== 'agent') return { user: 'you', git: 'you or git', uncertain: 'uncertain', rewind: 'a rewind' }[by];
    const agent = this.#agents.get(conversation) ?? 'an agent';
    return conversation === this.#owner || this.#owner === undefined ? agent : `another ${agent} session`;
  }
}

/** Damage to a checkpoint in between must not bar the way to a sound one. Its changes then count as nobody's. */
function isReadable({ store }: Project, span: Span): boolean {
  try {
    pathsOf(store, span);
    return true;
  } catch (error) {
    if (error instanceof DamagedObject) return false;
    throw error;
  }
}
