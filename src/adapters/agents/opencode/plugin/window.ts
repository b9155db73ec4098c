// Takes a rewind's orders in the process that shows the session.

import { listenForOrders } from '../../plugins/inside/orders.ts';
import { forkSession, type SessionCalls } from '../fork.ts';

export interface Window extends SessionCalls {
  interrupt(session: string): Promise<unknown>;
  /** Resolves once the session is shown and reported, with the prompt in the input box. */
  show(session: string, prompt: string | null): Promise<unknown>;
}

/** Returns the function that stops listening. */
export function serveOrders(dataFolder: string, folder: string, window: Window): () => void {
  return listenForOrders(dataFolder, { agent: 'opencode', folder }, async (order) => {
    if (order.kind === 'fork') return forkSession(window, order);
    if (order.kind === 'interrupt') await window.interrupt(order.session);
    else await window.show(order.isNew ? await window.create(folder) : order.session, order.prompt);
    return undefined;
  });
}
