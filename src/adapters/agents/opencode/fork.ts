// Has opencode fork a session, and checks what it made. Given a message that it does not know, it copies everything
// and reports no error.

import type { StoredMessage } from './messages.ts';

/** opencode's own calls, whichever its version and however it is reached. Those that make a session give its id. */
export interface SessionCalls {
  messages(session: string): Promise<StoredMessage[]>;
  create(folder: string): Promise<string>;
  /** Without `before`, it copies every message. */
  fork(session: string, before: string | undefined): Promise<string>;
  remove(session: string): Promise<unknown>;
}

export interface ForkRequest {
  readonly session: string;
  /** The key of the last message to keep, or null for none. */
  readonly through: string | null;
  readonly folder: string;
}

const keysOf = (messages: readonly StoredMessage[]): string[] => messages.map(({ message }) => message.key);

export async function forkSession(calls: SessionCalls, { session, through, folder }: ForkRequest): Promise<string> {
  if (through === null) return calls.create(folder);
  const messages = await calls.messages(session);
  const length = keysOf(messages).lastIndexOf(through) + 1;
  if (length === 0) throw new Error('the session no longer has that message');
  const fork = await calls.fork(session, messages[length]?.id);
  if (keysOf(await calls.messages(fork)).join() === keysOf(messages.slice(0, length)).join()) return fork;
  await calls.remove(fork);
  throw new Error('its fork did not end where it was asked to');
}
