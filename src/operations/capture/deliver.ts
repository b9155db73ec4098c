// Records one project's share of a hook: it identifies the sender, takes the checkpoints under the store's lock, and
// prepares the hook's reply.

import type { Adapter } from '../../adapters/agents/adapter.ts';
import type { HookEvent } from '../../adapters/agents/events.ts';
import { loadConfig } from '../../base/config/load.ts';
import { DEFAULT_TIER, loadTier, type Tier } from '../../base/config/tiers.ts';
import { describeError, OutOfTime, Refusal } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import { take } from '../../base/sequences.ts';
import { launchJob } from '../../store/jobs.ts';
import { recordProblem } from '../../store/problems.ts';
import type { Context } from '../context.ts';
import { tryToKeepCommits } from '../upkeep/kept-commits.ts';
import type { Engine, Recording } from './engine.ts';
import { type Dispatch, hasTurn, type Recipient } from './follow-agent.ts';
import { recordGap } from './gaps.ts';
import type { HookCall, HookResult } from './hook.ts';
import { runningLongScan } from './long-scan.ts';
import { notesFor } from './notes.ts';
import { refuseIfStillTooLarge } from './over-limit.ts';
import { captures } from './policy.ts';
import { dequeuedBefore, heldIfQueued } from './queued-prompts.ts';
import { recordEvent } from './record-event.ts';
import { type AgentEvent, identifySender } from './sender.ts';
import { recordArrival } from './session-projects.ts';

const MAY_DESTROY_COMMITS = /\b(rm|mv|find|gc|prune|repack|filter-repo)\s|\bgc$|\.git\b/;
const KEEP_COMMITS_LIMIT = 3000;
/** How far back to look for a call that was recorded already. This is more hooks than ever wait at one time. */
const RECENT_CHECKPOINTS = 200;

interface ParsedHook {
  readonly host: Host;
  readonly call: HookCall;
  readonly engine: Engine;
  readonly adapter: Adapter;
  readonly event: HookEvent;
}

/** Where and how the events are recorded. */
interface Target {
  readonly project: Context;
  readonly tier: Tier;
  readonly engine: Engine;
}

/** Runs a step that the checkpoint can do without. If it fails, that is reported as a problem and the hook goes on. */
function optionally<T>(host: Host, root: string, step: () => T): T | undefined {
  try {
    return step();
  } catch (error) {
    reportProblem(host, root, error);
    return undefined;
  }
}

function reportProblem(host: Host, root: string, error: unknown): void {
  recordProblem(host, { folder: root, message: describeError(error) });
}

/** Adds the project to the session's list, unless the list is right already. */
function trackProject({ host, event }: ParsedHook, { origin, known }: Dispatch, recipient: Recipient): void {
  const { root } = recipient;
  const isCurrent = root === origin && !event.anchor.subagent;
  const isListed = isCurrent ? known.current === root : known.all.includes(root);
  const lateAt = recipient.event ? undefined : host.now();
  if (!isListed) recordArrival(host, event.anchor.session, { project: root, isCurrent, lateAt });
}

/** The hook's event as it is to be recorded in the project that the agent is in. Null when it is not to be recorded. */
function receive({ host, call, adapter, event }: ParsedHook, project: Context, root: string): AgentEvent | null {
  const transcript = optionally(host, root, () => adapter.conversations.keepMessages?.(project.store, event));
  const anchor = transcript === undefined ? event.anchor : { ...event.anchor, transcript };
  const received = { adapter, event: { ...event, anchor, arrived: host.now() } };
  const identified = optionally(host, root, () => identifySender(project, received, call.caller));
  return identified === undefined ? received : identified;
}

