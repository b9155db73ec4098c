// The route from a checkpoint to the present, divided into the work that a rewind takes back and the work that stays.

import type { Change } from '../store/changes.ts';
import { reversed } from '../store/changes.ts';
import { intentOf, localOf, takenAt, toolOf } from '../store/checkpoint-facts.ts';
import type { Authorship, Checkpoint } from '../store/entries.ts';
import type { CheckpointId, ConversationId } from '../store/ids.ts';
import type { Snapshot } from '../store/snapshot.ts';
import type { Store } from '../store/store.ts';
import { type Item, sameItem } from '../store/trees.ts';
import { isFromAgent, precedesWork } from './boundaries.ts';
import { redirectsIn } from './checks.ts';
import { laterConversations } from './later-conversations.ts';
import { gitStateOf, wasOperationAborted, wasOperationEnded, wasStashed } from './recorded-changes.ts';
import { type FileRoute, isSameFile, type Route, type RouteSpan, routeToPresent, type Unrecorded } from './route.ts';
import { runsOf } from './spans.ts';

/** Someone who changed a file, from the owner's point of view. */
export type Party =
  | { readonly by: Exclude<Authorship['by'], 'agent'> }
  | { readonly by: 'agent'; readonly agent: string | undefined; readonly isAnother: boolean };

/**
 * Whose changes go back.
 *
 * - `agent`: the owner's alone.
 * - `default`: also those of conversations that began after it had ended, and files that were deleted in doubt.
 * - `everything`: every conversation's. The user's changes are then told apart only for the sake of private files.
 */
export type Reach = 'agent' | 'default' | 'everything';

export interface TakingBack extends Change {
  /** Changes of the user's that it would take along, and is not to. */
  readonly spares?: readonly Change[];
}

const UNCHANGED: FileRoute = { made: [], lost: [] };

const isByHand = ({ author, operation }: RouteSpan): boolean => author.by === 'user' && operation === undefined;

export class Ownership {
  readonly #store: Store;
  readonly #since: CheckpointId | null;
  readonly #owner: ConversationId | undefined;
  readonly #reach: Reach;
  readonly #route: Route;
  readonly #agents = new Map<string | undefined, string>();
  readonly #later: ReadonlySet<ConversationId>;
  readonly #laterIds: ReadonlySet<CheckpointId>;
  readonly #undoings = new Map<string, RouteSpan[]>();
  /** The checkpoint that the route starts at and all later ones, oldest first. */
  readonly checkpoints: readonly Checkpoint[];

  /** `owner` is the conversation that is being rewound. `since` is null in a project with no checkpoint yet. */
  constructor(
    store: Store,
    since: CheckpointId | null,
    now: Unrecorded,
    owner: ConversationId | undefined,
    reach: Reach,
  ) {
    this.#store = store;
    this.#since = since;
    this.#owner = owner;
    this.#reach = reach;
    this.#route = since ? routeToPresent(store, since, now) : { files: new Map(), checkpoints: [] };
    const all = this.#route.checkpoints;
    for (const { conversation, anchor } of all) if (anchor) this.#agents.set(conversation, anchor.agent);
    this.checkpoints = all.slice(all.findIndex(({ id }) => id === since));
    this.#laterIds = new Set(this.checkpoints.map(({ id }) => id));
    // Going back to before an operation is about that operation, so it never takes other conversations' work with it.
    const takesLater = reach === 'default' && !intentOf(this.checkpoints[0]);
    this.#later = takesLater ? laterConversations(this.checkpoints, owner) : new Set();
  }

