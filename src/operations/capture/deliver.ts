// Records one project's share of a hook: it identifies the sender, takes the checkpoints under the store's lock, and
// prepares the hook's reply.

import fs from 'node:fs';
import type { Adapter } from '../../adapters/agents/adapter.ts';
import type { HookEvent } from '../../adapters/agents/events.ts';
import { calledIn } from '../../adapters/agents/events.ts';
import { loadConfig } from '../../base/config/load.ts';
import { DEFAULT_TIER, loadTier, type Tier } from '../../base/config/tiers.ts';
import { describeError, OutOfTime, Refusal } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import { Timeline } from '../../model/timeline.ts';
import { launchJob } from '../../store/jobs.ts';
import { linkedPlace } from '../../store/places.ts';
import { recordProblem } from '../../store/problems.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf } from '../../store/summary.ts';
import { recordVisit } from '../../store/visits.ts';
import { notesFor } from '../agents/notes.ts';
import { type AgentEvent, identifySender } from '../agents/sender.ts';
import type { Context } from '../core/context.ts';
import { refuseIfStillTooLarge } from '../core/over-limit.ts';
import type { Engine, Recording } from './engine.ts';
import { type Dispatch, type Elsewhere, elsewhereFor, type Recipient } from './follow-agent.ts';
import { isDelivered, recordGap } from './gaps.ts';
import type { HookCall, HookResult } from './hook.ts';
import { recordJoining, recordLeaving, turnToJoin } from './join-turn.ts';
import { tryToKeepCommits } from './kept-commits.ts';
import { runningLongScan } from './long-scan.ts';
import { captures } from './policy.ts';
import { dequeuedBefore, heldIfQueued } from './queued-prompts.ts';
import { recordEvent } from './record-event.ts';
import { copyTips } from './tips.ts';

const MAY_DESTROY_COMMITS = /\b(rm|mv|find|gc|prune|repack|filter-repo)\s|\bgc$|\.git\b/;
const KEEP_COMMITS_LIMIT = 3000;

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
  readonly elsewhere: Elsewhere;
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

/** Notes that the conversation has come here, and brings what another store knows of its turns. */
function arrive({ host, event }: ParsedHook, { origin, known }: Dispatch, store: Store, isLate: boolean): void {
  const { session, subagent } = event.anchor;
  const root = store.project;
  const from = known.current === undefined ? null : store.at(known.current);
  if (from) copyTips(from, store, conversationOf(from.summary(), session));
  const isCurrent = root === origin && !subagent;
  if (isCurrent ? known.current === root : known.all.includes(root)) return;
  const lateIn = isLate ? Timeline.of(store).lineage.tipOfSession(session)?.turn : undefined;
  recordVisit(host, session, { project: root, isCurrent, lateIn });
}

/** The hook's event as it is to be recorded in the project that the agent is in. Null when it is not to be recorded. */
function receive({ host, call, adapter, event }: ParsedHook, project: Context, root: string): AgentEvent | null {
  const transcript = optionally(host, root, () => adapter.conversations.keepMessages?.(project.store, event));
  const anchor = transcript === undefined ? event.anchor : { ...event.anchor, transcript };
  const received = { adapter, event: { ...event, anchor, arrived: host.now() } };
  const identified = optionally(host, root, () => identifySender(project, received, call.caller));
  return identified === undefined ? received : identified;
}

/** A snapshot that outlasts the deadline is left to a background job. */
async function recordUnderLock({ project, engine }: Target, deadline: number, recording: Recording): Promise<void> {
  const { host, store } = project;
  refuseIfStillTooLarge(project);
  if (runningLongScan(store)) throw new Refusal('in-use', 'A large snapshot was still being taken.');
  let hasLock = false;
  const work: Recording = (transaction, options) => {
    hasLock = true;
    recording(transaction, { ...options, deadline });
  };
  try {
    await engine.record(project, work, deadline - host.now());
  } catch (error) {
    if (!(error instanceof OutOfTime) || !hasLock) throw error;
    launchJob(host, store.project, 'snapshot');
    throw new Refusal('out-of-time', `${error.message} It goes on in the background.`);
  }
}

/** A queued prompt that has reached the model begins its turn before the event. Returns the last message read. */
async function recordDequeued(
  { adapter, call }: ParsedHook,
  target: Target,
  event: HookEvent,
): Promise<string | undefined> {
  const { project, tier, elsewhere } = target;
  let dequeued = dequeuedBefore(project, adapter, event);
  if (dequeued.prompts.length === 0) return dequeued.upTo;
  // They are looked for again under the lock, because another hook of the same turn may have had the lock first.
  await recordUnderLock(target, call.deadline, (transaction, options) => {
    dequeued = dequeuedBefore(project, adapter, event);
    for (const prompt of dequeued.prompts) recordEvent(transaction, adapter, prompt, tier, { ...options, elsewhere });
  });
  return dequeued.upTo;
}