/** `events` is called once the lock is held. A snapshot that outlasts the deadline is left to a background job. */
async function recordUnderLock(
  { project, tier, engine }: Target,
  adapter: Adapter,
  events: () => readonly HookEvent[],
  { deadline, delivery, mayBeRecorded }: Pick<HookCall, 'deadline' | 'delivery' | 'mayBeRecorded'>,
): Promise<void> {
  const { host, store } = project;
  refuseIfStillTooLarge(project);
  if (runningLongScan(store)) throw new Refusal('in-use', 'A large snapshot was still being taken.');
  let hasLock = false;
  const work: Recording = (transaction, options) => {
    hasLock = true;
    const latest = mayBeRecorded?.() ? [...take(store.journal.newestFirst(), RECENT_CHECKPOINTS)] : [];
    if (latest.some(({ entry }) => entry.delivery === delivery)) return;
    for (const event of events()) recordEvent(transaction, adapter, event, tier, { ...options, deadline, delivery });
  };
  try {
    await engine.record(project, work, deadline - host.now());
  } catch (error) {
    if (!(error instanceof OutOfTime) || !hasLock) throw error;
    launchJob(host, store.project, 'snapshot');
    throw new Refusal('out-of-time', `${error.message} It goes on in the background.`);
  }
}

/** Records the start of a turn that has had no hook in this project, unless the project has that turn by now. */
async function recordOpening(
  { adapter, call }: ParsedHook,
  target: Target,
  opening: readonly HookEvent[],
): Promise<void> {
  const prompt = opening.findLast(({ trigger }) => trigger === 'prompt');
  const isMissing = () => prompt !== undefined && !hasTurn(target.project.store, prompt);
  if (!isMissing()) return;
  // This is checked again under the lock, because another hook of the same turn may have had the lock first.
  await recordUnderLock(target, adapter, () => (isMissing() ? opening : []), { deadline: call.deadline });
}

function replyTo(project: Context, { installer }: Adapter, event: HookEvent): string | undefined {
  if (event.trigger !== 'prompt' && event.trigger !== 'session-start') return undefined;
  const notes = notesFor(project, event);
  return notes.forModel || notes.forUser ? installer.reply(event.trigger, notes) : undefined;
}

async function record(hook: ParsedHook, dispatch: Dispatch, recipient: Recipient): Promise<HookResult> {
  const { host, call, engine, adapter } = hook;
  const { root } = recipient;
  const { config } = loadConfig(host, root, (error) => reportProblem(host, root, error));
  if (!config.enabled) return { outcome: 'ignored' };
  const opened = engine.open(root, config);
  // The recorder's open project has the recorder's environment, and what follows needs the hook's.
  const project = { ...opened, host };
  const tier = optionally(host, root, () => loadTier(host, config.tier)) ?? DEFAULT_TIER;
  const target = { project, tier, engine };
  optionally(host, root, () => trackProject(hook, dispatch, recipient));
  await recordOpening(hook, target, recipient.opening);

  const isHooksEvent = recipient.event === hook.event;
  // The agent counts as running only in the project that it is in, and not in one that a single step reaches into.
  const isAgentHere = isHooksEvent && root === dispatch.origin;
  const received = isAgentHere ? receive(hook, project, root) : recipient.event && { adapter, event: recipient.event };
  if (root === dispatch.known.current)
    await recordOpening(hook, target, dequeuedBefore(project, adapter, (isAgentHere && received?.event) || hook.event));
  if (!received) return { outcome: 'ignored' };
  const { event } = received;
  const events = () => [heldIfQueued(project.store, received.adapter, event)];
  if (captures(tier, event.trigger, event.tool?.kind))
    await recordUnderLock(target, received.adapter, events, isHooksEvent ? call : { deadline: call.deadline });
  // Unpushed commits are usually copied in the background. This command could delete them before that has happened.
  if (event.trigger === 'pre-tool' && MAY_DESTROY_COMMITS.test(event.tool?.command ?? ''))
    await tryToKeepCommits(project, Math.min(call.deadline, host.now() + KEEP_COMMITS_LIMIT));
  const mayReply = call.mayPrint && isAgentHere;
  const reply = mayReply ? optionally(host, root, () => replyTo(project, adapter, event)) : undefined;
  return { outcome: 'handled', project: opened, event, reply };
}

/** A failure is recorded as a gap in that project, and does not keep the other projects from recording the hook. */
export async function deliver(hook: ParsedHook, dispatch: Dispatch, recipient: Recipient): Promise<HookResult> {
  try {
    return await record(hook, dispatch, recipient);
  } catch (error) {
    recordGap(hook.host, recipient.root, recipient.event ?? hook.event, error);
    return { outcome: 'failed' };
  }
}
