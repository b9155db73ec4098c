// Whose changes lie between two states of the files.
//
// The journal between them also holds detours: work that was rewound, and visits to other branches. An operation has
// no work of its own, so when it puts a file back as it was at its target, that file's past is the target's past. The
// route leaves the detours out, file by file:
//
//   1 Claude writes a.ts
//   2 Claude writes b.ts
//   3 Codex writes c.ts
//   4 branch from before 1     deletes a.ts, b.ts and c.ts
//   5 switch back to main      brings them back as they were at 3
//
// From 1 to 5, the route is "Claude made b.ts, Codex made c.ts", and a.ts has none. Taking back Claude's work since 1
// deletes b.ts alone. From 3 to 4 nothing was made, and all three were lost.

import { sameHead } from '../adapters/git/repository.ts';
import { stateAt } from '../store/changes.ts';
import { authorsOf, intentOf, isLocal, stepEndedAt } from '../store/checkpoint-facts.ts';
import {
  type Authorship,
  type Checkpoint,
  type GitHead,
  type Intent,
  isReversal,
  makesNewContent,
} from '../store/entries.ts';
import type { CheckpointId } from '../store/ids.ts';
import { DamagedObject } from '../store/objects.ts';
import type { Snapshot } from '../store/snapshot.ts';
import type { Store } from '../store/store.ts';
import { sameItem } from '../store/trees.ts';
import { isFromAgent } from './boundaries.ts';
import { type Span, spansBetween, spansByPath } from './spans.ts';
import { Timeline } from './timeline.ts';

export interface RouteSpan extends Span {
  /** The checkpoint that recorded it. Undefined for changes that none has yet. */
  readonly checkpoint: Checkpoint | undefined;
  /** Git's HEAD moved meanwhile. */
  readonly hasHeadMoved: boolean;
  /** The safety checkpoint of the operation that wrote it, if one did. */
  readonly operation: CheckpointId | undefined;
  /** For a revert of an agent's work, or an undo of one: the checkpoint at which that turn or step began. */
  readonly reverts?: Checkpoint;
  /** For a rewind that had to merge the file: the user's own changes that it brought back, and that are part of it. */
  readonly usersShare?: readonly RouteSpan[];
}

/** Both lists are oldest first. */
export interface FileRoute {
  /** The changes that the later state has and the earlier has not. */
  readonly made: readonly RouteSpan[];
  /** Those that the earlier state has, and an operation has since taken away. */
  readonly lost: readonly RouteSpan[];
}

export interface Route {
  readonly files: ReadonlyMap<string, FileRoute>;
  /** All the checkpoints that had to be read, oldest first. */
  readonly checkpoints: readonly Checkpoint[];
}

/** The files as they are now, with who has changed them since the newest checkpoint. */
export interface Unrecorded {
  readonly snapshot: Snapshot;
  readonly authors: readonly Authorship[];
  readonly git?: GitHead;
}

interface Link extends RouteSpan {
  readonly position: number;
  /** Where the operation that wrote it was going. */
  readonly target: number | undefined;
  /** That operation brings back the user's changes that its target had. */
  readonly returnsUsers?: boolean;
}

/** These operations make new content from the present files on request, so they count as the user's own edits. */
const isEdit = ({ kind, paths }: Intent): boolean =>
  makesNewContent(kind) || (kind === 'restore' && paths !== undefined);

/** The operation itself if it is an edit. For an undo or a redo, the edit that it reverses, if that was one. */
function editBehind(store: Store, intent: Intent | undefined): Intent | undefined {
  if (intent && isReversal(intent.kind)) return editBehind(store, intentOf(Timeline.of(store).find(intent.target)));
  return intent && isEdit(intent) ? intent : undefined;
}

function revertedWork(store: Store, edit: Intent | undefined): Checkpoint | undefined {
  const target = edit?.kind === 'revert' ? Timeline.of(store).find(edit.target) : undefined;
  if (!target || !isFromAgent(target)) return undefined;
  return target.trigger === 'pre-tool'
    ? target
    : (Timeline.of(store).find(stepEndedAt(target) ?? target.turn) ?? undefined);
}

const returnsToTarget = (intent: Intent | undefined): intent is Intent => !!intent?.code && !isEdit(intent);

/** Reads back to the oldest of some checkpoints, and on to the target of any operation that is met on the way. */
function readBackTo(store: Store, ends: readonly CheckpointId[]): Checkpoint[] {
  const wanted = new Set(ends);
  const read: Checkpoint[] = [];
  for (const checkpoint of Timeline.of(store).withForeign()) {
    wanted.delete(checkpoint.id);
    if (isLocal(checkpoint)) read.push(checkpoint);
    const intent = intentOf(checkpoint);
    if (returnsToTarget(intent)) wanted.add(intent.target);
    if (wanted.size === 0) break;
  }
  return read.reverse();
}

