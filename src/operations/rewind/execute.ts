// Carries out a plan that the user has confirmed, in this order:
//
//   1. fetch any git objects that are needed     git/gather.ts
//   2. stop or pause the agent                   stopped-agent.ts, paused-agent.ts
//   3. lock, and check that the plan holds       still-holds.ts
//   4. safety checkpoint, files, git,            apply.ts
//      conversation, journal
//   5. unlock, and bring the agent back          finish.ts
//
// If step 3 or 4 fails, the agent is brought back on the session that it was on.

import { describeError, Refusal } from '../../base/errors.ts';
import type { Claim } from '../../model/attribution.ts';
import { conversationOf } from '../../store/summary.ts';
import type { Context } from '../context.ts';
import type { Transaction } from '../transaction.ts';
import { transact } from '../transaction.ts';
import type { Applied } from './apply.ts';
import { applyPlan } from './apply.ts';
import { restartAsItWas } from './bring-back.ts';
import { finish } from './finish.ts';
import { type Gathered, gatherObjects } from './git/gather.ts';
import { changesGit } from './git/plan-git.ts';
import { describeLostAgent } from './lost-agent.ts';
import { type HeldAgent, PausedAgent } from './paused-agent.ts';
import type { Outcome, Plan } from './plan.ts';
import { type OnProgress, PlanChanged } from './plan.ts';
import { planOperation } from './planner.ts';
import type { Checked } from './still-holds.ts';
import { differingPaths, stillHolds } from './still-holds.ts';
import { StoppedAgent } from './stopped-agent.ts';
import { prepareConversationWrite } from './write-conversation.ts';

interface Stopped {
  readonly agent: HeldAgent;
  /** What it was doing until we stopped it. */
  readonly claims: readonly Claim[];
}

/** The agent is stopped before the lock is taken, because the hook that it runs as it exits needs that lock. */
async function stopAgent(project: Context, { plan: { agent }, present }: Checked): Promise<Stopped | null> {
  if (agent?.action !== 'restart') return null;
  const conversation = conversationOf(project.store.summary(), agent.process.session);
  const claims = present.claims.filter((claim) => claim.conversation === conversation);
  if (agent.terminal.kind === 'plugin') return { agent: await PausedAgent.pause(project, agent.process), claims };
  return { agent: await StoppedAgent.stop(project.host, agent.process, agent.terminal), claims };
}

/** Null, with nothing written, when the plan no longer holds. */
async function writeIfItHolds(
  transaction: Transaction,
  approved: Plan,
  claims: readonly Claim[],
  gathered: Gathered | null,
  onProgress?: OnProgress,
): Promise<Applied | null> {
  const checked = stillHolds(transaction, approved, claims);
  if (!checked || checked.plan.agent?.action === 'restart') return null;
  const planned = checked.plan.conversation;
  const conversation = planned && prepareConversationWrite(transaction, planned);
  if (planned && !conversation) return null;
  return applyPlan(transaction, checked, conversation, gathered, onProgress);
}

function planChangedError(project: Context, approved: Plan): PlanChanged {
  const { request, options } = approved;
  const plan = planOperation(project, request, options);
  const changedBefore = [...new Set([...(options.changedBefore ?? []), ...differingPaths(approved, plan)])];
  return new PlanChanged({ ...plan, options: { ...options, changedBefore } });
}

/** Throws if the agent is lost as well, since that is what the user must hear first. */
async function bringBackAfterFailure(project: Context, stopped: Stopped | null, approved: Plan, failure: string) {
  const lost = stopped && (await restartAsItWas(project, stopped.agent, approved));
  if (lost) throw new Refusal('agent-failed', describeLostAgent(lost), failure);
}

async function executeWith(
  project: Context,
  approved: Plan,
  gathered: Gathered | null,
  onProgress?: OnProgress,
): Promise<Outcome> {
  let stopped: Stopped | null = null;
  if (approved.agent?.action === 'restart') {
    // The plan is checked here as well as under the lock, so that an outdated one does not stop the agent for nothing.
    const checked = stillHolds(project, approved, []);
    if (!checked) throw planChangedError(project, approved);
    stopped = await stopAgent(project, checked);
  }
  const claims = stopped?.claims ?? [];
  let applied: Applied | null;
  try {
    applied = await transact(project, (transaction) =>
      writeIfItHolds(transaction, approved, claims, gathered, onProgress),
    );
  } catch (error) {
    await bringBackAfterFailure(project, stopped, approved, describeError(error));
    throw error;
  }
  if (!applied) {
    await bringBackAfterFailure(
      project,
      stopped,
      approved,
      'Things had changed since the plan, so nothing was written.',
    );
    throw planChangedError(project, approved);
  }
  return finish(project, applied, stopped?.agent ?? null, approved);
}

/** Carries out a plan that has been shown. If it stops an agent, call it through `executeDetached`. */
export async function execute(project: Context, approved: Plan, onProgress?: OnProgress): Promise<Outcome> {
  const { git, options } = approved;
  const gathered = changesGit(git) ? await gatherObjects(project, git, options.force === true) : null;
  try {
    return await executeWith(project, approved, gathered, onProgress);
  } finally {
    gathered?.discard();
  }
}
