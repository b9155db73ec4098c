// Which places an operation covers. A rewind of a conversation covers all that it has worked in since the target, and an
// undo all that its operation did.

import fs from 'node:fs';
import { commandIn } from '../../base/commands.ts';
import { Refusal } from '../../base/errors.ts';
import { joinedTurn, precedesWork } from '../../model/boundaries.ts';
import { Line, tipAfter } from '../../model/lineage.ts';
import { Timeline } from '../../model/timeline.ts';
import { intentOf, isLocal } from '../../store/checkpoint-facts.ts';
import type { Checkpoint, Tip } from '../../store/entries.ts';
import { presentPath } from '../../store/find-place.ts';
import { type CheckpointId, type ConversationId, shortId } from '../../store/ids.ts';
import type { Store } from '../../store/store.ts';
import { otherPlacesOf, visitsOf } from '../../store/visits.ts';
import { isPathReused } from '../capture/reused-path.ts';
import type { Context } from '../core/context.ts';
import { type PartOfOperation, partsToReverse } from './kinds/reversal.ts';
import type { OperationRequest, RestoreRequest, ReversalRequest } from './request.ts';
import { stepThatRemoved } from './worktree-return.ts';

export interface Share {
  readonly store: Store;
  readonly request: OperationRequest;
}

/** A place in which the conversation's changes stay. `checkpoint` is from before those. */
export type Uncovered = { readonly project: string } & (
  | { readonly cause: 'not-asked' | 'deleted'; readonly checkpoint: CheckpointId }
  /** A command moved there as it ran, so no checkpoint is from before it. */
  | { readonly cause: 'entered-late' }
  /** The operation that is taken back had a part there. */
  | { readonly cause: 'other-part' }
);

export interface Spread {
  /** It moves the conversation, if any does. */
  readonly main: Share;
  readonly others: readonly Share[];
  readonly uncovered: readonly Uncovered[];
}

const alone = (store: Store, request: OperationRequest): Spread => ({
  main: { store, request },
  others: [],
  uncovered: [],
});

/** The checkpoint that a rewind goes to, in the place where it was taken. A turn is gone back to where it began. */
function targetOf(here: Store, request: RestoreRequest): { readonly store: Store; readonly target: Checkpoint } {
  const store = (request.project && here.at(request.project)) || here;
  const named = Timeline.of(store).get(request.target);
  const isHereAlone = request.meansWholeProject || request.paths?.length;
  const joined = joinedTurn(named);
  const [project, id] = isLocal(named) ? [joined?.project, joined?.turn] : [named.root, named.id];
  const there = project && id && !isHereAlone ? store.holderOf({ project, turn: id }) : null;
  const target = there && there !== store ? Timeline.of(there).find(id) : undefined;
  // Another worktree's checkpoint is only a state of the files, unless its conversation has worked here too.
  const isOfConversation = target && isLocal(target) && target.trigger !== 'manual' && target.conversation;
  if (!there || !isOfConversation) return { store, target: named };
  if (visitsOf(here.host, isOfConversation).all.includes(here.project))
    return targetOf(there, { ...request, target: target.id, project: undefined });
  if (!isLocal(named) && precedesWork(target) && request.scope !== 'everything') throw notWorkedHere(there, target);
  return { store, target: named };
}

/** A rewind to a turn takes back that agent's work. Here it would replace everyone's with another folder's files. */
function notWorkedHere({ project }: Store, { id }: Checkpoint): Refusal {
  return new Refusal(
    'invalid',
    `That work was done in ${project}, by an agent that has not worked here.`,
    `\`rewind-tui revert ${shortId(id)}\` takes it out here, and \`${commandIn(project, 'restore', shortId(id))}\` rewinds it there. Add --everything to replace the files here with those that it had.`,
  );
}

interface Departure {
  /** The place's checkpoint from just before the conversation first did something there that the line lacks. */
  readonly target: Checkpoint;
  /** The line itself has worked there. */
  readonly wasThere: boolean;
}

/**
 * Places share only the order of the turns, and a clock may have jumped. So the clock is asked only where something of
 * an earlier turn can have come later: a step in the background, or an operation after a return to that turn.
 */
function isEarlier(store: Store, checkpoint: Checkpoint, other: Checkpoint): boolean {
  const { lineage } = Timeline.of(store);
  const [own, others] = [checkpoint, other].map((each) => {
    const turn = tipAfter(each)?.turn;
    return turn && lineage.turn(turn);
  });
  if (!own || !others || own.offset >= others.offset) return false;
  if (checkpoint.time < other.time) return true;
  return intentOf(checkpoint) !== undefined && !lineage.wasTipAfter(own, others);
}