function recordOnce(target: Target, call: HookCall, received: AgentEvent): Promise<void> {
  const { delivery, deadline } = call;
  const { tier, elsewhere } = target;
  return recordUnderLock(target, deadline, (transaction, options) => {
    const { store } = transaction;
    if (isDelivered(store, call)) return;
    const event = heldIfQueued(store, received.adapter, received.event);
    recordEvent(transaction, received.adapter, event, tier, { ...options, delivery, elsewhere });
  });
}

function replyTo(project: Context, { installer }: Adapter, event: HookEvent): string | undefined {
  if (event.trigger !== 'prompt' && event.trigger !== 'session-start') return undefined;
  const notes = notesFor(project, event);
  return notes.forModel || notes.forUser ? installer.reply(event.trigger, notes) : undefined;
}

async function record(hook: ParsedHook, dispatch: Dispatch, recipient: Recipient): Promise<HookResult> {
  const { host, call, engine, adapter } = hook;
  const { root, records } = recipient;
  const { config } = loadConfig(host, root, (error) => reportProblem(host, root, error));
  if (!config.enabled) return { outcome: 'ignored' };
  const opened = engine.open(root, config);
  // The recorder's open project has the recorder's environment, and what follows needs the hook's.
  const project = { ...opened, host };
  const tier = optionally(host, root, () => loadTier(host, config.tier)) ?? DEFAULT_TIER;
  const elsewhere = elsewhereFor(dispatch, root);
  const target = { project, tier, engine, elsewhere };
  const { session } = hook.event.anchor;
  if (records === 'leaving') {
    await recordUnderLock(target, call.deadline, (transaction, options) =>
      recordLeaving(transaction, session, options),
    );
    return { outcome: 'ignored' };
  }
  optionally(host, root, () => arrive(hook, dispatch, project.store, records === 'arrival'));
  const hasOthers = elsewhere.projects.length > 0 || dispatch.recipients.length > 1;
  if (hasOthers && turnToJoin(project.store, hook.event)) {
    const join: Recording = (transaction, options) =>
      recordJoining(transaction, hook.event, tier, { ...options, elsewhere });
    await recordUnderLock(target, call.deadline, join);
  }
  // The agent counts as running only in the project that it is in, and not in one that a single step reaches into.
  const isAgentHere = records === 'event' && root === dispatch.origin;
  const received = isAgentHere ? receive(hook, project, root) : { adapter, event: hook.event };
  const isCurrent = root === dispatch.known.current;
  const message = isCurrent ? await recordDequeued(hook, target, received?.event ?? hook.event) : undefined;
  if (!received || records === 'arrival') return { outcome: 'ignored' };
  const { anchor } = received.event;
  const event = { ...received.event, anchor: { ...anchor, message: anchor.message ?? message } };
  if (captures(tier, event.trigger, calledIn(event)?.kind)) await recordOnce(target, call, { ...received, event });
  // Unpushed commits are usually copied in the background. This command could delete them before that has happened.
  if (event.trigger === 'pre-tool' && MAY_DESTROY_COMMITS.test(event.tool?.command ?? ''))
    await tryToKeepCommits(project, Math.min(call.deadline, host.now() + KEEP_COMMITS_LIMIT));
  const mayReply = call.mayPrint && isAgentHere;
  const reply = mayReply ? optionally(host, root, () => replyTo(project, adapter, event)) : undefined;
  return { outcome: 'handled', project: opened, event, reply };
}

/** A failure is recorded as a gap in that project, and does not keep the other projects from recording the hook. */
export async function deliver(
  hook: ParsedHook,
  dispatch: Dispatch,
  recipient: Recipient,
  mayRetry = true,
): Promise<HookResult> {
  const place = linkedPlace(hook.host, recipient.root);
  try {
    return await record(hook, dispatch, recipient);
  } catch (error) {
    // A migration has moved the place while the hook waited for its lock.
    if (mayRetry && place && !fs.existsSync(place.folder))
      return hook.engine.startAfresh ? deliver(hook, dispatch, recipient, false) : { outcome: 'elsewhere' };
    recordGap(hook.host, recipient.root, hook, error);
    return { outcome: 'failed' };
  }
}
