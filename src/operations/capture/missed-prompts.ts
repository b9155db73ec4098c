// Prompts that no hook recorded: an accepted plan has none, and a hook can fail or be killed.

import { decodeTime } from 'ulid';
import type { Adapter } from '../../adapters/agents/adapter.ts';
import type { HookEvent } from '../../adapters/agents/events.ts';
import { unlessUnreadable } from '../../adapters/agents/unreadable.ts';
import type { Claim } from '../../model/attribution.ts';
import type { Anchor } from '../../store/entries.ts';
import type { Problem } from '../../store/problems.ts';
import { readProblems, recordProblem } from '../../store/problems.ts';
import type { SessionState } from '../../store/session-state.ts';
import type { Context } from '../core/context.ts';
import { CLOCK_TICK, changeTime } from './change-time.ts';
import { promptLabel } from './gaps.ts';
import { beginsTurn } from './place-event.ts';

/** The session's failed hooks since its latest recorded turn began. */
export function failuresInTurn({ host, store }: Context, event: HookEvent, state?: SessionState): Problem[] {
  const lastTurnAt = state?.turn ? decodeTime(state.turn.id) : 0;
  return readProblems(host, store.project).filter(
    ({ gap, time }) => gap?.session === event.anchor.session && Date.parse(time) >= lastTurnAt,
  );
}

/** The session's failed hooks, from that of this prompt on. Empty if the prompt's hook is not known to have failed. */
function failuresFrom(project: Context, event: HookEvent, prompt: string, state?: SessionState): Problem[] {
  const failures = failuresInTurn(project, event, state);
  const at = failures.findLastIndex(({ gap }) => gap?.isPrompt && gap.what === promptLabel(prompt));
  return at === -1 ? [] : failures.slice(at);
}

/** The prompt event that was never sent, for a step that opens a turn. */
export function missedPrompt(
  project: Context,
  adapter: Adapter,
  event: HookEvent,
  state: SessionState | undefined,
): HookEvent | null {
  if (event.trigger !== 'pre-tool' || event.anchor.subagent || !beginsTurn(event, state)) return null;
  const found = unlessUnreadable(() => adapter.conversations.unannouncedPrompt?.(event.anchor));
  // If earlier steps went unrecorded too, the files are no longer as they were at the prompt.
  if (!found || failuresFrom(project, event, found.text, state).length > 1) return null;
  const { cwd, settings } = event;
  return { trigger: 'prompt', anchor: found.anchor, prompt: found.text, description: 'Prompt', cwd, settings };
}

/** A turn of which only the end has arrived gets a gap, so that `back` still counts it. Returns its claim, if it has one. */
export function reportUnseenTurn(
  project: Context,
  adapter: Adapter,
  event: HookEvent,
  state: SessionState | undefined,
): Claim[] {
  const { host, store, transcripts } = project;
  const { session, promptId } = event.anchor;
  if (event.trigger !== 'stop' || promptId === undefined || !state) return [];
  if (promptId === state.anchor.promptId || promptId === state.turn?.promptId) return [];
  const found = unlessUnreadable(() => adapter.conversations.unannouncedPrompt?.(event.anchor));
  if (!found || failuresFrom(project, event, found.text, state).length > 0) return [];
  const after = store.summary().head?.id ?? null;
  recordProblem(host, {
    folder: store.project,
    message: 'The hook for a prompt never arrived.',
    gap: { session, what: promptLabel(found.text), isPrompt: true, after },
  });
  if (!unlessUnreadable(() => transcripts.turnAt(found.anchor))?.some(({ type }) => type === 'call')) return [];
  const only = (path: string) => changeTime(store.project, path) + CLOCK_TICK >= (found.time ?? 0);
  return [{ by: 'agent', conversation: state.conversation, isWeak: true, only }];
}

const ONLY_READS = /read|grep|glob|search|fetch|list|view|todo|plan|^ls$/i;

/** For a step that opens a turn: whether the transcript has earlier steps of that turn, which may have changed files. */
export function hasUnseenSteps({ transcripts }: Context, anchor: Anchor): boolean {
  const said = unlessUnreadable(() => transcripts.turnAt(anchor)) ?? [];
  return said.some((each) => each.type === 'call' && each.result !== undefined && !ONLY_READS.test(each.name));
}