  /** Whether the work of a conversation goes back. */
  takes(conversation: ConversationId | undefined): boolean {
    if (this.#reach === 'everything' || conversation === this.#owner) return true;
    return conversation !== undefined && this.#later.has(conversation);
  }

  /** A background job of a turn from before the target, which is kept, has done it. */
  isOfKeptTurn({ conversation, turn }: Pick<Authorship, 'conversation' | 'turn'>): boolean {
    const [target] = this.checkpoints;
    if (this.#reach === 'everything' || !target || !precedesWork(target) || conversation !== this.#owner) return false;
    return turn !== undefined && turn !== target.turn && !this.#laterIds.has(turn);
  }

  /** Someone has changed one of these files by other means than an operation, and that goes back. */
  hasWorkIn(paths: readonly string[]): boolean {
    const isWork = (path: string, span: RouteSpan) =>
      span.operation === undefined && (this.#reach === 'everything' || this.#goes(span, path));
    return paths.some((path) => this.routeOf(path).made.some((span) => isWork(path, span)));
  }

  paths(): Iterable<string> {
    return this.#route.files.keys();
  }

  routeOf(path: string): FileRoute {
    return this.#route.files.get(path) ?? UNCHANGED;
  }

  /** Who has changed a file since the route's start. A change that has been lost meanwhile counts as a rewind's. */
  partiesTo(path: string, onlyGoing: boolean): Party[] {
    const { made, lost } = onlyGoing ? this.#going(path) : this.routeOf(path);
    const rewind: Party[] = lost.length > 0 ? [{ by: 'rewind' }] : [];
    const work = made.filter((span) => !this.#undoingsIn(path).includes(span));
    return [...rewind, ...work.map((span) => this.#partyOf(span))];
  }

  /** The changes to a file that do not go back. */
  stayingIn(path: string): RouteSpan[] {
    return this.routeOf(path).made.filter((span) => !this.#goes(span, path));
  }

  /** Who made the last change to a file that stays. Undefined if none does. */
  lastStaying(path: string): Party | undefined {
    const { made, lost } = this.routeOf(path);
    const last = made.findLast((span) => !this.#goes(span, path));
    if (last) return this.#partyOf(last);
    return lost.some((span) => !this.#returns(span, path)) ? { by: 'rewind' } : undefined;
  }

  /** A change to the file stays, although it may be the work that goes back. */
  isInDoubt(path: string): boolean {
    return this.routeOf(path).made.some((span) => this.#mayBeTaken(span) && !this.#goes(span, path));
  }

  /**
   * The changes that take the work in a file back: what it has made since goes, and what it has lost returns. What a
   * rewind among that work had brought back of the user's is spared, unless that very rewind is being undone.
   */
  wayBack(path: string): TakingBack[] {
    const { made, lost } = this.#going(path);
    const runs = (spans: readonly RouteSpan[]) => runsOf(this.#store, path, spans);
    const shares = made.flatMap(({ operation, usersShare = [] }, index) =>
      operation === this.#since ? [] : usersShare.map((span) => ({ span, run: runs(made.slice(0, index + 1)).length })),
    );
    const going = reversed(runs(made)).map((change, index, all) => ({
      ...change,
      spares: runs([...new Set(shares.flatMap(({ span, run }) => (run === all.length - index ? span : [])))]),
    }));
    return [...going, ...runs(lost.filter((span) => !shares.some((share) => share.span === span)))];
  }

  /** Whether only the owner has changed a file since it was in the given state. Undefined if nobody is known to have. */
  onlyOwnerSince(path: string, state: Item | null): boolean | undefined {
    const route = this.#route.files.get(path);
    if (!route) return undefined;
    if (route.lost.length > 0) return false;
    const foreign = route.made.findLast((span) => !this.#goes(span, path));
    return !foreign || sameItem(this.#store.snapshots.view(foreign.to).file(path), state);
  }

  /**
   * The stretches in which the work that goes back may have written anything. Nobody is recorded for a folder, or for a
   * file that is not captured, so this is all that tells whose such a change is.
   */
  stretchesOfWork(present: Snapshot): (readonly [from: Snapshot, to: Snapshot])[] {
    const busy = new Set<ConversationId | undefined>();
    const coarseTurns = new Set<CheckpointId | undefined>();
    return this.checkpoints.flatMap((checkpoint, index) => {
      const { id, trigger, turn, conversation } = checkpoint;
      const tool = toolOf(checkpoint);
      const coarse = takenAt(checkpoint, 'prompt', 'pre-tool')?.coarse;
      const begins = intentOf(checkpoint);
      if (coarse) coarseTurns.add(id);
      const isInCoarseTurn = coarseTurns.has(turn) && trigger !== 'stop';
      if (
        isInCoarseTurn ||
        (trigger === 'pre-tool' && (!tool?.onlyChecks || redirectsIn(tool.command ?? tool.detail).length > 0))
      )
        busy.add(conversation);
      else if (isFromAgent(checkpoint)) busy.delete(conversation);
      const isOperation = begins !== undefined && (index === 0 || this.takes(conversation));
      const isWork = isOperation || [...busy].some((one) => this.takes(one));
      return isWork ? [[checkpoint, this.checkpoints[index + 1] ?? present] as const] : [];
    });
  }

  #going(path: string): FileRoute {
    const { made, lost } = this.routeOf(path);
    return {
      made: made.filter((span) => this.#goes(span, path)),
      lost: lost.filter((span) => this.#returns(span, path)),
    };
  }

  #goes(span: RouteSpan, path: string): boolean {
    return this.#goesItself(span, path) || this.#undoingsIn(path).includes(span);
  }

  #goesItself(span: RouteSpan, path: string): boolean {
    return this.#isTaken(span, path) && !this.isOfJob(span);
  }

  /**
   * The user's changes that only put a file back as it was before some of the work that goes, as an agent's own rewind
   * does, or the end of its rebase. They hold nothing of the user's, and would conflict with the rest of that work if
   * they stayed. A stash is none if the user has changed the file again, since that may have brought the work back.
   */
  #undoingsIn(path: string): RouteSpan[] {
    const known = this.#undoings.get(path);
    if (known) return known;
    const undoings: RouteSpan[] = [];
    let going: RouteSpan[] = [];
    const { made } = this.routeOf(path);
    const lastByHand = made.findLast(isByHand);
    const undoes = (span: RouteSpan) =>
      (isByHand(span) || (span.author.by === 'git' && wasOperationEnded(this.#store, span.from, span.to))) &&
      going.some(({ from }) => isSameFile(this.#store, path, from, span.to)) &&
      (span === lastByHand || !wasStashed(this.#store, span.from, span.to));
    for (const span of made) {
      if (this.#goesItself(span, path)) going.push(span);
      else if (undoes(span)) undoings.push(span);
      else going = [];
    }
    this.#undoings.set(path, undoings);
    return undoings;
  }

  /** A span from before the target is on the route only because an operation has brought it back. */
  isOfJob({ author, checkpoint }: RouteSpan): boolean {
    const isSince = !checkpoint || (checkpoint.id !== this.#since && this.#laterIds.has(checkpoint.id));
    return isSince && author.by === 'agent' && this.isOfKeptTurn(author);
  }

  /** The operation that is being taken back goes, and so does what the conversation's own rewinds had to merge. */
  #isTaken(span: RouteSpan, path: string): boolean {
    const { author, operation, reverts, hasHeadMoved, to } = span;
    if (operation === this.#since || (reverts && this.#goesBackToo(reverts))) return true;
    if (author.by === 'agent' || author.by === 'rewind') return this.takes(author.conversation);
    if (author.by === 'git' && this.#abortsTakenWork(span)) return true;
    // Bringing back a deleted file loses nothing, whoever deleted it. If git did, it belongs to another commit.
    const mayComeBack = this.#reach !== 'agent' && this.#mayBeTaken(span) && !hasHeadMoved;
    return mayComeBack && !this.#store.snapshots.view(to).file(path);
  }

  /** The abort of a rebase that a rewound step began only checks out again what that step had by then. */
  #abortsTakenWork({ from, to, checkpoint }: RouteSpan): boolean {
    if (!wasOperationAborted(this.#store, from, to)) return false;
    const earlier = this.checkpoints.slice(
      0,
      checkpoint ? Math.max(0, this.checkpoints.indexOf(checkpoint)) : undefined,
    );
    const lastWithout = earlier.findLastIndex((each) => !gitStateOf(this.#store, each)?.operation);
    const begun = lastWithout === -1 ? undefined : localOf(earlier[lastWithout + 1])?.gitChangedBy;
    return begun !== undefined && this.takes(begun.conversation);
  }

  /** For a change that an operation has taken away since. The user's own come back too, as they were part of the target. */
  #returns(span: RouteSpan, path: string): boolean {
    return this.#isTaken(span, path) || (this.#reach !== 'agent' && span.author.conversation === undefined);
  }

  #mayBeTaken({ author: { by, among = [] } }: RouteSpan): boolean {
    return by === 'uncertain' && among.some((conversation) => this.takes(conversation));
  }

  /** A revert of work that is being taken back goes with it. Left alone, it would conflict with that. */
  #goesBackToo(work: Checkpoint): boolean {
    return this.takes(work.conversation) && this.#laterIds.has(work.id);
  }

  #partyOf({ author: { by, conversation }, reverts }: RouteSpan): Party {
    if (reverts && this.#goesBackToo(reverts)) return { by: 'rewind' };
    if (by !== 'agent') return { by };
    const isAnother = this.#owner !== undefined && conversation !== this.#owner;
    return { by, agent: this.#agents.get(conversation), isAnother };
  }
}
