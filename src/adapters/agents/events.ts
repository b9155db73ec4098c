// The parts of a hook event that most agents have alike.

import type { Anchor, Trigger } from '../../store/entries.ts';
import type { HookEvent, JsonObject, ToolEvent } from './adapter.ts';
import { hashPrompt, sessionOf, textOf } from './payload.ts';

type Place = Pick<Anchor, 'at'> & Partial<Anchor>;
type EventMaker = (trigger: Trigger, description: string, place: Place) => HookEvent;

export function eventMaker(agent: string, payload: JsonObject): EventMaker {
  return (trigger, description, place) => ({
    trigger,
    description,
    cwd: textOf(payload.cwd) ?? '',
    anchor: { ...sessionOf(agent, payload), ...place },
  });
}

export function describeSessionStart(source: unknown): string {
  if (source === 'resume') return 'Session resumed';
  if (source === 'clear') return 'Session started by /clear';
  return source === 'fork' ? 'Session forked' : 'Session started';
}

export function promptEvent(event: EventMaker, payload: JsonObject, promptId: string | undefined): HookEvent {
  const prompt = textOf(payload.prompt) ?? '';
  return { ...event('prompt', 'Prompt', { at: 'before-prompt', promptId, hash: hashPrompt(prompt) }), prompt };
}

export function toolEvent(
  event: EventMaker,
  tool: ToolEvent | null,
  isBefore: boolean,
  call: Partial<Anchor>,
): HookEvent | null {
  return (
    tool && {
      ...event(isBefore ? 'pre-tool' : 'post-tool', tool.name, {
        at: isBefore ? 'before-call' : 'after-call',
        ...call,
      }),
      tool,
    }
  );
}

/** Null for any event but `PreCompact` and `SessionEnd`. */
export function closingEvent(event: EventMaker, name: string): HookEvent | null {
  if (name === 'PreCompact') return event('compact', 'Before compaction', { at: 'after-message' });
  return name === 'SessionEnd' ? event('session-end', 'Session ended', { at: 'after-message' }) : null;
}
