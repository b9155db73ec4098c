// Builds events from the payloads of command hooks. The agents that have such hooks agree on the fields that are read
// here. Each agent's parser reads the rest, and says which event is which.

import { isAbsolute } from 'node:path';
import type { AgentSettings, Anchor, SessionRef, TurnEnding } from '../../../store/entries.ts';
import { sessionId } from '../../../store/ids.ts';
import type {
  EventBasics,
  HookEvent,
  PermissionEvent,
  PromptEvent,
  SessionStartEvent,
  StepEndEvent,
  StepStartEvent,
  ToolEvent,
  TurnEndEvent,
} from '../events.ts';
import type { Trial } from '../installer.ts';
import { hashPrompt, idOf, type JsonObject, objectOf, requiredText, textOf } from '../payload.ts';

/** The part of an anchor that says where in its session it is. */
type AnchorFields = Pick<Anchor, 'at'> & Partial<Anchor>;

const TURN_ENDINGS: Readonly<Record<TurnEnding, string>> = {
  done: 'Turn ended',
  interrupted: 'Turn interrupted',
  failed: 'Turn ended by an API error',
};

export const eventNameOf = (payload: JsonObject): string => requiredText(payload, 'hook_event_name');

export function toolCallOf(payload: JsonObject): { name: string; input: JsonObject } {
  return { name: requiredText(payload, 'tool_name'), input: objectOf(payload.tool_input) };
}

export const reportedTranscript = (payload: JsonObject): string => textOf(payload.transcript_path) ?? '';

export function sessionOf(agent: string, payload: JsonObject): SessionRef {
  const transcript = reportedTranscript(payload);
  const isUsable = isAbsolute(transcript) && transcript.length <= 4096 && !transcript.includes('\0');
  return { agent, session: sessionId(requiredText(payload, 'session_id')), transcript: isUsable ? transcript : '' };
}

/** The subagent that sent a payload, if one did. */
export function subagentOf(payload: JsonObject): Anchor['subagent'] {
  const id = idOf(payload.agent_id);
  return id ? { id, type: idOf(payload.agent_type) ?? 'subagent' } : undefined;
}

/** For `doctor`: a hook line, with the smallest payload that starts a session in a project. */
export function sessionStartTrial(command: string, project: string): Trial {
  return { command, input: JSON.stringify({ hook_event_name: 'SessionStart', session_id: 'doctor', cwd: project }) };
}

function describeSessionStart(source: unknown): string {
  if (source === 'resume') return 'Session resumed';
  if (source === 'clear') return 'Session started by /clear';
  return source === 'fork' ? 'Session forked' : 'Session started';
}

/**
 * These go on from the process's last session. With any other source, it has just started or has opened an unrelated
 * session.
 */
const CONTINUING_SOURCES: readonly unknown[] = ['clear', 'fork', 'compact'];

/** Facts that any event may have, for the agents that report them. */
interface CommonFacts {
  readonly subagent?: Anchor['subagent'];
  readonly window?: number;
  readonly settings?: AgentSettings;
}

export class EventBuilder {
  readonly #agent: string;
  readonly #payload: JsonObject;
  readonly #common: CommonFacts;

  constructor(agent: string, payload: JsonObject, common: CommonFacts = {}) {
    this.#agent = agent;
    this.#payload = payload;
    this.#common = common;
  }

  sessionStart(position?: Partial<Anchor>): SessionStartEvent {
    const description = describeSessionStart(this.#payload.source);
    const isContinuation = CONTINUING_SOURCES.includes(this.#payload.source) || undefined;
    return { ...this.#event('session-start', description, { at: 'after-message', ...position }), isContinuation };
  }

  /** `prompt` is what the person typed, where the payload holds more than that. */
  prompt(promptId: string | undefined, prompt = textOf(this.#payload.prompt) ?? ''): PromptEvent {
    return { ...this.#event('prompt', 'Prompt', { at: 'before-prompt', promptId, hash: hashPrompt(prompt) }), prompt };
  }

  beforeTool(tool: ToolEvent, call: Partial<Anchor>): StepStartEvent {
    return { ...this.#event('pre-tool', tool.name, { at: 'before-call', ...call }), tool };
  }

  permission(tool: ToolEvent, call: Partial<Anchor>): PermissionEvent {
    return { ...this.#event('permission', tool.name, { at: 'before-call', ...call }), tool };
  }

  afterTool(tool: ToolEvent, call: Partial<Anchor>): StepEndEvent {
    return { ...this.#event('post-tool', tool.name, { at: 'after-call', ...call }), tool };
  }

  turnEnd(ending: TurnEnding, position: AnchorFields): TurnEndEvent {
    return { ...this.#event('stop', TURN_ENDINGS[ending], position), ending };
  }

  ownRewind(message: string | undefined): HookEvent {
    return this.#event('own-rewind', 'Rewound by the agent', { at: 'after-message', message });
  }

  beforeCompaction(): HookEvent {
    return this.#event('compact', 'Before compaction', { at: 'after-message' });
  }

  sessionEnd(): HookEvent {
    return this.#event('session-end', 'Session ended', { at: 'after-message' });
  }

  #event<Kind extends HookEvent['trigger']>(
    trigger: Kind,
    description: string,
    position: AnchorFields,
  ): EventBasics & { readonly trigger: Kind } {
    const { subagent, window, settings } = this.#common;
    const anchor = { ...sessionOf(this.#agent, this.#payload), ...position, subagent };
    const cwd = textOf(this.#payload.cwd) ?? '';
    // A relative one would be taken from the folder of whichever process handles the hook.
    return { trigger, description, cwd: isAbsolute(cwd) ? cwd : '', anchor, window, settings };
  }
}
