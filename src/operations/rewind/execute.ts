// Carries out a plan that the user has confirmed, in this order:
//
//   1. fetch any git objects that are needed     git/gather.ts
//   2. stop or pause the agent                   stopped-agent.ts, paused-agent.ts
//   3. lock each place, and check the plan       still-holds.ts
//   4. safety checkpoint, files, git,            apply.ts
//      conversation, journal
//   5. unlock, and bring the agent back          finish.ts
//
// If step 3 or 4 fails, the agent is brought back on the session that it was on.

import { FileWriter } from '../../adapters/workspace/write-files.ts';
import { describeError, Refusal } from '../../base/errors.ts';
import type { Claim } from '../../model/attribution.ts';
import { Timeline } from '../../model/timeline.ts';
import { changesBetween } from '../../store/changes.ts';
import { conversationOf } from '../../store/summary.ts';
import { describeLostAgent } from '../agents/lost-agent.ts';
import { type HeldAgent, PausedAgent } from '../agents/paused-agent.ts';
import { StoppedAgent } from '../agents/stopped-agent.ts';
import type { Context } from '../core/context.ts';
import { contextAt } from '../core/context.ts';
import type { Transaction } from '../core/transaction.ts';
import { transactInAll } from '../core/transaction.ts';
import { addVirtual } from '../core/virtual-checkpoints.ts';
import type { Applied } from './apply.ts';
import { applyPlan, type LockedPart } from './apply.ts';
import { restartAsItWas } from './bring-back.ts';
import { finish } from './finish.ts';
import { type Gathered, gatherObjects } from './git/gather.ts';
import { changesGit } from './git/plan-git.ts';
import type { Outcome, Plan } from './plan.ts';
import { type OnProgress, PlanChanged, partsOf, pathAsAsked, writesFiles } from './plan.ts';
import { optionsFor, planOperation } from './planner.ts';
import { differingPaths, stillHolds } from './still-holds.ts';
import { prepareConversationWrite, prepareOwnFiles } from './write-conversation.ts';

/** One place's share of the plan, and what has been prepared there to carry it out. */
interface PlaceExecution {
  readonly project: Context;
  readonly approved: Plan;
  gathered: Gathered | null;
  /** What the agent was doing there until we stopped it. */
  claims: readonly Claim[];
}

type Executions = readonly [main: PlaceExecution, ...others: PlaceExecution[]];

function executionOf(here: Context, approved: Plan): PlaceExecution {
  const store = here.store.at(approved.project);
  if (!store) throw new Refusal('plan-changed', `${approved.project} has no store any more. Nothing was written.`);
  for (const checkpoint of approved.virtual) addVirtual(store, checkpoint);
  return { project: store === here.store ? here : contextAt(here, store), approved, gathered: null, claims: [] };
}

/**
 * The agent is stopped before the lock is taken, because the hook that it runs as it exits needs that lock. The plan is
 * checked here as well as under the lock, so that an outdated one does not stop the agent for nothing.
 */
async function stopAgent(parts: Executions): Promise<HeldAgent | null> {
  const [{ project, approved }] = parts;
  if (approved.agent?.action !== 'restart') return null;
  const checked = parts.map((part) => stillHolds(part.project, part.approved, []));
  if (checked.includes(null)) throw planChangedError(parts);
  const agent = checked[0]?.plan.agent;
  if (agent?.action !== 'restart') return null;
  if (agent.terminal.kind !== approved.agent.terminal.kind) throw planChangedError(parts);
  const conversation = conversationOf(project.store.summary(), agent.process.session);
  for (const [index, part] of parts.entries())
    part.claims = checked[index]?.present.claims.filter((claim) => claim.conversation === conversation) ?? [];
  if (agent.terminal.kind === 'plugin') return PausedAgent.pause(project, agent.process, agent.endsJobs, agent.working);
  return StoppedAgent.stop(project.host, agent.process, agent.terminal);
}

