// Each project has an undo stack of its own, but `back` rewinds in whichever project the prompt was typed in. So the
// operation that the user has just run may be on another stack, while the top of this one is old.

import fs from 'node:fs';
import { commandIn } from '../../base/commands.ts';
import { Refusal } from '../../base/errors.ts';
import { tildePath } from '../../base/host.ts';
import { checkpointById } from '../../model/checkpoints.ts';
import { promptsSince } from '../../model/conversations.ts';
import { type ConversationId, firstSessionOf } from '../../store/ids.ts';
import type { Store } from '../../store/store.ts';
import { concerns, type Undoable } from '../../store/summary.ts';
import type { Context } from '../context.ts';
import { conversationAskedFrom } from '../rewind/present-conversation.ts';
import type { ReversalRequest } from '../rewind/request.ts';
import { partsElsewhere } from './whole-conversations.ts';

interface Placed {
  readonly store: Store;
  readonly operation: Undoable;
  readonly time: string;
}

function placed(store: Store, operation: Undoable): Placed {
  return { store, operation, time: checkpointById(store, operation.safety)?.time ?? '' };
}

/** One `back` runs an operation in each project. Only one of them moves the conversation, and no prompt lies between. */
function areOneCommand(earlier: Placed, later: Placed): boolean {
  const [first, second] = [earlier.operation, later.operation];
  if (first.kind !== second.kind || (first.conversation && second.conversation)) return false;
  const prompts = [earlier, later].flatMap(({ store }) => promptsSince(store, null));
  return !prompts.some(({ time }) => time > earlier.time && time < later.time);
}

/**
 * Refuses an undo or a redo if the request's conversation has had a later operation in another project. `last` is the
 * one that it would take here.
 */
export function checkNoLaterOperation(project: Context, request: ReversalRequest, last: Undoable | undefined): void {
  const { host, store } = project;
  const { kind, conversation = conversationAskedFrom(host, store) } = request;
  const here = last && placed(store, last);
  const [latest] = partsElsewhere(host, store, conversation)
    .filter((part) => fs.existsSync(part.store.project))
    .flatMap((part) => {
      const operations = part.store.summary()[kind].filter((operation) => concerns(operation, part.conversation));
      return operations.map((operation) => ({ ...placed(part.store, operation), conversation: part.conversation }));
    })
    .filter((there) => !here || (there.time > here.time && !areOneCommand(here, there)))
    .sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
  if (!latest) return;
  const command = ({ store: { project: root } }: Placed, named: ConversationId | undefined) =>
    commandIn(root, kind, ...(request.conversation && named ? ['--session', firstSessionOf(named)] : []));
  const older = here ? ` For the older one here, run \`${command(here, conversation)}\`.` : '';
  throw new Refusal(
    here ? 'ambiguous' : 'nothing-to-undo',
    `The last operation to ${kind} was in another project, ${tildePath(host, latest.store.project)}.`,
    `Run \`${command(latest, latest.conversation)}\`.${older}`,
  );
}
