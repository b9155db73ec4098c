// plan → confirm → stop the agent → lock → plan again → safety checkpoint → files → conversation → journal → resume

import type { Progress } from '../../adapters/workspace/scanner.ts';
import type { Claim } from '../../model/attribution.ts';
import { conversationOf } from '../../store/summary.ts';
import type { Project } from '../context.ts';
import { Transcripts } from '../inspect/transcripts.ts';
import { transact } from '../transaction.ts';
import { StoppedAgent } from './agent-control.ts';
import { type Applied, applyPlan } from './apply.ts';
import { checkStillApproved, pinnedRequest } from './approval.ts';
import { finish, restartAsItWas } from './finish.ts';
import { type Outcome, type Plan, PlanChanged } from './plan.ts';
import { type Prepared, prepare } from './planner.ts';
import { prepareConversationWrite } from './write-conversation.ts';

/** Carries out a plan that has been shown. If it stops an agent, call it through `executeDetached`. */
export async function execute(
  project: Project,
  approved: Plan,
  onProgress?: (progress: Progress) => void,
): Promise<Outcome> {
  const transcripts = new Transcripts(project.store);
  const planAgain = (claims: readonly Claim[]): Prepared => {
    const prepared = prepare(project, transcripts, pinnedRequest(project, approved), claims);
    checkStillApproved(project, approved, prepared);
    return prepared;
  };
  let stopped: StoppedAgent | null = null;
  let claims: readonly Claim[] = [];
  if (approved.agent?.action === 'restart') {
    // Checking first spares the agent a restart for nothing. It stops before the lock is taken: its last hook needs it.
    const { plan, present } = planAgain([]);
    if (plan.agent?.action === 'restart') {
      const conversation = conversationOf(project.store.summary(), plan.agent.process.session);
      claims = present.claims.filter((claim) => claim.conversation === conversation);
      stopped = await StoppedAgent.stop(project.host, plan.agent.process, plan.agent.terminal);
    }
  }
  let done: { plan: Plan; applied: Applied };
  try {
    done = await transact(project, async (transaction) => {
      const prepared = planAgain(claims);
      if (prepared.plan.agent?.action === 'restart') throw new PlanChanged(prepared.plan);
      const { plan } = prepared;
      const conversation = plan.conversation && prepareConversationWrite(project, plan.conversation, transcripts);
      if (plan.conversation && !conversation) throw new PlanChanged(plan);
      return { plan, applied: await applyPlan(transaction, prepared, conversation, onProgress) };
    });
  } catch (error) {
    if (!stopped) throw error;
    await restartAsItWas(project, stopped);
    // The agent is a new process now, so the plan to show is a newer one still.
    throw error instanceof PlanChanged ? new PlanChanged(prepare(project, transcripts, approved.request).plan) : error;
  }
  return finish(project, done.plan, done.applied, stopped);
}
