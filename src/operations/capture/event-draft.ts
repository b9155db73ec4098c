// The fields of the checkpoint for a hook event.

import type { Adapter } from '../../adapters/agents/adapter.ts';
import type { HookEvent } from '../../adapters/agents/events.ts';
import { type StepEndEvent, typedIn } from '../../adapters/agents/events.ts';
import { unlessUnreadable } from '../../adapters/agents/unreadable.ts';
import type { Tier } from '../../base/config/tiers.ts';
import { headline, shorten } from '../../base/text.ts';
import { Timeline } from '../../model/timeline.ts';
import type { AgentSettings, Occasion, ToolCall } from '../../store/entries.ts';
import { mergeSettings, type Tip } from '../../store/entries.ts';
import type { CheckpointId, ConversationId } from '../../store/ids.ts';
import type { SessionState } from '../../store/session-state.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { sessionState } from '../../store/summary.ts';
import type { ReceivedEvent } from '../agents/sender.ts';
import { presentSetup } from '../agents/setup.ts';
import type { Context } from '../core/context.ts';
import type { Draft } from './checkpoint.ts';
import type { Elsewhere } from './follow-agent.ts';
import { completeAnchor, endedStep } from './place-event.ts';
import { isAlwaysMajor, isCoarse, isMajorEdit, isRisky } from './policy.ts';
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
  readonly elsewhere: Elsewhere;
  readonly tool?: ToolCall;
  readonly snapshot: Snapshot;
  readonly id: CheckpointId;
  readonly turn: CheckpointId | undefined;
  readonly delivery?: string;
}

function isMajor({ host, store, config }: Context, { event, state, tool, snapshot, tier }: EventFacts): boolean {
  if (event.trigger === 'prompt' && event.prompt === undefined) return false;
  if (event.trigger !== 'pre-tool' || !tool?.paths) return isAlwaysMajor(tier, event.trigger);
  const edit = editFacts(store, snapshot, event.tool, tool.paths);
  return isMajorEdit(edit, state ?? { edits: [] }, tier, config, host.now());
}

function describe(event: HookEvent, tool: ToolCall | undefined): string {
  const { trigger, description } = event;
  const prompt = typedIn(event);
  if (prompt !== undefined) return headline(prompt) || 'An empty prompt';
  if (!tool) return description;
  return `${trigger === 'post-tool' ? 'After ' : ''}${tool.name} ${tool.detail}`.trim();
}

const unlessEmpty = <T>(items: readonly T[] | undefined): readonly T[] | undefined =>
  items?.length ? items : undefined;

/** A command that has gone to the background has not ended. */
function outcomeOf({ tool, exit, duration }: StepEndEvent): { readonly exit?: number; readonly duration?: number } {
  return tool.command === undefined || tool.isBackground ? {} : { exit, duration };
}

function occasionOf({ store, config }: Context, facts: EventFacts): Occasion {
  const { event, state, tool, tier, id, turn, elsewhere } = facts;
  const { trigger, isLate } = event;
  const coarse = (turn === id && isCoarse(tier)) || undefined;
  const partial = turn === id ? event.isMidTurn : undefined;
  switch (trigger) {
    case 'prompt': {
      const { prompt } = event;
      const risky = (prompt !== undefined && isRisky(prompt, tier, config)) || undefined;
      const text = prompt && shorten(prompt, LONGEST_PROMPT);
      const heard = unlessEmpty(elsewhere.projects.flatMap((other) => store.at(other)?.summary().head?.id ?? []));
      return {
        trigger,
        prompt: text,
        risky,
        coarse,
        partial,
        late: isLate,
        heard,
        isFirstVisit: elsewhere.isFirstVisit,
      };
    }
    case 'pre-tool':
    case 'post-tool':
      if (!tool) throw new Error(`A ${trigger} event came without its tool.`);
      if (trigger === 'pre-tool') return { trigger, tool, coarse, partial };
      return { trigger, tool: { ...tool, command: undefined }, step: endedStep(event, state)?.id, ...outcomeOf(event) };
    case 'stop':
      return {
        trigger,
        ending: event.ending,
        reply: event.reply && shorten(event.reply, LONGEST_REPLY),
        // Not every kind of stop lists the background jobs. When one does not, the last count is kept.
        jobs: (event.jobs?.length ?? state?.background?.length) || undefined,
        scheduled: unlessEmpty(event.scheduled ?? state?.scheduled),
      };
    case 'permission':
    case 'own-rewind':
      throw new Error(`The event ${trigger} takes no checkpoint.`);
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

/** Where the session was before an event. One with no message yet has no turn, which spares a search for that. */
export function tipBefore(store: Store, { event, state, adapter, elsewhere }: EventFacts): Tip | null {
  const { session } = event.anchor;
  const earlier = event.continues ?? session;
  const isKnown =
    state?.turn || elsewhere.projects.length > 0 || store.summary().links.some((link) => link.session === session);
  const isNew = !isKnown && earlier === session && completeAnchor(adapter, event, state).message === undefined;
  return isNew ? null : Timeline.of(store).lineage.tipOfSession(earlier);
}

function positionOf(store: Store, facts: EventFacts): Pick<Draft, 'order' | 'tip'> {
  const { state, id, turn, elsewhere } = facts;
  if (!turn) return { tip: tipBefore(store, facts) ?? undefined };
  const order = Math.max(state?.order ?? 0, elsewhere.order) + 1;
  // A subagent of an earlier turn works while its conversation is in a later one.
  const latest = turn === id ? id : (state?.turn?.joins?.turn ?? state?.turn?.id ?? turn);
  return { order, tip: latest === turn ? undefined : { turn: latest, before: order + 1 } };
}

export function draftOf(project: Context, facts: EventFacts): Draft {
  const { store } = project;
  const { adapter, event, state, tool, snapshot, id, turn, conversation, delivery } = facts;
  const named = store.snapshots.view(snapshot).private.named.states;
  const isNewlyEdited = (path: string) =>
    named.has(path) && !store.summary().edited.some((known) => known.path === path);
  return {
    id,
    ...occasionOf(project, facts),
    major: isMajor(project, facts),
    description: describe(event, tool),
    anchor: event.isLate ? event.anchor : completeAnchor(adapter, event, state),
    conversation,
    continues: event.trigger === 'session-start' ? event.continues : undefined,
    turn,
    ...positionOf(store, facts),
    delivery,
    usage: usageAt(adapter, event),
    edited: unlessEmpty(tool?.paths?.filter(isNewlyEdited)),
    ...setupOf(store, facts),
  };
}
