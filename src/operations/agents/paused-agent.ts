// An agent that keeps running through a rewind. Its turn is ended first, and afterwards it is moved to a session.

import type { Switcher } from '../../adapters/agents/controller.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { Refusal, toFailure } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import { waitFor } from '../../base/waiting.ts';
import { isMidTurn } from '../../model/conversations.ts';
import { leaveGreeting } from '../../store/greeting.ts';
import { type AgentProcess, forgetAgentProcess } from '../../store/live-agents.ts';
import type { Store } from '../../store/store.ts';
import { sessionState } from '../../store/summary.ts';
import { homeOf, otherPlacesOf } from '../../store/visits.ts';
import type { Context } from '../core/context.ts';
import { HOOK_LIMIT } from '../recorder/call.ts';
import { destinationOf, type Resumable } from './resumable.ts';
import type { StoppedAgent } from './stopped-agent.ts';

/** An agent that does nothing until the rewind brings it back. */
export type HeldAgent = StoppedAgent | PausedAgent;

export class PausedAgent {
  readonly process: AgentProcess;
  readonly #host: Host;
  readonly #switcher: Switcher;

  private constructor(host: Host, process: AgentProcess, switcher: Switcher) {
    this.process = process;
    this.#host = host;
    this.#switcher = switcher;
  }

  static async pause({ host, store }: Context, process: AgentProcess): Promise<PausedAgent> {
    const { switcher } = adapterFor(process.agent).controller;
    if (!switcher) throw new Error(`${process.agent} cannot be moved as it runs.`);
    try {
      await switcher.interrupt(host, process);
    } catch (error) {
      throw new Refusal(
        'agent-failed',
        `${process.agent} (process ${process.pid}) did not stop when asked: ${toFailure(error).message}. Nothing was changed.`,
        'Quit it yourself, then try again.',
      );
    }
    // The turn's end may be reported by another of the agent's processes, and must not come after the rewind.
    const home = homeOf(store, process.session);
    const isOver = () => {
      const state = sessionState(home.summary(), process.session);
      return !state || !isMidTurn(state);
    };
    await waitFor(isOver, HOOK_LIMIT, 25);
    // Forgetting the process makes it look stopped to the executor. If the user sends it a prompt meanwhile, that hook
    // records it again, and the plan no longer holds.
    for (const place of [store, ...otherPlacesOf(store, process.session)]) forgetAgentProcess(place, process);
    return new PausedAgent(host, process, switcher);
  }

  /** Throws a `Refusal` that says why, if the agent is not on that session. */
  async moveTo(store: Store, to: Resumable): Promise<void> {
    const destination = destinationOf(to);
    try {
      leaveGreeting(store, destination.session, to.greeting);
    } catch {
      // The store may be what made the rewind fail, and the agent must be moved all the same.
    }
    await this.#switcher.open(this.#host, this.process, destination, to.session.transcript);
  }
}
