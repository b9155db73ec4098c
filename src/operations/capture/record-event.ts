// Turns one hook event into a checkpoint.

import type { Adapter } from '../../adapters/agents/adapter.ts';
import type { HookEvent } from '../../adapters/agents/events.ts';
import type { Config } from '../../base/config/settings.ts';
import type { Tier } from '../../base/config/tiers.ts';
import { OutOfTime } from '../../base/errors.ts';
import { headline, shorten } from '../../base/text.ts';
import type { Anchor, Authorship, Checkpoint, Occasion, ToolCall } from '../../store/entries.ts';
import { type Snapshot, sameSnapshot, snapshotOf } from '../../store/snapshot.ts';
import { callKey, conversationOf, type OpenStep, type SessionState, sessionState } from '../../store/summary.ts';
import type { Context } from '../context.ts';
import type { Transaction } from '../transaction.ts';
import { appendCheckpoint, type Draft, newCheckpointId } from './checkpoint.ts';
import { openClaims, stepClaim } from './claims.ts';
import { isAlwaysMajor, isCoarse, isMajorEdit, isRisky } from './policy.ts';
import type { SnapshotOptions } from './take-snapshot.ts';
import { takeSnapshot } from './take-snapshot.ts';
import { describeCall, editFacts } from './tool-call.ts';

const LONGEST_PROMPT = 8000;
const LONGEST_REPLY = 600;

function completeAnchor(adapter: Adapter, { anchor, trigger }: HookEvent, state: SessionState | undefined): Anchor {
  let message = anchor.message;
  try {
    message ??= adapter.conversations.lastMessage(anchor);
  } catch {
    // The code is worth a checkpoint even when the transcript cannot be read. A rewind will say so.
  }
  const isRunningTurn = anchor.promptId !== undefined && anchor.promptId === state?.turn?.promptId;
  if (trigger === 'prompt') return { ...anchor, message, queued: isRunningTurn || undefined };
  const alike = state?.calls?.filter((key) => key === callKey({ ...anchor, message })).length ?? 0;
  const ordinal = trigger === 'post-tool' ? alike - 1 : alike;
  return { ...anchor, message, ordinal: ordinal > 0 ? ordinal : undefined };
}

/** Hooks that are installed for both the user and the project deliver each event twice. */
function isRepeat({ anchor }: HookEvent, state: SessionState | undefined): boolean {
  if (
    !state ||
    anchor.at === 'after-message' ||
    (anchor.promptId ?? anchor.callId ?? anchor.hash ?? anchor.message) === undefined
  )
    return false;
  const last = state.anchor;
  return (
    last.at === anchor.at &&
    last.promptId === anchor.promptId &&
    last.callId === anchor.callId &&
    last.hash === anchor.hash
  );
}

/** A turn has no prompt hook when the agent runs headless, after `!command`, or when that hook failed. */
function beginsTurn({ trigger, prompt, anchor }: HookEvent, state: SessionState | undefined): boolean {
  if (trigger === 'prompt') return prompt !== undefined;
  if (trigger !== 'pre-tool') return false;
  if (!state?.turn) return true;
  if (anchor.subagent) return false;
  return anchor.promptId === undefined ? state.activity !== 'working' : anchor.promptId !== state.turn.promptId;
}

interface Circumstances {
  readonly event: HookEvent;
  readonly state: SessionState | undefined;
  readonly tool: ToolCall | undefined;
  readonly snapshot: Snapshot;
  readonly tier: Tier;
}

function isMajor({ host, store, config }: Context, { event, state, tool, snapshot, tier }: Circumstances): boolean {
  if (event.trigger === 'prompt' && event.prompt === undefined) return false;
  if (event.trigger !== 'pre-tool' || !event.tool || !tool?.paths) return isAlwaysMajor(tier, event.trigger);
  return isMajorEdit(
    editFacts(store, snapshot, event.tool, tool.paths),
    state ?? { edits: [] },
    tier,
    config,
    host.now(),
  );
}

function describe({ trigger, prompt, description }: HookEvent, tool: ToolCall | undefined): string {
  if (prompt !== undefined) return headline(prompt) || 'An empty prompt';
  if (!tool) return description;
  return `${trigger === 'post-tool' ? 'After ' : ''}${tool.name} ${tool.detail}`.trim();
}

function endedStep({ trigger, anchor }: HookEvent, state: SessionState | undefined): OpenStep | undefined {
  const call = anchor.callId ?? anchor.hash;
  return trigger === 'post-tool' ? state?.steps.find((step) => step.call === call) : undefined;
}

