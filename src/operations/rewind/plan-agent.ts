// What a plan does about the running agents.

import type { Failure } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import { headline } from '../../base/text.ts';
import type { Store } from '../../store/store.ts';
import type { Restartability, RestartObstacle } from './live-sessions.ts';
import { type LiveSession, liveSessions, restartability } from './live-sessions.ts';
import type { AgentPlan, Request } from './plan.ts';
import { describeRestartObstacle } from './restart-words.ts';

export interface Needs {
  readonly owner: string | undefined;
  readonly writesFiles: boolean;
  readonly movesConversation: boolean;
  readonly overwritesTranscript: boolean;
  /** Text can only be filled in as an agent starts. */
  readonly fillsIn: boolean;
}

export interface AgentDecision {
  readonly agent: AgentPlan | null;
  readonly notes: string[];
  readonly obstacle: Failure | null;
}

function obstacleFor(
  { process, working }: LiveSession,
  reason: RestartObstacle,
  needs: Needs,
  request: Request,
): Failure | null {
  const cannot = `${process.agent} cannot be stopped from here: ${describeRestartObstacle(reason)}.`;
  if (needs.overwritesTranscript) {
    return {
      message: `A transcript is only rewritten once its agent has stopped, and ${cannot}`,
      hint: `Quit ${process.agent}, then try again.`,
    };
  }
  if (!working || request.force) return null;
  return { message: `The agent is in mid-turn, and ${cannot}`, hint: 'Interrupt it first, or add --force.' };
}

export function planAgent(host: Host, store: Store, needs: Needs, request: Request): AgentDecision {
  if (request.byAgent) return { agent: null, notes: [], obstacle: null };
  const all = liveSessions(store);
  const busy = all.filter(({ working }) => working);
  const own = all.filter(({ conversation }) => conversation === needs.owner);
  // Files are safe from an idle agent. When only files go back, the one to stop is the one that is at work.
  const lone = !needs.movesConversation && needs.owner === undefined && busy.length === 1 ? busy[0] : undefined;
  const subject = own.find(({ working }) => working) ?? own.at(-1) ?? lone;
  const notes = needs.writesFiles
    ? busy
        .filter((other) => other !== subject)
        .map(({ process }) => `Another ${process.agent} session is at work here, and is not stopped.`)
    : [];
  if (!subject) return { agent: null, notes, obstacle: null };

  const { process, working } = subject;
  if (!needs.movesConversation && !needs.fillsIn && !(needs.writesFiles && working)) {
    return { agent: { process, working, action: 'leave', reason: null }, notes, obstacle: null };
  }
  const restart: Restartability = request.noResume
    ? { canRestart: false, obstacle: { kind: 'not-wanted' } }
    : restartability(host, subject, all);
  if (!restart.canRestart) {
    return {
      agent: { process, working, action: 'leave', reason: restart.obstacle },
      notes,
      obstacle: obstacleFor(subject, restart.obstacle, needs, request),
    };
  }
  if (process.jobs.length > 0) {
    notes.push(
      `These background jobs end with ${process.agent}: ${process.jobs.map((job) => headline(job, 60)).join('; ')}.`,
    );
  }
  return { agent: { process, working, action: 'restart', terminal: restart.terminal }, notes, obstacle: null };
}
