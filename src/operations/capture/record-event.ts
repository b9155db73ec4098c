// Turns one hook event into checkpoints: it takes the snapshot, places the event in its turn, and works out who was at
// work. `event-draft.ts` fills in the checkpoint's fields.

import type { Adapter } from '../../adapters/agents/adapter.ts';
import type { HookEvent } from '../../adapters/agents/events.ts';
import type { Tier } from '../../base/config/tiers.ts';
import { OutOfTime } from '../../base/errors.ts';
import type { Claim } from '../../model/attribution.ts';
import type { ToolCall } from '../../store/entries.ts';
import { type Authorship, type LocalCheckpoint, sessionRefOf, type TipEntry } from '../../store/entries.ts';
import type { OpenStep, SessionState } from '../../store/session-state.ts';
import { sameSnapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf, sessionState } from '../../store/summary.ts';
import { blockedTurnOf } from '../agents/blocked-prompt.ts';
import type { ReceivedEvent } from '../agents/sender.ts';
import type { Context } from '../core/context.ts';
import { takeSnapshot } from '../core/take-snapshot.ts';
import type { Transaction } from '../core/transaction.ts';
import { appendCheckpoint, type Draft, newCheckpointId } from './checkpoint.ts';
import { openClaims } from './claims.ts';
import type { RecordingOptions } from './engine.ts';
import { draftOf, type EventFacts, tipBefore } from './event-draft.ts';
import type { Elsewhere } from './follow-agent.ts';
import { hasUnseenSteps, missedPrompt, reportUnseenTurn } from './missed-prompts.ts';
import { beginsTurn, droppedTurns, endedStep, isRepeat, runningTurn, withoutScheduledText } from './place-event.ts';
import { isAlwaysMajor } from './policy.ts';
import { draftOfChanges } from './save.ts';
import { HOOK_DELAY, stepClaim } from './step-claims.ts';
import { openingOf, recordDropped, withoutDropped } from './tips.ts';
import { journalledTool } from './tool-call.ts';

interface RecordOptions extends RecordingOptions {
  readonly delivery?: string;
  readonly elsewhere: Elsewhere;
}

/** Adds a checkpoint when the context has filled past a threshold. Each gets only one until the next compaction. */
function markThreshold(project: Transaction, checkpoint: LocalCheckpoint, tier: Tier): void {
  const { usage = 0, anchor, conversation, turn, order, tip } = checkpoint;
  const marked = (anchor && sessionState(project.store.summary(), anchor.session)?.usageMarked) ?? 0;
  if (!project.config.contextThresholds.some((threshold) => marked < threshold && threshold <= usage)) return;
  const major = isAlwaysMajor(tier, 'context');
  appendCheckpoint(project, checkpoint, [], {
    trigger: 'context',
    major,
    description: `Context ${usage}% full`,
    anchor,
    conversation,
    turn,
    order,
    tip,
    usage,
  });
}

/** A step whose start was not recorded has no open claim, so its end makes one. */
function claimsAt({ host, store }: Context, { event, state, tool, conversation, turn }: EventFacts): Claim[] {
  const { trigger, arrived = host.now() } = event;
  const duration = trigger === 'post-tool' ? event.duration : undefined;
  const step = endedStep(event, state);
  const claims = openClaims(store, host.now(), {
    session: event.anchor.session,
    mayBeFirst: trigger === 'session-start' || trigger === 'prompt',
    ends: step && { step: step.id, ranFrom: duration === undefined ? undefined : arrived - duration },
    endsTurn: trigger === 'stop',
    reportsJob: trigger === 'prompt' && event.prompt === undefined,
  });
  return trigger === 'post-tool' && tool && !step ? [...claims, stepClaim(conversation, { turn, tool })] : claims;
}

/** A request for permission has no call id, so its step is found by the tool's name and detail. */
function recordWaiting(project: Transaction, state: SessionState | undefined, tool: ToolCall | undefined): void {
  const open = state?.steps.filter((step) => step.tool.name === tool?.name && !step.isWaiting) ?? [];
  const step = open.findLast((candidate) => candidate.tool.detail === tool?.detail) ?? open.at(-1);
  if (step) project.append({ type: 'waiting', step: step.id });
}

/** At the end of a step that waited for permission: what had changed by the time that it began to run. */
function recordDialog(
  project: Transaction,
  event: ReceivedEvent,
  state: SessionState | undefined,
  { glimpses }: RecordOptions,
): void {
  const { host, store } = project;
  const step = endedStep(event, state);
  if (!step?.isWaiting || event.trigger !== 'post-tool' || event.duration === undefined) return;
  const { arrived = host.now(), duration, anchor } = event;
  const glimpse = glimpses?.lastBefore(project, arrived - duration - HOOK_DELAY);
  const { head } = store.summary();
  if (!glimpse || !head || sameSnapshot(head, glimpse)) return;
  const claims = openClaims(store, host.now(), { session: anchor.session }).filter((claim) => claim.step !== step.id);
  appendCheckpoint(project, glimpse, claims, draftOfChanges);
}