/** Null, with nothing written, when the plan no longer holds. */
async function writeIfItHolds(
  parts: Executions,
  transactions: readonly Transaction[],
  held: HeldAgent | null,
  onProgress?: OnProgress,
): Promise<Applied | null> {
  const locked = transactions.flatMap((project, index): LockedPart[] => {
    const part = parts[index];
    const checked = part && stillHolds(project, part.approved, part.claims, held);
    return checked ? [{ ...checked, project, gathered: part.gathered }] : [];
  });
  const [main, ...others] = locked;
  if (!main || locked.length < parts.length) return null;
  const isAtRest =
    held instanceof PausedAgent ? held.isAtRest(main.project.store) : main.plan.agent?.action !== 'restart';
  if (!isAtRest) return null;
  const planned = main.plan.conversation;
  const conversation = planned && prepareConversationWrite(main.project, planned);
  if (planned && !conversation) return null;
  const moveOwnFiles = await prepareOwnFiles(main.project, main.plan);
  const applied = await applyPlan(
    main,
    others.filter((part) => !part.plan.isNeedless || writesFiles(part.plan)),
    conversation,
    onProgress,
  );
  return { ...applied, ownFilesLeft: await moveOwnFiles(applied.session) };
}

function planChangedError(parts: Executions): PlanChanged {
  const [{ project, approved }] = parts;
  const { request, options } = approved.asked;
  const plan = planOperation(
    executionOf(project, { ...approved, project: approved.asked.project }).project,
    request,
    options,
  );
  const changed = partsOf(plan).flatMap((fresh) => {
    const shown = partsOf(approved).find((part) => part.project === fresh.project);
    return shown ? differingPaths(shown, fresh).map((path) => pathAsAsked(fresh, path)) : [];
  });
  const changedBefore = [...new Set([...(options.changedBefore ?? []), ...changed])];
  const asked = { ...plan.asked, options: { ...options, changedBefore } };
  const roots = partsOf(plan).map((part) => part.project);
  const again = (part: Plan): Plan => ({ ...part, asked, options: optionsFor(part.project, roots, asked) });
  return new PlanChanged({ ...again(plan), elsewhere: plan.elsewhere.map(again) });
}

/** Throws if the agent is lost as well, since that is what the user must hear first. */
async function bringBackAfterFailure(
  { project, approved }: PlaceExecution,
  stopped: HeldAgent | null,
  failure: string,
) {
  const lost = stopped && (await restartAsItWas(project, stopped, approved));
  if (lost) throw new Refusal('agent-failed', describeLostAgent(lost), failure);
}

type AnswerEarly = (outcome: Outcome) => void;

async function executeWith(parts: Executions, onProgress?: OnProgress, answerEarly?: AnswerEarly): Promise<Outcome> {
  const [main] = parts;
  const stopped = await stopAgent(parts);
  let applied: Applied | null;
  try {
    const projects = parts.map(({ project }) => project);
    applied = await transactInAll(projects, (transactions) => writeIfItHolds(parts, transactions, stopped, onProgress));
  } catch (error) {
    await bringBackAfterFailure(main, stopped, describeError(error));
    throw error;
  }
  if (!applied) {
    await bringBackAfterFailure(main, stopped, 'Things had changed since the plan, so nothing was written.');
    throw planChangedError(parts);
  }
  return finish(main.project, main.approved, applied, stopped, answerEarly);
}

/** Carries out a plan that has been shown. If it stops an agent, call it through `DetachedRewinds`. */
export async function execute(
  here: Context,
  approved: Plan,
  onProgress?: OnProgress,
  answerEarly?: AnswerEarly,
): Promise<Outcome> {
  const parts: Executions = [executionOf(here, approved), ...approved.elsewhere.map((part) => executionOf(here, part))];
  try {
    for (const part of parts) {
      const { git, options } = part.approved;
      if (changesGit(git)) part.gathered = await gatherObjects(part.project, git, options.force === true);
    }
    return await executeWith(parts, onProgress, answerEarly);
  } finally {
    for (const { gathered } of parts) gathered?.discard();
  }
}

/** A larger plan would keep its process busy for longer than the user takes to read it. */
const MOST_FILES_PREPARED = 1000;

/**
 * Does ahead of time what `execute` will then find done: the files that go are stored where they need no further flush,
 * and those that come are read. Like planning, it writes nothing but objects. Every check is still made afterwards.
 */
export function prepareFor(project: Context, plan: Plan): void {
  if (plan.files.length > MOST_FILES_PREPARED) return;
  const { store } = project;
  stillHolds(project, plan, []);
  new FileWriter(store, plan.files, plan.folders).secure();
  store.objects.flush();
  for (const { after } of plan.files) if (after && !after.pieces) store.objects.tryReadAndKeep(after.id);
  const target = Timeline.of(store).find(plan.target);
  if (target) changesBetween(store, plan.basis.snapshot, target);
}