function occasionOf(config: Config, { event, state, tool, tier }: Circumstances, isTurnStart: boolean): Occasion {
  const { trigger, prompt, reply, ending = 'done' } = event;
  const coarse = (isTurnStart && isCoarse(tier)) || undefined;
  switch (trigger) {
    case 'prompt': {
      const risky = (prompt !== undefined && isRisky(prompt, tier, config)) || undefined;
      return { trigger, prompt: prompt && shorten(prompt, LONGEST_PROMPT), risky, coarse };
    }
    case 'pre-tool':
    case 'post-tool':
      if (!tool) throw new Error(`A ${trigger} event came without its tool.`);
      return trigger === 'pre-tool' ? { trigger, tool, coarse } : { trigger, tool, step: endedStep(event, state)?.id };
    case 'permission':
      throw new Error('A request for permission takes no checkpoint.');
    case 'stop':
      return { trigger, ending, reply: reply && shorten(reply, LONGEST_REPLY) };
    default:
      return { trigger };
  }
}

function usageAt(adapter: Adapter, { trigger, anchor, window }: HookEvent): number | undefined {
  try {
    return (trigger === 'post-tool' || trigger === 'stop') && !anchor.subagent
      ? adapter.conversations.contextUsage(anchor, window)
      : undefined;
  } catch {
    return undefined;
  }
}

/** Each threshold gets one checkpoint, until the context has been compacted. */
function markThreshold(project: Transaction, checkpoint: Checkpoint, tier: Tier): void {
  const { usage = 0, anchor, conversation, turn } = checkpoint;
  const marked = (anchor && sessionState(project.store.summary(), anchor.session)?.usageMarked) ?? 0;
  if (!project.config.contextThresholds.some((threshold) => marked < threshold && threshold <= usage)) return;
  appendCheckpoint(project, checkpoint, [], {
    trigger: 'context',
    major: isAlwaysMajor(tier, 'context'),
    description: `Context ${usage}% full`,
    anchor,
    conversation,
    turn,
    usage,
  });
}

/** Null when there was nothing to add. */
export function recordEvent(
  project: Transaction,
  adapter: Adapter,
  event: HookEvent,
  tier: Tier,
  options: SnapshotOptions & { readonly delivery?: string },
): Checkpoint | null {
  const { host, store, config } = project;
  const summary = store.summary();
  const { session } = event.anchor;
  const state = sessionState(summary, session);
  const conversation = conversationOf(summary, session);
  const tool = event.tool && describeCall(store.project, event.cwd, event.tool);
  const snapshot = takeSnapshot(project, { ...options, edited: tool?.paths });
  if (summary.head && sameSnapshot(snapshotOf(summary.head), snapshot) && isRepeat(event, state)) return null;

  const id = newCheckpointId(project);
  const isOutsideTurns = event.trigger === 'session-start' || event.trigger === 'session-end';
  const runningTurn = isOutsideTurns ? undefined : state?.turn?.id;
  const turn = beginsTurn(event, state) ? id : runningTurn;
  const step = endedStep(event, state);
  const claims = openClaims(store, host.now(), event.trigger === 'session-start' ? undefined : session);
  if (event.trigger === 'post-tool' && tool && !step) claims.push(stepClaim(conversation, { turn, tool }));
  const { edited } = store.snapshots.view(snapshot).extra;
  const newlyEdited = tool?.paths?.filter(
    (path) => edited.has(path) && !summary.edited.some((known) => known.path === path),
  );
  const promotes = (authors: readonly Authorship[]) =>
    isAlwaysMajor(tier, 'shell-change')
      ? state?.steps.find((open) => open.tool.kind === 'shell' && authors.some((author) => author.step === open.id))?.id
      : undefined;
  const circumstances = { event, state, tool, snapshot, tier };
  const draft: Draft = {
    id,
    ...occasionOf(config, circumstances, turn === id),
    major: isMajor(project, circumstances),
    description: describe(event, tool),
    anchor: completeAnchor(adapter, event, state),
    conversation,
    turn,
    delivery: options.delivery,
    usage: usageAt(adapter, event),
    edited: newlyEdited?.length ? newlyEdited : undefined,
  };
  const checkpoint = appendCheckpoint(project, snapshot, claims, (authors) => {
    // Once the hook has given up, the tool may be running: what was scanned is then no "before".
    if (options.deadline !== undefined && host.now() > options.deadline)
      throw new OutOfTime('The snapshot took too long.');
    return { ...draft, promotes: promotes(authors) };
  });
  markThreshold(project, checkpoint, tier);
  return checkpoint;
}
