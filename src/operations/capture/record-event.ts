// Turns one hook event into a checkpoint.

import type { Adapter } from '../../adapters/agents/adapter.ts';
import type { HookEvent } from '../../adapters/agents/events.ts';
import type { Tier } from '../../base/config/tiers.ts';
import { OutOfTime } from '../../base/errors.ts';
import { headline, shorten } from '../../base/text.ts';
import type { Claim } from '../../model/attribution.ts';
import type { AgentSettings, Checkpoint, Occasion, ToolCall } from '../../store/entries.ts';
import { mergeSettings } from '../../store/entries.ts';
import type { CheckpointId, ConversationId } from '../../store/ids.ts';
import type { OpenStep, SessionState } from '../../store/session-state.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import { sameSnapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf, sessionState } from '../../store/summary.ts';
import type { Context } from '../context.ts';
import { presentSetup } from '../rewind/setup.ts';
import type { Transaction } from '../transaction.ts';
import type { Draft } from './checkpoint.ts';
import { appendCheckpoint, newCheckpointId } from './checkpoint.ts';
import { openClaims, stepClaim } from './claims.ts';
import { canMoveHead } from './head-moves.ts';
import { missedPrompt, reportUnseenTurn } from './missed-prompts.ts';
import type { NotedHookEvent } from './note-agent.ts';
import {
  beginsTurn,
  completeAnchor,
  droppedTurns,
  endedStep,
  isRepeat,
  runningTurn,
  unlessUnreadable,
  withoutScheduledText,
} from './place-event.ts';
import { isAlwaysMajor, isCoarse, isMajorEdit, isRisky } from './policy.ts';
import type { SnapshotOptions } from './take-snapshot.ts';
import { takeSnapshot } from './take-snapshot.ts';
import { describeCall, editFacts } from './tool-call.ts';

const LONGEST_PROMPT = 8000;
const LONGEST_REPLY = 600;

export interface RecordOptions extends SnapshotOptions {
  readonly delivery?: string;
}

/** One event, with all that is known as it is recorded. */
interface EventFacts {
  readonly adapter: Adapter;
  readonly event: NotedHookEvent;
  readonly tier: Tier;
  readonly state: SessionState | undefined;
  readonly conversation: ConversationId;
  readonly tool: ToolCall | undefined;
  readonly snapshot: Snapshot;
  readonly id: CheckpointId;
  readonly turn: CheckpointId | undefined;
  /** It is a prompt that no hook told of. */
  readonly isLate: boolean;
}

function toolOf(store: Store, { tool, cwd, isParallel }: HookEvent): ToolCall | undefined {
  if (!tool) return undefined;
  return {
    ...describeCall(store.project, cwd, tool),
    movesHead: canMoveHead(tool) || undefined,
    background: tool.isBackground || undefined,
    parallel: isParallel || undefined,
  };
}

function isMajor({ host, store, config }: Context, { event, state, tool, snapshot, tier }: EventFacts): boolean {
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

const unlessEmpty = <T>(items: readonly T[] | undefined): readonly T[] | undefined =>
  items?.length ? items : undefined;

/** A command that has gone to the background has not ended. */
function outcomeOf({ tool, exit, duration }: HookEvent): { readonly exit?: number; readonly duration?: number } {
  return tool?.command === undefined || tool.isBackground ? {} : { exit, duration };
}

function occasionOf({ store, config }: Context, facts: EventFacts): Occasion {
  const { adapter, event, state, tool, tier, conversation, id, turn, isLate } = facts;
  const { trigger, prompt, reply, ending = 'done' } = event;
  const coarse = (turn === id && isCoarse(tier)) || undefined;
  switch (trigger) {
    case 'session-start':
      return { trigger, continues: event.continues };
    case 'prompt': {
      const risky = (prompt !== undefined && isRisky(prompt, tier, config)) || undefined;
      return { trigger, prompt: prompt && shorten(prompt, LONGEST_PROMPT), risky, coarse, late: isLate || undefined };
    }
    case 'pre-tool':
    case 'post-tool':
      if (!tool) throw new Error(`A ${trigger} event came without its tool.`);
      if (trigger === 'pre-tool') return { trigger, tool, coarse };
      return { trigger, tool: { ...tool, command: undefined }, step: endedStep(event, state)?.id, ...outcomeOf(event) };
    case 'stop':
      return {
        trigger,
        ending,
        reply: reply && shorten(reply, LONGEST_REPLY),
        drops: unlessEmpty(droppedTurns(store, adapter, event, conversation, turn)),
        // Not every kind of stop says what goes on, and then it is as it was.
        jobs: (event.jobs?.length ?? state?.background?.length) || undefined,
        scheduled: unlessEmpty(event.scheduled ?? state?.scheduled),
      };
    case 'permission':
      throw new Error('A request for permission takes no checkpoint.');
    default:
      return { trigger };
  }
}

/** A process keeps its permission mode through `/clear` or `/resume`, and no hook tells of it until the next prompt. */
function keptMode(store: Store, { continues }: NotedHookEvent): AgentSettings | undefined {
  const previous = continues && sessionState(store.summary(), continues)?.anchor;
  return previous ? { mode: presentSetup(store, previous, { isLeft: true }).settings?.mode } : undefined;
}

/** The agent's settings and folder, where a checkpoint has to give them. */
function setupOf(store: Store, { event, state, id, turn }: EventFacts): Pick<Draft, 'settings' | 'folder'> {
  if (event.anchor.subagent) return {};
  const settings = mergeSettings(mergeSettings(state?.settings, keptMode(store, event)), event.settings);
  const folder = event.cwd || undefined;
  if (turn === id) return { settings, folder };
  const isSame = JSON.stringify(settings) === JSON.stringify(state?.settings);
  return { settings: isSame ? undefined : settings, folder: folder === state?.folder ? undefined : folder };
}

function usageAt(adapter: Adapter, { trigger, anchor, window }: HookEvent): number | undefined {
  if ((trigger !== 'post-tool' && trigger !== 'stop') || anchor.subagent) return undefined;
  return unlessUnreadable(() => adapter.conversations.contextUsage(anchor, window));
}

/** Each threshold gets one checkpoint, until the context has been compacted. */
function markThreshold(project: Transaction, checkpoint: Checkpoint, tier: Tier): void {
  const { usage = 0, anchor, conversation, turn } = checkpoint;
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
    usage,
  });
}

