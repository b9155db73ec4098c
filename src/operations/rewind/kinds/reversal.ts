// Undo and redo. Each goes back to the safety checkpoint of the operation that it takes back, and as far as that one
// went: the same halves, and the same paths.

import fs from 'node:fs';
import { Refusal } from '../../../base/errors.ts';
import { withActions } from '../../../base/hint.ts';
import { latestConversation, promptsSince } from '../../../model/conversations.ts';
import { Timeline } from '../../../model/timeline.ts';
import type { Checkpoint, OperationKind } from '../../../store/entries.ts';
import { branchOf } from '../../../store/entries.ts';
import type { ConversationId } from '../../../store/ids.ts';
import type { Store } from '../../../store/store.ts';
import type { Undoable } from '../../../store/summary.ts';
import { concerns, currentBranch } from '../../../store/summary.ts';
import { otherPlacesOf } from '../../../store/visits.ts';
import { liveSessions } from '../../agents/live-sessions.ts';
import { conversationAskedFrom, conversationFor } from '../../agents/present-conversation.ts';
import type { Context } from '../../core/context.ts';
import type { ReturnGoal } from '../files/goal.ts';
import { nounOf } from '../names.ts';
import type { Proposal } from '../plan.ts';
import { planConversation } from '../plan-conversation.ts';
import type { ReversalRequest } from '../request.ts';

function nothingToReverse(kind: ReversalRequest['kind'], isOthersOnly: boolean): Refusal {
  if (isOthersOnly) {
    return new Refusal(
      'nothing-to-undo',
      `This conversation has nothing to ${kind}, but another has.`,
      `For that one, run \`rewind-tui ${kind} --session ID\`. \`rewind-tui sessions\` lists the ids.`,
    );
  }
  if (kind === 'redo')
    return new Refusal(
      'nothing-to-undo',
      'There is nothing to redo.',
      withActions`A redo repeats a rewind that was undone. To undo one, ${'undo'}.`,
    );
  return new Refusal(
    'nothing-to-undo',
    'There is no rewind to undo.',
    withActions`To take back the agent's last turn, ${'back'}.`,
  );
}

/** A test for the operations that the request could be meant for. */
function candidateTest({ host, store }: Context, { conversation }: ReversalRequest): (operation: Undoable) => boolean {
  if (conversation) return (operation) => concerns(operation, conversation);
  const askedFrom = conversationAskedFrom(host, store);
  if (!askedFrom) return () => true;
  const live = liveSessions(store);
  // Any conversation may undo an operation that was run from a plain shell and concerns no running agent.
  const isAnyones = (operation: Undoable) =>
    !operation.askedIn && !live.some((session) => concerns(operation, session.conversation));
  return (operation) => concerns(operation, askedFrom) || operation.askedIn === askedFrom || isAnyones(operation);
}

export interface PartOfOperation {
  readonly store: Store;
  readonly operation: Undoable;
}

/** In each of a conversation's other places, the operation that would be taken back there. */
export function nextElsewhere(
  store: Store,
  kind: ReversalRequest['kind'],
  conversation: ConversationId | undefined,
): PartOfOperation[] {
  if (conversation === undefined) return [];
  return otherPlacesOf(store, conversation).flatMap((place) => {
    const operation = place.summary()[kind].findLast((each) => concerns(each, conversation));
    // A place that has gone is not made again only to have an operation taken back.
    const isThere = fs.existsSync(place.project) || operation?.removes;
    return operation && isThere ? { store: place, operation } : [];
  });
}

/** The operation that a request means, as each place has it. The part in this place comes first, if there is one. */
export function partsToReverse(project: Context, request: ReversalRequest): [PartOfOperation, ...PartOfOperation[]] {
  const { host, store } = project;
  const { kind } = request;
  const stack = store.summary()[kind];
  const own = stack.findLast(candidateTest(project, request));
  const conversation =
    request.conversation ??
    own?.leadsTo ??
    own?.owner ??
    conversationAskedFrom(host, store) ??
    latestConversation(store);
  const all = [...(own ? [{ store, operation: own }] : []), ...nextElsewhere(store, kind, conversation)];
  const numberOf = ({ operation }: PartOfOperation) => operation.number ?? 0;
  const number = request.isProjectNamed ? (own?.number ?? 0) : Math.max(...all.map(numberOf));
  const [first, ...others] = all.filter((part) => numberOf(part) === number);
  if (!first || (request.isProjectNamed && !own)) throw nothingToReverse(kind, stack.length > 0);
  return [first, ...others];
}

function operationOf({ store }: Context, { kind, operation }: ReversalRequest): Undoable {
  const stack = store.summary()[kind];
  const fromThere = stack.slice(stack.findIndex(({ safety }) => safety === operation));
  const [last] = fromThere;
  if (!last || last.safety !== operation) throw nothingToReverse(kind, false);
  if (fromThere.length > 1 && fromThere.some(({ branch }) => branch !== undefined)) {
    throw new Refusal(
      'unsupported',
      'Another conversation has had an operation since, and the branch has changed, which is the same for all of them.',
      `First ${kind} the later operation, with --session ID.`,
    );
  }
  return last;
}

export const reversalTitle = (kind: ReversalRequest['kind'], last: OperationKind): string =>
  kind === 'undo' ? `Undo the last ${nounOf(last)}` : 'Redo what was undone';

function ownerOf(project: Context, last: Undoable, safety: Checkpoint): ConversationId | undefined {
  const { store } = project;
  const wentOn = last.conversation ? last.leadsTo : undefined;
  if (last.branch === undefined) return wentOn ?? safety.conversation;
  // A branch that is left keeps the conversation that was last at work on it.
  return promptsSince(store, safety.id)[0]?.conversation ?? wentOn ?? conversationFor(project);
}

/** Later turns go back with the operation, and so do their commits. */
function gitOfReversal({ git, branch }: Undoable): ReturnGoal['git'] {
  if (git) return 'steps';
  return branch === undefined ? 'own' : undefined;
}

export function proposeReversal(project: Context, request: ReversalRequest): Proposal {
  const { store } = project;
  const { kind, scope } = request;
  const last = operationOf(project, request);
  const safety = Timeline.of(store).get(last.safety);
  const owner = ownerOf(project, last, safety);
  const { paths = [] } = last;
  const changesBranch = last.branch !== undefined;
  // A return to another branch always restores that branch's files. Otherwise the present files would be recorded as
  // that branch's.
  const hasCode = last.code || changesBranch;
  const byDefault = changesBranch ? 'everything' : 'default';
  const goal = {
    kind: 'return',
    target: safety.id,
    owner,
    scope: scope ?? byDefault,
    isChosen: scope !== undefined,
    paths,
    isReversal: true,
    git: gitOfReversal(last),
  } as const;
  const original = Timeline.of(store).originalOperation(safety.id);
  const leadsElsewhere = changesBranch && branchOf(safety) !== currentBranch(store.summary());
  return {
    kind,
    target: safety.id,
    title: reversalTitle(kind, last.kind),
    done:
      kind === 'undo'
        ? `Undid the ${nounOf(last.kind)}`
        : `Redid the ${nounOf(original?.completes?.kind ?? 'restore')}`,
    owner,
    branch: leadsElsewhere ? branchOf(safety) : undefined,
    goal: hasCode ? goal : null,
    conversation: last.conversation && safety.anchor ? planConversation(project, safety, { isReversal: true }) : null,
    putsBack: last.replaces && [last.replaces],
    removesWorktree: last.bringsBack,
    // It is recorded even if it changes nothing, so that the next undo or redo moves on to the operation before this
    // one.
    isAlwaysRecorded: true,
  };
}
