// The fields of the checkpoint for a hook event.

import type { Adapter } from '../../adapters/agents/adapter.ts';
import type { HookEvent } from '../../adapters/agents/events.ts';
import { unlessUnreadable } from '../../adapters/agents/unreadable.ts';
import type { Tier } from '../../base/config/tiers.ts';
import { headline, shorten } from '../../base/text.ts';
import type { AgentSettings, Occasion, ToolCall } from '../../store/entries.ts';
import { mergeSettings } from '../../store/entries.ts';
import type { CheckpointId, ConversationId, SessionId } from '../../store/ids.ts';
import type { SessionState } from '../../store/session-state.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { sessionState } from '../../store/summary.ts';
import type { Context } from '../context.ts';
import { presentSetup } from '../rewind/setup.ts';
import type { Draft } from './checkpoint.ts';
import { completeAnchor, droppedTurns, endedStep } from './place-event.ts';
import { isAlwaysMajor, isCoarse, isMajorEdit, isRisky } from './policy.ts';
import type { ReceivedEvent } from './sender.ts';
import { editFacts } from './tool-call.ts';

const LONGEST_PROMPT = 8000;
const LONGEST_REPLY = 600;

/** One event, with all that is known as it is recorded. */
export interface EventFacts {
  readonly adapter: Adapter;
  readonly event: ReceivedEvent;
  readonly tier: Tier;
  readonly state: SessionState | undefined;
  readonly conversation: ConversationId;
  /** The session in which this project last knew the conversation, if another project has seen it change since. */
  readonly lastKnownIn?: SessionId;
  readonly tool?: ToolCall;
  readonly snapshot: Snapshot;
  readonly id: CheckpointId;
  readonly turn: CheckpointId | undefined;
  readonly delivery?: string;
}

function isMajor({ host, store, config }: Context, { event, state, tool, snapshot, tier }: EventFacts): boolean {
  if (event.trigger === 'prompt' && event.prompt === undefined) return false;
  if (event.trigger !== 'pre-tool' || !event.tool || !tool?.paths) return isAlwaysMajor(tier, event.trigger);
  const edit = editFacts(store, snapshot, event.tool, tool.paths);
  return isMajorEdit(edit, state ?? { edits: [] }, tier, config, host.now());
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
  const { adapter, event, state, tool, tier, conversation, id, turn } = facts;
  const { trigger, prompt, reply, isLate, ending = 'done' } = event;
  const coarse = (turn === id && isCoarse(tier)) || undefined;
  switch (trigger) {
    case 'prompt': {
      const risky = (prompt !== undefined && isRisky(prompt, tier, config)) || undefined;
      return { trigger, prompt: prompt && shorten(prompt, LONGEST_PROMPT), risky, coarse, late: isLate };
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
        // Not every kind of stop lists the background jobs. When one does not, the last count is kept.
        jobs: (event.jobs?.length ?? state?.background?.length) || undefined,
        scheduled: unlessEmpty(event.scheduled ?? state?.scheduled),
      };
    case 'permission':
      throw new Error('A request for permission takes no checkpoint.');
    default:
      return { trigger };
  }
}

/**
 * A process keeps its permission mode through `/clear` or `/resume`, but no hook reports the mode until the next
 * prompt. So it is taken from the session before.
 */
function keptMode(store: Store, { continues }: ReceivedEvent): AgentSettings | undefined {
  const previous = continues && sessionState(store.summary(), continues)?.anchor;
  return previous ? { mode: presentSetup(store, previous, { isLeft: true }).settings?.mode } : undefined;
}

/** The agent's settings and folder. They are stored at the start of a turn, and after that only when they change. */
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

export function draftOf(project: Context, facts: EventFacts): Draft {
  const { store } = project;
  const { adapter, event, state, tool, snapshot, id, turn, conversation, delivery } = facts;
  const { edited } = store.snapshots.view(snapshot).extra;
  const isNewlyEdited = (path: string) =>
    edited.has(path) && !store.summary().edited.some((known) => known.path === path);
  return {
    id,
    ...occasionOf(project, facts),
    major: isMajor(project, facts),
    description: describe(event, tool),
    anchor: event.isLate ? event.anchor : completeAnchor(adapter, event, state),
    conversation,
    continues: facts.lastKnownIn ?? (event.trigger === 'session-start' ? event.continues : undefined),
    turn,
    delivery,
    usage: usageAt(adapter, event),
    edited: unlessEmpty(tool?.paths?.filter(isNewlyEdited)),
    ...setupOf(store, facts),
  };
}
