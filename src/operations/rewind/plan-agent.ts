// What a plan does about the running agents, and whether they or git stand in its way.

import type { Context } from '../context.ts';
import { callerOf } from './caller.ts';
import type { Obstacle, PlanNote } from './codes.ts';
import { gitObstacle } from './git-notes.ts';
import type { LiveSession, Restartability, RestartObstacle } from './live-sessions.ts';
import { liveSessions, restartability } from './live-sessions.ts';
import type { AgentPlan, FilesPlan, Proposal } from './plan.ts';
import { writesFiles } from './plan.ts';
import type { ExecutionOptions } from './request.ts';
import { canSwitch } from './way-on.ts';

export interface Surroundings {
  readonly agent: AgentPlan | null;
  readonly notes: readonly PlanNote[];
  readonly obstacle: Obstacle | null;
}

type Work = Proposal & FilesPlan;

/** The agent that the plan concerns. Where no conversation is meant, it is the one that is at work. */
function subjectAmong(all: readonly LiveSession[], { owner, conversation }: Work): LiveSession | undefined {
  const own = all.filter((session) => session.conversation === owner);
  if (own.length > 0) return own.find(({ working }) => working) ?? own.at(-1);
  const busy = all.filter(({ working }) => working);
  return !conversation && owner === undefined && busy.length === 1 ? busy[0] : undefined;
}

/**
 * The whole project may go back to a conversation that no agent has open, while a later one is. That one's work goes
 * too, so its agent is moved to the rewound conversation, and an undo brings it back.
 */
export function withAgentAtHand({ host, store }: Context, work: Work, options: ExecutionOptions): Work {
  if (work.kind !== 'restore' || !work.conversation || !work.goal || work.onlyAgent) return work;
  const all = options.noResume || options.byAgent ? [] : liveSessions(store);
  const [only] = all;
  if (!only || all.length > 1 || only.process.agent !== work.conversation.from.agent) return work;
  return restartability(host, only, all).canRestart ? { ...work, owner: only.conversation } : work;
}

/** Files are safe from an idle agent, but a digest can only be filled in as an agent starts. */
function mustRestart({ working }: LiveSession, work: Work): boolean {
  return work.conversation !== null || (writesFiles(work) && (working || work.digest !== undefined));
}

function obstacleFor(
  { process, working }: LiveSession,
  reason: RestartObstacle,
  work: Work,
  force = false,
): Obstacle | null {
  if (work.conversation?.overwritesSession) return { kind: 'session-in-use', agent: process.agent, reason };
  return working && !force ? { kind: 'agent-working', agent: process.agent, reason } : null;
}

function planAgent({ host, store }: Context, work: Work, options: ExecutionOptions): Surroundings {
  const all = options.byAgent ? [] : liveSessions(store);
  const subject = subjectAmong(all, work);
  const others = writesFiles(work) ? all.filter((other) => other.working && other !== subject) : [];
  const notes = others.map(({ process }): PlanNote => ({ kind: 'other-agent-works', agent: process.agent }));
  if (!subject) return { agent: null, notes, obstacle: null };

  const { process, working, state } = subject;
  const about = { process, working, caller: callerOf(process, state) };
  if (!mustRestart(subject, work)) return { agent: { ...about, action: 'leave', reason: null }, notes, obstacle: null };
  const restart: Restartability = options.noResume
    ? { canRestart: false, obstacle: { kind: 'not-wanted' } }
    : restartability(host, subject, all);
  if (!restart.canRestart) {
    const reason = restart.obstacle;
    const obstacle = obstacleFor(subject, reason, work, options.force);
    const switches = work.conversation !== null && canSwitch(process, reason, work.conversation);
    return { agent: { ...about, action: 'leave', reason, canSwitch: switches }, notes, obstacle };
  }
  if (process.jobs.length > 0) notes.push({ kind: 'jobs-end', agent: process.agent, jobs: process.jobs });
  return { agent: { ...about, action: 'restart', terminal: restart.terminal }, notes, obstacle: null };
}

/** These can change at any moment and are quick to look at, so the executor looks again. */
export function surroundingsOf(project: Context, work: Work, options: ExecutionOptions): Surroundings {
  const { agent, notes, obstacle } = planAgent(project, work, options);
  const inGit = writesFiles(work) && !options.force ? gitObstacle(project) : null;
  return { agent, notes, obstacle: inGit ?? obstacle };
}
