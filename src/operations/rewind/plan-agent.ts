// What a plan does about the running agents, and whether they or git stand in its way.

import { type Caller, callerOf } from '../agents/caller.ts';
import type { LiveSession, Restartability, RestartObstacle } from '../agents/live-sessions.ts';
import { canBeRestarted, liveSessions, restartability } from '../agents/live-sessions.ts';
import type { Context } from '../core/context.ts';
import type { Obstacle } from './codes.ts';
import { gitObstacle } from './git/git-half.ts';
import { canSwitch } from './manual-resume.ts';
import type { AgentPlan, FilesPlan, Proposal } from './plan.ts';
import { type Plan, writesFiles } from './plan.ts';
import { canBeMoved, differencesAfterMove, jobsRewound } from './plan-move.ts';
import type { ExecutionOptions } from './request.ts';

export interface AgentsAndObstacle {
  readonly agent: AgentPlan | null;
  readonly obstacle: Obstacle | null;
}

type DraftPlan = Proposal & FilesPlan & Pick<Plan, 'elsewhere' | 'isPart'> & Partial<Pick<Plan, 'agent'>>;

/** The agent that the plan concerns. Where no conversation is meant, it is the one that is at work. */
export function concernedSession(
  all: readonly LiveSession[],
  { owner, conversation }: Proposal,
): LiveSession | undefined {
  const own = all.filter((session) => session.conversation === owner);
  if (own.length > 0) return own.find(({ working }) => working) ?? own.at(-1);
  const busy = all.filter(({ working }) => working);
  return !conversation && owner === undefined && busy.length === 1 ? busy[0] : undefined;
}

/**
 * A rewind may go back to a conversation that no agent has open, while a later one is. If that one's work goes too,
 * its agent is moved to the rewound conversation, and an undo brings it back.
 */
export function adoptOnlyLiveAgent({ host, store }: Context, draft: DraftPlan, options: ExecutionOptions): DraftPlan {
  if (draft.kind !== 'restore' || !draft.conversation || !draft.goal) return draft;
  const all = options.noResume || options.byAgent ? [] : liveSessions(store);
  const [only] = all;
  if (!only || all.length > 1 || only.process.agent !== draft.conversation.from.agent) return draft;
  if (!draft.rewound.includes(only.conversation)) return draft;
  return restartability(host, only, all).canRestart ? { ...draft, owner: only.conversation } : draft;
}

/**
 * An idle agent writes no files, so it can keep running through a change of files alone. But a digest can only be put
 * in its input box as it starts.
 */
function mustRestart({ working }: LiveSession, draft: DraftPlan): boolean {
  return draft.conversation !== null || (writesFiles(draft) && (working || draft.digest !== undefined));
}

function obstacleFor(
  { process, working }: LiveSession,
  reason: RestartObstacle,
  draft: DraftPlan,
  force = false,
): Obstacle | null {
  if (draft.conversation?.overwritesSession) return { kind: 'session-in-use', agent: process.agent, reason };
  return working && !force ? { kind: 'agent-working', agent: process.agent, reason } : null;
}

const isMove = (way: Restartability): boolean => way.canRestart && way.terminal.kind === 'plugin';

/** An agent is moved as it runs where that brings everything back, or where it cannot be restarted. */
function chooseWay(
  project: Context,
  subject: LiveSession,
  all: readonly LiveSession[],
  draft: DraftPlan,
  caller: Caller,
) {
  const { process } = subject;
  const { conversation } = draft;
  const restart = () => canBeRestarted(project.host, subject, all);
  let way = restartability(project.host, subject, all);
  if (isMove(way) && !canBeMoved(subject, caller, conversation)) way = restart();
  const goesOnRunning = way.canRestart ? isMove(way) : conversation && canSwitch(process, way.obstacle, conversation);
  const differences = goesOnRunning ? differencesAfterMove(project, subject, conversation) : [];
  const restarting = differences.length > 0 ? restart() : undefined;
  return { way: restarting?.canRestart ? restarting : way, differences };
}

const NOT_WANTED = { way: { canRestart: false, obstacle: { kind: 'not-wanted' } }, differences: [] } as const;

function planAgent(project: Context, draft: DraftPlan, options: ExecutionOptions): AgentsAndObstacle {
  const all = options.byAgent ? [] : liveSessions(project.store);
  const subject = concernedSession(all, draft);
  if (!subject || draft.isPart) return { agent: null, obstacle: null };

  const { process, working, state } = subject;
  // A plan is checked again in a process that is not the agent's child.
  const caller = draft.agent?.caller ?? callerOf(process, state);
  if (!mustRestart(subject, draft))
    return { agent: { process, working, caller, differences: [], action: 'leave', reason: null }, obstacle: null };
  const { way, differences } = options.noResume ? NOT_WANTED : chooseWay(project, subject, all, draft, caller);
  const about = { process, working, caller, differences };
  if (!way.canRestart) {
    const reason = way.obstacle;
    const obstacle = obstacleFor(subject, reason, draft, options.force);
    const switches = draft.conversation !== null && canSwitch(process, reason, draft.conversation);
    return { agent: { ...about, action: 'leave', reason, canSwitch: switches }, obstacle };
  }
  const { terminal } = way;
  const endsJobs = terminal.kind === 'plugin' ? jobsRewound(project, subject, draft) : (process.background ?? []);
  return { agent: { ...about, action: 'restart', terminal, endsJobs }, obstacle: null };
}

/**
 * Agents and git can change state at any moment, and are quick to check, so the executor calls this again under the
 * lock.
 */
export function planAgentsAndObstacle(
  project: Context,
  draft: DraftPlan,
  options: ExecutionOptions,
): AgentsAndObstacle {
  const { agent, obstacle } = planAgent(project, draft, options);
  const inGit = writesFiles(draft) && !options.force ? gitObstacle(project, draft.git) : null;
  const question: Obstacle | null = draft.question.length > 0 ? { kind: 'same-lines', paths: draft.question } : null;
  return { agent, obstacle: inGit ?? obstacle ?? question };
}
