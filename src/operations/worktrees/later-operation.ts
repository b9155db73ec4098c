// Each project has an undo stack of its own, but `back` rewinds in every project that the turns worked in. So the
// operation that the user has just run may be on several stacks, or on another one while the top of this one is old.

import fs from 'node:fs';
import { commandIn } from '../../base/commands.ts';
import { Refusal } from '../../base/errors.ts';
import { tildePath } from '../../base/host.ts';
import { checkpointById } from '../../model/checkpoints.ts';
import { type ConversationId, firstSessionOf } from '../../store/ids.ts';
import type { Store } from '../../store/store.ts';
import { concerns, type Undoable } from '../../store/summary.ts';
import type { Context } from '../context.ts';
import type { Companion } from '../rewind/plan.ts';
import { conversationAskedFrom } from '../rewind/present-conversation.ts';
import type { ReversalRequest } from '../rewind/request.ts';
import type { Part } from './conversation-parts.ts';
import { partsElsewhere } from './whole-conversations.ts';

const timeOf = (store: Store, { safety }: Undoable): string => checkpointById(store, safety)?.time ?? '';

const areOneSeries = (one: Undoable | undefined, other: Undoable): boolean =>
  other.series !== undefined && other.series === one?.series;

/** For each other project of a conversation, the operation that an undo or a redo would take back there. */
function nextElsewhere(
  { host, store }: Context,
  kind: ReversalRequest['kind'],
  conversation: ConversationId | undefined,
): (Part & { readonly operation: Undoable })[] {
  return partsElsewhere(host, store, conversation)
    .filter((part) => fs.existsSync(part.store.project))
    .flatMap((part) => {
      const operation = part.store.summary()[kind].findLast((each) => concerns(each, part.conversation));
      return operation ? [{ ...part, operation }] : [];
    });
}

/** The rest of the series that `last` belongs to, as far as it has not been taken back already. */
export function companionsOf(project: Context, kind: ReversalRequest['kind'], last: Undoable): Companion[] {
  if (last.series === undefined) return [];
  const companions = nextElsewhere(project, kind, last.owner)
    .filter(({ operation }) => areOneSeries(last, operation))
    .map(({ store, conversation, operation }) => ({
      root: store.project,
      conversation,
      movesConversation: operation.conversation,
    }));
  return [...new Map(companions.map((companion) => [companion.root, companion])).values()];
}

/**
 * Refuses an undo or a redo if the request's conversation has had a later operation in another project. `last` is the
 * one that it would take here.
 */
export function checkNoLaterOperation(project: Context, request: ReversalRequest, last: Undoable | undefined): void {
  const { host, store } = project;
  const { kind, conversation = conversationAskedFrom(host, store) } = request;
  const [latest] = nextElsewhere(project, kind, conversation)
    .map((there) => ({ ...there, time: timeOf(there.store, there.operation) }))
    .filter(({ time, operation }) => !last || (time > timeOf(store, last) && !areOneSeries(last, operation)))
    .sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
  if (!latest) return;
  const command = (root: string, named: ConversationId | undefined) =>
    commandIn(root, kind, ...(request.conversation && named ? ['--session', firstSessionOf(named)] : []));
  const older = last ? ` For the older one here, run \`${command(store.project, conversation)}\`.` : '';
  throw new Refusal(
    last ? 'ambiguous' : 'nothing-to-undo',
    `The last operation to ${kind} was in another project, ${tildePath(host, latest.store.project)}.`,
    `Run \`${command(latest.store.project, latest.conversation)}\`.${older}`,
  );
}
