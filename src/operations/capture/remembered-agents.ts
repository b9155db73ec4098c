// Where each question about a process starts `ps`, finding a hook's agent takes four of them. So the recorder finds it
// once for a session, and after that only makes sure that it has not ended.

import type { HookEvent } from '../../adapters/agents/events.ts';
import { platform } from '../../base/platform/index.ts';
import { hasEnded } from '../../base/platform/ps.ts';

interface Found {
  readonly pid: number;
  readonly isShared?: boolean;
}

const SESSIONS_KEPT = 100;

export class RememberedAgents<Agent extends Found> {
  readonly #bySession = new Map<string, Agent>();

  /** A process takes up a session only with a `session-start`, and gives it up with a `session-end`. */
  of({ trigger, anchor }: HookEvent, find: () => Agent | null): Agent | null {
    if (!platform.asksByProgram) return find();
    const key = `${anchor.agent} ${anchor.session}`;
    const known = this.#bySession.get(key);
    const isBoundary = trigger === 'session-start' || trigger === 'session-end';
    if (known && !isBoundary && !hasEnded(known.pid)) return known;

    const found = find();
    this.#bySession.delete(key);
    if (!found || trigger === 'session-end') return found;
    if (this.#bySession.size >= SESSIONS_KEPT) this.#bySession.clear();
    for (const [other, { pid }] of this.#bySession)
      if (pid === found.pid && !found.isShared) this.#bySession.delete(other);
    this.#bySession.set(key, found);
    return found;
  }
}