/** The line that an event adds about its conversation's tip, if it moves that. */
function tipMovedBy(store: Store, facts: EventFacts): TipEntry | null {
  const { adapter, event, conversation, id, turn } = facts;
  if (turn === id) return openingOf(store, event.anchor, conversation, id, tipBefore(store, facts));
  if (event.trigger === 'stop')
    return withoutDropped(store, conversation, droppedTurns(store, adapter, event, conversation, turn));
  if (event.trigger !== 'session-start' || !event.continues) return null;
  return { type: 'tip', ...sessionRefOf(event.anchor), conversation, tip: tipBefore(store, facts) };
}

/** Takes out the turns that the agent has dropped: by its own rewind, or because another hook blocked the prompt. */
function recordOwnRewind(
  project: Transaction,
  adapter: Adapter,
  event: HookEvent,
  state: SessionState | undefined,
): void {
  if (!state || 'tool' in event || event.trigger === 'stop') return;
  const { store } = project;
  const isRewind = event.trigger === 'own-rewind' && event.anchor.message !== undefined;
  const dropped = isRewind ? droppedTurns(store, adapter, event, state.conversation, undefined) : [];
  const blocked = blockedTurnOf(state, event.trigger === 'own-rewind' && !isRewind);
  recordDropped(project, state, blocked ? [...dropped, blocked] : dropped);
}

function append(project: Transaction, facts: EventFacts, deadline?: number, unseen: Claim[] = []): LocalCheckpoint {
  const { tier, state, snapshot } = facts;
  const draft = draftOf(project, facts);
  const describe = (authors: readonly Authorship[]): Draft => {
    // Past the deadline the agent no longer waits for us. Its tool may have run, so the snapshot is not from before it.
    if (deadline !== undefined && project.host.now() > deadline) throw new OutOfTime('The snapshot took too long.');
    const hasChanged = (open: OpenStep) => open.tool.kind === 'shell' && authors.some(({ step }) => step === open.id);
    return { ...draft, promotes: isAlwaysMajor(tier, 'shell-change') ? state?.steps.find(hasChanged)?.id : undefined };
  };
  const tip = tipMovedBy(project.store, facts);
  return appendCheckpoint(project, snapshot, [...unseen, ...claimsAt(project, facts)], describe, tip ? [tip] : []);
}

export function recordEvent(
  project: Transaction,
  adapter: Adapter,
  sent: ReceivedEvent,
  tier: Tier,
  options: RecordOptions,
): void {
  const { store } = project;
  const { session } = sent.anchor;
  const stateNow = () => sessionState(store.summary(), session);
  const tool = journalledTool(store.project, sent);
  if (sent.trigger === 'permission') return recordWaiting(project, stateNow(), tool);
  recordOwnRewind(project, adapter, sent, stateNow());
  if (sent.trigger === 'own-rewind') return;
  // The first prompt's hook has overtaken the session's start. Recording the start now would end that prompt's turn.
  if (sent.trigger === 'session-start' && sent.comesWithPrompt && stateNow()?.activity === 'working') return;
  recordDialog(project, sent, stateNow(), options);
  const snapshot = takeSnapshot(project, { ...options, edited: tool?.paths });
  const { head } = store.summary();
  if (head && sameSnapshot(head, snapshot) && isRepeat(sent, stateNow())) return;

  const conversation = conversationOf(store.summary(), sent.continues ?? session);
  const { elsewhere } = options;
  const factsOf = (event: ReceivedEvent): EventFacts => {
    const [state, id] = [stateNow(), newCheckpointId(project)];
    const turn = beginsTurn(event, state) ? id : runningTurn(event, state);
    return { adapter, event, tier, state, conversation, elsewhere, snapshot, id, turn };
  };
  const unseen = reportUnseenTurn(project, adapter, sent, stateNow());
  const missed = missedPrompt(project, adapter, sent, stateNow());
  const opensLate = sent.trigger === 'pre-tool' && beginsTurn(sent, stateNow());
  const isMidTurn = (opensLate && hasUnseenSteps(project, (missed ?? sent).anchor)) || undefined;
  if (missed) append(project, factsOf({ ...missed, isLate: true, isMidTurn }), options.deadline);
  const facts = {
    ...factsOf({ ...withoutScheduledText(sent, stateNow()), isMidTurn }),
    tool,
    delivery: options.delivery,
  };
  markThreshold(project, append(project, facts, options.deadline, unseen), tier);
}
