// The route from a checkpoint to the present, seen from one conversation: what is its own work, and what is not.

import type { Change } from '../store/changes.ts';
import { reversed } from '../store/changes.ts';
import type { Authorship, Checkpoint } from '../store/entries.ts';
import type { CheckpointId, ConversationId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import { type Item, sameItem } from '../store/trees.ts';
import { type FileRoute, type Route, type RouteSpan, routeToPresent, type Unrecorded } from './route.ts';
import { runsOf } from './spans.ts';

/** Someone who changed a file, from the owner's point of view. */
export type Party =
  | { readonly by: Exclude<Authorship['by'], 'agent'> }
  | { readonly by: 'agent'; readonly agent: string | undefined; readonly isAnother: boolean };

const UNCHANGED: FileRoute = { made: [], lost: [] };

export class Ownership {
  readonly #store: Store;
  readonly #since: CheckpointId | null;
  readonly #owner: ConversationId | undefined;
  readonly #route: Route;
  readonly #agents = new Map<string | undefined, string>();
  #laterIds: Set<CheckpointId> | undefined;

  /** `owner` is the conversation that is being rewound. `since` is null in a project with no checkpoint yet. */
  constructor(store: Store, since: CheckpointId | null, now: Unrecorded, owner: ConversationId | undefined) {
    this.#store = store;
    this.#since = since;
    this.#owner = owner;
    this.#route = since ? routeToPresent(store, since, now) : { files: new Map(), checkpoints: [] };
    for (const { conversation, anchor } of this.#route.checkpoints) {
      if (anchor) this.#agents.set(conversation, anchor.agent);
    }
  }

  /** The other conversations that have changed files, or may have. */
  get others(): ConversationId[] {
    const spans = [...this.#route.files.values()].flatMap(({ made, lost }) => [...made, ...lost]);
    const named = spans
      .filter((span) => !this.#isOwners(span))
      .flatMap(({ author }) => author.among ?? author.conversation ?? []);
    return [...new Set(named)].filter((conversation) => conversation !== this.#owner);
  }

  /** The checkpoint that the route starts at and all later ones, oldest first. */
  get checkpoints(): readonly Checkpoint[] {
    const { checkpoints } = this.#route;
    return checkpoints.slice(checkpoints.findIndex(({ id }) => id === this.#since));
  }

  /** Someone has changed one of these files by other means than an operation. */
  hasWorkIn(paths: readonly string[]): boolean {
    return paths.some((path) => this.routeOf(path).made.some(({ operation }) => operation === undefined));
  }

  paths(): Iterable<string> {
    return this.#route.files.keys();
  }

  routeOf(path: string): FileRoute {
    return this.#route.files.get(path) ?? UNCHANGED;
  }

  /** Who has changed a file since the route's start. A change that has been lost meanwhile counts as a rewind's. */
  partiesTo(path: string, onlyOwner: boolean): Party[] {
    const { made, lost } = this.routeOf(path);
    const counts = (span: RouteSpan) => !onlyOwner || this.#isOwners(span);
    const rewind: Party[] = lost.some(counts) ? [{ by: 'rewind' }] : [];
    return [...rewind, ...made.filter(counts).map((span) => this.#partyOf(span))];
  }

  /** The last party but the owner to have changed a file. */
  lastOtherParty(path: string): Party {
    const { made, lost } = this.routeOf(path);
    const last = made.findLast((span) => !this.#isOwners(span));
    if (last) return this.#partyOf(last);
    return { by: lost.length > 0 ? 'rewind' : 'user' };
  }

  /** The changes that take the owner's share of a file back: what it has made since goes, and what it has lost returns. */
  ownersWayBack(path: string): Change[] {
    const { made, lost } = this.routeOf(path);
    const runs = (spans: readonly RouteSpan[]) =>
      runsOf(
        this.#store,
        path,
        spans.filter((span) => this.#isOwners(span)),
      );
    return [...reversed(runs(made)), ...runs(lost)];
  }

  /** Whether only the owner has changed a file since it was in the given state. Undefined if nobody is known to have. */
  onlyOwnerSince(path: string, state: Item | null): boolean | undefined {
    const route = this.#route.files.get(path);
    if (!route) return undefined;
    if (route.lost.length > 0) return false;
    const foreign = route.made.findLast((span) => !this.#isOwners(span));
    return !foreign || sameItem(this.#store.snapshots.view(foreign.to).file(path), state);
  }

  /** The operation that is being taken back counts as the owner's, and so does what its own rewinds had to merge. */
  #isOwners({ author: { by, conversation }, operation, reverts }: RouteSpan): boolean {
    if (reverts && this.#goesBackToo(reverts)) return true;
    return operation === this.#since || ((by === 'agent' || by === 'rewind') && conversation === this.#owner);
  }

  /** A revert of work that is being taken back goes with it. Left alone, it would conflict with that. */
  #goesBackToo(work: Checkpoint): boolean {
    this.#laterIds ??= new Set(this.checkpoints.map(({ id }) => id));
    return work.conversation === this.#owner && this.#laterIds.has(work.id);
  }

  #partyOf({ author: { by, conversation }, reverts }: RouteSpan): Party {
    if (reverts && this.#goesBackToo(reverts)) return { by: 'rewind' };
    if (by !== 'agent') return { by };
    const isAnother = this.#owner !== undefined && conversation !== this.#owner;
    return { by, agent: this.#agents.get(conversation), isAnother };
  }
}