function departureFrom(line: Line, store: Store, rewoundTo: Checkpoint): Departure | null {
  const { conversation } = rewoundTo;
  const number = intentOf(rewoundTo)?.number;
  let target: Checkpoint | undefined;
  for (const checkpoint of Timeline.of(store).newestFirst()) {
    if (checkpoint.conversation !== conversation) continue;
    if (number !== undefined && intentOf(checkpoint)?.number === number) return { target: checkpoint, wasThere: true };
    if (!line.has(checkpoint)) {
      // What an earlier rewind has dropped was settled then: the files that it kept are part of the target's state.
      const isStart = precedesWork(checkpoint) || intentOf(checkpoint) !== undefined;
      if (isStart && !isEarlier(store, checkpoint, rewoundTo)) target = checkpoint;
    } else if (checkpoint.turn) return target ? { target, wasThere: true } : null;
  }
  return target ? { target, wasThere: false } : null;
}

/**
 * A worktree that the rewound work made itself was not there when its first turn in it began, nor when the target's did.
 * A turn lists only the worktrees of the repository that it began in.
 */
function existedBefore(origin: Store, rewoundTo: Checkpoint, store: Store, { target, wasThere }: Departure): boolean {
  if (wasThere || store.folder !== origin.folder || !store.place.linkedTo) return true;
  const paths = [target, rewoundTo].flatMap((checkpoint) => {
    const turn = tipAfter(checkpoint)?.turn;
    const opened = turn && Timeline.of(store).lineage.turn(turn);
    return opened ? [opened.project, ...(opened.worktrees ?? [])] : [];
  });
  return paths.some((path) => presentPath(store.host, path) === store.project);
}

function enteredLate(store: Store, conversation: ConversationId, tip: Tip | null): Uncovered[] {
  const lost = Timeline.of(store).lineage.turnsLostWith(conversation, tip);
  const late = visitsOf(store.host, conversation).late.filter(({ turn }) => lost.includes(turn));
  return [...new Set(late.map(({ project }) => project))].map((project) => ({ cause: 'entered-late', project }));
}

function spreadRestore(here: Store, asked: RestoreRequest): Spread {
  const { store, target } = targetOf(here, asked);
  const request = { ...asked, target: target.id, project: undefined };
  const { conversation } = target;
  const places = isLocal(target) && conversation ? otherPlacesOf(store, conversation) : [];
  if (!conversation || places.length === 0 || request.halves === 'conversation') return alone(store, request);

  const tip = Timeline.of(store).lineage.tipAt(target);
  const isHereAlone = request.meansWholeProject || target.trigger === 'manual';
  const others: Share[] = [];
  const uncovered = isHereAlone ? [] : enteredLate(store, conversation, tip);
  for (const place of places) {
    const line = new Line(Timeline.of(place).lineage, tip);
    const departure = departureFrom(line, place, target);
    if (!departure || isPathReused(store.host, place.project)) continue;
    const about = { project: place.project, checkpoint: departure.target.id };
    const share = {
      store: place,
      request: { ...request, target: about.checkpoint, halves: 'code', inPlace: false },
    } as const;
    if (fs.existsSync(place.project)) {
      if (isHereAlone) uncovered.push({ cause: 'not-asked', ...about });
      else others.push(share);
    } else if (!isHereAlone && existedBefore(store, target, place, departure)) {
      const removal = stepThatRemoved(place);
      if (removal?.conversation === conversation && !line.has(removal)) others.push(share);
      else uncovered.push({ cause: 'deleted', ...about });
    }
  }
  if (!request.paths?.length) return { main: { store, request }, others, uncovered };

  // Paths are in the place that they were typed in, so with them no other is touched.
  const own = store === here ? { store, request } : others.find((share) => share.store.project === here.project);
  if (own) return alone(here, own.request);
  throw new Refusal(
    'not-found',
    `That turn did not work in this project, but in ${store.project}.`,
    'Run the command there.',
  );
}

function spreadReversal(project: Context, request: ReversalRequest): Spread {
  const parts = partsToReverse(project, request);
  const shareOf = ({ store, operation }: PartOfOperation): Share => ({
    store,
    request: { ...request, operation: operation.safety },
  });
  const [first, ...rest] = parts;
  if (request.isProjectNamed) {
    const uncovered = rest.map(({ store }): Uncovered => ({ cause: 'other-part', project: store.project }));
    return { main: shareOf(first), others: [], uncovered };
  }
  const main = parts.find(({ operation }) => operation.conversation) ?? first;
  return { main: shareOf(main), others: parts.filter((part) => part !== main).map(shareOf), uncovered: [] };
}

export function spread(project: Context, request: OperationRequest): Spread {
  if (request.kind === 'restore') return spreadRestore(project.store, request);
  if (request.kind === 'undo' || request.kind === 'redo') return spreadReversal(project, request);
  return alone(project.store, request);
}

/** A number that is higher than that of any operation which can still be undone or redone in a conversation's places. */
export function nextNumber(store: Store, conversation: ConversationId | undefined): number | undefined {
  if (conversation === undefined) return undefined;
  const summaries = [store, ...otherPlacesOf(store, conversation)].map((place) => place.summary());
  const operations = summaries.flatMap(({ undo, redo }) => [...undo, ...redo]);
  return 1 + Math.max(0, ...operations.map(({ number = 0 }) => number));
}
