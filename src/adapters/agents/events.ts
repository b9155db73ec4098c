// What an agent tells us as it works, in terms that are the same for every agent.

import type { Environment, Host } from '../../base/host.ts';
import type { AgentSettings, Anchor, ToolCall, TurnEnding } from '../../store/entries.ts';
import type { Job } from '../../store/live-agents.ts';
import type { JsonObject } from './payload.ts';

export interface ToolEvent {
  readonly name: string;
  readonly kind: ToolCall['kind'];
  /** As the agent named them: absolute, or relative to the event's `cwd`. */
  readonly files: readonly string[];
  readonly command?: string;
  readonly question?: string;
  /** The command goes on running after its call has returned. */
  readonly isBackground?: boolean;
  /** The text that an edit takes out and puts in. A write takes out what the file held, so it has no `before`. */
  readonly edits: readonly { readonly before?: string; readonly after: string }[];
}

/** What every event says. */
export interface EventBasics {
  readonly anchor: Anchor;
  readonly cwd: string;
  readonly description: string;
  /** How many tokens the model's context holds. */
  readonly window?: number;
  readonly settings?: AgentSettings;
  /** What the agent has sent of the session itself, for its conversation store's `keepMessages`. It is never journalled. */
  readonly messages?: { readonly latest: readonly JsonObject[]; readonly isWhole: boolean };
}

export interface SessionStartEvent extends EventBasics {
  readonly trigger: 'session-start';
  /** The process goes on here from its last session, as after `/clear` or a fork of its own. */
  readonly isContinuation?: boolean;
  /** It is a continuation if its process is known to have had another session. */
  readonly mayBeContinuation?: boolean;
  /** It is sent along with the first prompt, and may arrive after that. */
  readonly comesWithPrompt?: boolean;
}

export interface PromptEvent extends EventBasics {
  readonly trigger: 'prompt';
  /** Only what a person typed. An agent also sends itself prompts. */
  readonly prompt?: string;
  /** Where the agent says so: whether it has only joined the queue. */
  readonly isQueued?: boolean;
}

export interface StepStartEvent extends EventBasics {
  readonly trigger: 'pre-tool';
  readonly tool: ToolEvent;
  /** The agent may start this call before its earlier ones have ended. */
  readonly isParallel?: boolean;
}

/** The call is waiting for the user to allow it. It takes no checkpoint. */
export interface PermissionEvent extends EventBasics {
  readonly trigger: 'permission';
  readonly tool: ToolEvent;
}

export interface StepEndEvent extends EventBasics {
  readonly trigger: 'post-tool';
  readonly tool: ToolEvent;
  /** For how many milliseconds the tool really ran, without any wait for permission. */
  readonly duration?: number;
  /** The exit status of a command that has ended. */
  readonly exit?: number;
  /** The command goes on in the background as this. */
  readonly job?: Job;
}

export interface TurnEndEvent extends EventBasics {
  readonly trigger: 'stop';
  readonly ending: TurnEnding;
  readonly reply?: string;
  /** What goes on running after the turn. */
  readonly jobs?: readonly Job[];
  /** The `hashPrompt` of each prompt that the agent is going to send itself. */
  readonly scheduled?: readonly string[];
}

/**
 * The agent has itself taken prompts out of the conversation. It takes no checkpoint. If the anchor has a message, the
 * conversation goes on from there.
 */
export interface OwnRewindEvent extends EventBasics {
  readonly trigger: 'own-rewind';
}

export type HookEvent =
  | OwnRewindEvent
  | SessionStartEvent
  | PromptEvent
  | StepStartEvent
  | PermissionEvent
  | StepEndEvent
  | TurnEndEvent
  | (EventBasics & { readonly trigger: 'compact' })
  | (EventBasics & { readonly trigger: 'session-end' });

/** What a person typed, if the event is their prompt. */
export const typedIn = (event: HookEvent): string | undefined =>
  event.trigger === 'prompt' ? event.prompt : undefined;

/** The call that an event is about. */
export const calledIn = (event: HookEvent): ToolEvent | undefined => ('tool' in event ? event.tool : undefined);

export interface EventParser {
  /**
   * The agent's own variables that its adapter reads during a hook. A recorder sees no others, and
   * `hooks/launcher.sh` must pass these on in the order of the registry.
   */
  readonly variables: readonly string[];
  /** True when the call is certainly this agent's, whichever agent's hook line delivered it. */
  recognises?(payload: JsonObject, env: Environment): boolean;
  /** The agent runs the hooks in another agent's settings as well as its own, so each event may arrive twice. */
  readonly runsOthersHooks?: boolean;
  /** Null for an event that is of no interest. It throws a `Refusal` for a payload that is not sound. */
  parse(payload: JsonObject, env: Environment): HookEvent | null;
  /** The folder that the agent was started in, where that may differ from an event's `cwd`. */
  startFolder?(env: Environment): string | undefined;
  /** `hooks/launcher.sh` looks for a recorder by this agent's start folder, and not by the working directory. */
  readonly isRoutedByStartFolder?: boolean;
}

/** A prompt event that no person typed. It has no `prompt`, so it opens no turn. */
export const asAutomaticPrompt = (event: PromptEvent, description: string): PromptEvent => ({
  ...event,
  prompt: undefined,
  description,
});

/** The folder that the agent was started in, or the nearest thing to it that is known. */
export const agentStartFolder = (host: Host, parser: EventParser | undefined, event: HookEvent | null): string =>
  parser?.startFolder?.(host.env) || event?.cwd || host.cwd;