/**
 * Every span of the checkpoints, with its position. The operation that begins at `literal` is not taken for a detour.
 */
function linksOf(store: Store, checkpoints: readonly Checkpoint[], now?: Unrecorded, literal?: CheckpointId): Link[] {
  const positions = new Map(checkpoints.map(({ id }, position) => [id, position]));
  return checkpoints.flatMap((parent, index) => {
    const checkpoint = checkpoints[index + 1];
    const [snapshot, authors] = checkpoint ? [checkpoint, authorsOf(checkpoint)] : [now?.snapshot, now?.authors];
    if (!snapshot) return [];
    const { git } = checkpoint ?? now ?? {};
    const hasHeadMoved = git !== undefined && !sameHead(parent.git, git);
    return spansBetween(parent, snapshot, authors).map((span): Link => {
      const link = { ...span, checkpoint, hasHeadMoved, position: index + 1, operation: undefined, target: undefined };
      if (span.author.by !== 'rewind') return link;
      const intent = intentOf(parent);
      if (parent.id === literal) return { ...link, operation: parent.id };
      const { files, paths } = span.author;
      const edit = editBehind(store, intent);
      return {
        ...link,
        author: edit ? { by: 'user', files, paths } : span.author,
        reverts: revertedWork(store, edit),
        operation: parent.id,
        target: returnsToTarget(intent) ? positions.get(intent.target) : undefined,
        returnsUsers: !intent?.onlyAgent,
      };
    });
  });
}

export function isSameFile(store: Store, path: string, a: Snapshot, b: Snapshot): boolean {
  try {
    // An ignored file that the agent edited later was restored to its first capture, so that is what counts.
    const [first, second] = [stateAt(store, a, path), stateAt(store, b, path)];
    return first.kind !== 'unknown' && second.kind !== 'unknown' && sameItem(first.item, second.item);
  } catch (error) {
    if (error instanceof DamagedObject) return false;
    throw error;
  }
}

/** The changes that one file's state at a position is made of, oldest first. */
function pastOf(links: readonly Link[], position: number, returns: (link: Link) => boolean): Link[] {
  const past: Link[] = [];
  let at = position;
  for (const link of links.toReversed()) {
    if (link.position > at) continue;
    if (link.target !== undefined && returns(link)) at = link.target;
    else past.push(link);
  }
  return past.reverse();
}

function fileRouteOf(links: readonly Link[], from: number, to: number, returns: (link: Link) => boolean) {
  const [earlier, later] = [pastOf(links, from, returns), pastOf(links, to, returns)];
  let shared = 0;
  while (shared < earlier.length && earlier[shared] === later[shared]) shared++;
  return { made: later.slice(shared), lost: earlier.slice(shared) };
}

function routeOf(
  store: Store,
  checkpoints: readonly Checkpoint[],
  links: readonly Link[],
  from: number,
  to: number,
): Route {
  const files = new Map<string, FileRoute>();
  for (const [path, own] of spansByPath(store, links)) {
    const returns = (link: Link) => {
      const target = checkpoints[link.target ?? -1];
      return target !== undefined && isSameFile(store, path, link.to, target);
    };
    const withUsersShare = (link: Link): RouteSpan => {
      if (link.target === undefined || !link.returnsUsers) return link;
      const { lost } = fileRouteOf(own, link.target, link.position - 1, returns);
      return { ...link, usersShare: lost.filter(({ author }) => author.conversation === undefined) };
    };
    const { made, lost } = fileRouteOf(own, from, to, returns);
    if (made.length + lost.length > 0) files.set(path, { made: made.map(withUsersShare), lost });
  }
  return { files, checkpoints };
}

/** The route from one checkpoint to another. Both must be local. */
export function routeBetween(store: Store, from: CheckpointId, to: CheckpointId): Route {
  const checkpoints = readBackTo(store, [from, to]);
  const positionOf = (id: CheckpointId) => checkpoints.findIndex((checkpoint) => checkpoint.id === id);
  return routeOf(store, checkpoints, linksOf(store, checkpoints), positionOf(from), positionOf(to));
}

/**
 * From a local checkpoint to the files as they are now. Whoever goes back to a safety checkpoint wants its operation
 * taken back, so that operation stays on the route.
 */
export function routeToPresent(store: Store, from: CheckpointId, now: Unrecorded): Route {
  const checkpoints = readBackTo(store, [from]);
  const start = checkpoints.findIndex(({ id }) => id === from);
  return routeOf(store, checkpoints, linksOf(store, checkpoints, now, from), start, checkpoints.length);
}
