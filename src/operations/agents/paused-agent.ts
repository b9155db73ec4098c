// An agent that keeps running through a rewind. Its turn is ended first, and afterwards it is moved to a session.

import type { Switcher } from '../../adapters/agents/controller.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { Refusal, toFailure } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import { waitFor } from '../../base/waiting.ts';
import { Timeline } from '../../model/timeline.ts';
import { leaveGreeting } from '../../store/greeting.ts';
import type { CheckpointId } from '../../store/ids.ts';
import type { AgentProcess, Job } from '../../store/live-agents.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf, sessionState } from '../../store/summary.ts';
import { homeOf } from '../../store/visits.ts';
import type { Context } from '../core/context.ts';
import { HOOK_LIMIT } from '../recorder/call.ts';
import { canBeRestarted, liveSessions } from './live-sessions.ts';
import { destinationOf, type Resumable } from './resumable.ts';
import { StoppedAgent } from './stopped-agent.ts';

/** An agent that does nothing until the rewind brings it back. */
export type HeldAgent = StoppedAgent | PausedAgent;

/** For an agent that has refused an order. Null if it cannot be restarted either. */
export async function stopInstead(
  { host, store }: Context,
  process: AgentProcess,
  refusal: unknown,
): Promise<StoppedAgent | null> {
  const all = liveSessions(store);
  const session = all.find((live) => live.process.pid === process.pid);
  if (!session || !adapterFor(process.agent).controller.switcher?.isOptional) return null;
  const restart = canBeRestarted(host, session, all);
  if (!restart.canRestart) return null;
  const stopped = await StoppedAgent.stop(host, session.process, restart.terminal);
  stopped.whyNotMoved = toFailure(refusal).message;
  return stopped;
}

function latestTurn(store: Store, { session }: AgentProcess): CheckpointId | undefined {
  const conversation = conversationOf(store.summary(), session);
  return Timeline.of(store).lineage.tipOf(conversation)?.turn;
}

export class PausedAgent {
  readonly process: AgentProcess;
  /** As it came to rest. A queued prompt may have begun a turn just before. */
  readonly latestTurn: CheckpointId | undefined;
  readonly #host: Host;
  readonly #switcher: Switcher;

  private constructor({ host, store }: Context, process: AgentProcess, switcher: Switcher) {
    this.process = process;
    this.latestTurn = latestTurn(store, process);
    this.#host = host;
    this.#switcher = switcher;
  }

  /** `jobs` are those of its background jobs that are to end. */
  static async pause(
    project: Context,
    process: AgentProcess,
    jobs: readonly Job[],
    isWorking: boolean,
  ): Promise<HeldAgent> {
    const { switcher } = adapterFor(process.agent).controller;
    if (!switcher) throw new Error(`${process.agent} cannot be moved as it runs.`);
    try {
      await switcher.interrupt(
        project.host,
        process,
        jobs.flatMap(({ id }) => id ?? []),
      );
    } catch (error) {
      const stopped = await stopInstead(project, process, error);
      if (stopped) return stopped;
      throw new Refusal(
        'agent-failed',
        `${process.agent} (process ${process.pid}) did not stop when asked: ${toFailure(error).message}. Nothing was changed.`,
        'See to that or quit it, then try again.',
      );
    }
    // The turn's end may be reported by another of the agent's processes, and must not come after the rewind.
    const home = homeOf(project.store, process.session);
    const isOver = () => sessionState(home.summary(), process.session)?.activity !== 'working';
    if (isWorking) await waitFor(isOver, HOOK_LIMIT, 10);
    return new PausedAgent(project, process, switcher);
  }

  /** False once the user has sent it another prompt. */
  isAtRest(store: Store): boolean {
    return latestTurn(store, this.process) === this.latestTurn;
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
