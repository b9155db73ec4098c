// What an agent tells us as it works, in terms that are the same for every agent.

import type { Environment, Host } from '../../base/host.ts';
import type { AgentSettings, Anchor, ToolCall, Trigger, TurnEnding } from '../../store/entries.ts';
import type { JsonObject } from './payload.ts';

export interface ToolEvent {
  readonly name: string;
  readonly kind: ToolCall['kind'];
  /** As the agent named them: absolute, or relative to the event's `cwd`. */
  readonly files: readonly string[];
  readonly command?: string;
  /** The command goes on running after its call has returned. */
  readonly isBackground?: boolean;
  /** The text that an edit takes out and puts in. A write takes out what the file held, so it has no `before`. */
  readonly edits: readonly { readonly before?: string; readonly after: string }[];
}

type HookTrigger = Extract<
  Trigger,
  'session-start' | 'prompt' | 'pre-tool' | 'post-tool' | 'stop' | 'compact' | 'session-end'
>;

export interface HookEvent {
  /** `permission` says that the call in `tool` is waiting for the user to allow it. It takes no checkpoint. */
  readonly trigger: HookTrigger | 'permission';
  readonly anchor: Anchor;
  readonly cwd: string;
  readonly description: string;
  /** Only what a person typed. An agent also sends itself prompts. */
  readonly prompt?: string;
  readonly reply?: string;
  readonly tool?: ToolEvent;
  /** How the turn ended. Every `stop` event has this, and no other does. */
  readonly ending?: TurnEnding;
  /** How many tokens the model's context holds. */
  readonly window?: number;
  /** What goes on running after the turn. */
  readonly jobs?: readonly string[];
  /** Some of those jobs are more than a shell command. */
  readonly hasSubagents?: boolean;
  /** On a `stop`: the `hashPrompt` of each prompt that the agent is going to send itself. */
  readonly scheduled?: readonly string[];
  /** On a `post-tool`: for how many milliseconds the tool really ran, without any wait for permission. */
  readonly duration?: number;
  /** On a `post-tool`: the exit status of a command that has ended. */
  readonly exit?: number;
  readonly settings?: AgentSettings;
  /** On a `session-start`: the process goes on here from its last session, as after `/clear` or a fork of its own. */
  readonly isContinuation?: boolean;
  /** On a `session-start`: it is a continuation if its process is known to have had another session. */
  readonly mayBeContinuation?: boolean;
  /** On a `session-start`: it is sent along with the first prompt, and may arrive after that. */
  readonly comesWithPrompt?: boolean;
  /** On a `prompt`, where the agent says so: whether it has only joined the queue. */
  readonly isQueued?: boolean;
  /** What the agent has sent of the session itself, for its conversation store's `keepMessages`. It is never journalled. */
  readonly messages?: { readonly latest: readonly JsonObject[]; readonly isWhole: boolean };
  /** On a `pre-tool`: the agent may start this call before its earlier ones have ended. */
  readonly isParallel?: boolean;
}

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
export const asAutomaticPrompt = (event: HookEvent, description: string): HookEvent => ({
  ...event,
  prompt: undefined,
  description,
});

/** The folder that the agent was started in, or the nearest thing to it that is known. */
export const agentStartFolder = (host: Host, parser: EventParser | undefined, event: HookEvent | null): string =>
  parser?.startFolder?.(host.env) || event?.cwd || host.cwd;
