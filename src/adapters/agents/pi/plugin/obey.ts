// Carries out a rewind's orders inside Pi.

import fs from 'node:fs';
import { dirname } from 'node:path';
import { SECOND } from '../../../../base/durations.ts';
import { makePrivateFolder } from '../../../../base/files.ts';
import { waitFor } from '../../../../base/waiting.ts';
import type { Order } from '../../plugins/channel.ts';
import type { Obey } from '../../plugins/inside/orders.ts';
import type { CommandContext, Context, Pi } from './api.ts';
import type { Reporter } from './reporter.ts';

type Opening = Extract<Order, { kind: 'open' }>;

const COMMAND = 'rewind-tui';
const INTERRUPT_TIMEOUT = 15 * SECOND;

async function interrupt(context: Context, reporter: Reporter): Promise<void> {
  if (!context.isIdle()) context.abort();
  if (!(await waitFor(() => context.isIdle() && !reporter.isWorking, INTERRUPT_TIMEOUT)))
    throw new Error('its turn did not end');
}

/** Given a file that is missing, Pi would choose the session's id itself. */
function createSession({ sessionManager }: Context, { session, transcript }: Opening): void {
  const header = { ...sessionManager.getHeader(), id: session, timestamp: new Date().toISOString() };
  makePrivateFolder(dirname(transcript));
  fs.writeFileSync(transcript, `${JSON.stringify(header)}\n`, { flag: 'wx', mode: 0o600 });
}

async function open(context: CommandContext, order: Opening): Promise<void> {
  if (order.isNew) createSession(context, order);
  let opened: string | undefined;
  await context.switchSession(order.transcript, {
    async withSession(next) {
      opened = next.sessionManager.getSessionId();
      if (order.prompt) next.ui.setEditorText(order.prompt);
    },
  });
  if (opened !== order.session) throw new Error('Pi did not open it');
}

/**
 * Pi lets only a command change the session. So the extension registers one, and sends it to Pi when an order comes.
 */
export function orderHandler(pi: Pi, context: Context, reporter: Reporter): Obey {
  let pendingAction: ((context: CommandContext) => Promise<void>) | null = null;
  pi.registerCommand(COMMAND, {
    description: 'Used by rewind-tui to move to a rewound session',
    async handler(_, commandContext) {
      const action = pendingAction;
      pendingAction = null;
      if (action) await action(commandContext);
      else commandContext.ui.notify('To take back the last prompt, type: !rewind-tui back', 'info');
    },
  });
  return async (order) => {
    if (order.kind === 'interrupt' && order.session !== context.sessionManager.getSessionId())
      throw new Error('it has gone on to another session');
    await interrupt(context, reporter);
    if (order.kind !== 'open') return undefined;
    // Pi would send the text of a command that it does not know to the model.
    if (!pi.getCommands().some(({ name }) => name === COMMAND)) throw new Error(`another extension has /${COMMAND}`);
    await new Promise<void>((resolve, reject) => {
      pendingAction = (commandContext) => open(commandContext, order).then(resolve, reject);
      pi.sendUserMessage(`/${COMMAND}`, { expandPromptTemplates: true });
    });
    return undefined;
  };
}