function claimsAt({ host, store }: Context, { event, state, tool, conversation, turn }: EventFacts): Claim[] {
  const { trigger, duration, arrived = host.now() } = event;
  const step = endedStep(event, state);
  const claims = openClaims(store, host.now(), {
    session: trigger === 'session-start' ? undefined : event.anchor.session,
    ends: step && { step: step.id, ranFrom: duration === undefined ? undefined : arrived - duration },
    reportsJob: trigger === 'prompt' && event.prompt === undefined,
  });
  return trigger === 'post-tool' && tool && !step ? [...claims, stepClaim(conversation, { turn, tool })] : claims;
}

function append(project: Transaction, facts: EventFacts, { deadline, delivery }: RecordOptions): Checkpoint {
  const { host, store } = project;
  const { adapter, event, tier, state, tool, snapshot, id, turn, conversation } = facts;
  const { edited } = store.snapshots.view(snapshot).extra;
  const isNewlyEdited = (path: string) =>
    edited.has(path) && !store.summary().edited.some((known) => known.path === path);
  const draft: Draft = {
    id,
    ...occasionOf(project, facts),
    major: isMajor(project, facts),
    description: describe(event, tool),
    anchor: facts.isLate ? event.anchor : completeAnchor(adapter, event, state),
    conversation,
    turn,
    delivery,
    usage: usageAt(adapter, event),
    edited: unlessEmpty(tool?.paths?.filter(isNewlyEdited)),
    ...setupOf(store, facts),
  };
  return appendCheckpoint(project, snapshot, claimsAt(project, facts), (authors) => {
    // Once the hook has given up, the tool may be running: what was scanned is then no "before".
    if (deadline !== undefined && host.now() > deadline) throw new OutOfTime('The snapshot took too long.');
    const hasChanged = (open: OpenStep) => open.tool.kind === 'shell' && authors.some(({ step }) => step === open.id);
    return { ...draft, promotes: isAlwaysMajor(tier, 'shell-change') ? state?.steps.find(hasChanged)?.id : undefined };
  });
}

function recordWaiting(project: Transaction, state: SessionState | undefined, tool: ToolCall | undefined): void {
  const open = state?.steps.filter((step) => step.tool.name === tool?.name && !step.isWaiting) ?? [];
  const step = open.findLast((candidate) => candidate.tool.detail === tool?.detail) ?? open.at(-1);
  if (step) project.append({ type: 'waiting', step: step.id });
}

/** Null when it took no checkpoint. */
export function recordEvent(
  project: Transaction,
  adapter: Adapter,
  sent: NotedHookEvent,
  tier: Tier,
  options: RecordOptions,
): Checkpoint | null {
  const { store } = project;
  const { session } = sent.anchor;
  const stateNow = () => sessionState(store.summary(), session);
  const tool = toolOf(store, sent);
  if (sent.trigger === 'permission') {
    recordWaiting(project, stateNow(), tool);
    return null;
  }
  // Its prompt's hook was quicker, and a start would end that turn.
  if (sent.comesWithPrompt && stateNow()?.activity === 'working') return null;
  const snapshot = takeSnapshot(project, { ...options, edited: tool?.paths });
  const { head } = store.summary();
  if (head && sameSnapshot(head, snapshot) && isRepeat(sent, stateNow())) return null;

  const conversation = conversationOf(store.summary(), sent.continues ?? session);
  const factsOf = (event: NotedHookEvent, isLate: boolean): EventFacts => {
    const [state, id] = [stateNow(), newCheckpointId(project)];
    const turn = beginsTurn(event, state) ? id : runningTurn(event, state);
    return { adapter, event, tier, state, conversation, tool: isLate ? undefined : tool, snapshot, id, turn, isLate };
  };
  reportUnseenTurn(project, adapter, sent, stateNow());
  const missed = missedPrompt(project, adapter, sent, stateNow());
  if (missed) append(project, factsOf(missed, true), { deadline: options.deadline });
  const checkpoint = append(project, factsOf(withoutScheduledText(sent, stateNow()), false), options);
  markThreshold(project, checkpoint, tier);
  return checkpoint;
}
