// Tells the hook of opencode's events, in the order in which they came, each with the session's messages.

import type { TurnEnding } from '../../../../store/entries.ts';
import type { Reply } from '../../installer.ts';
import { callHook } from '../../plugins/inside/call-hook.ts';
import type { Message } from '../messages.ts';

export interface SessionFacts {
  readonly folder: string;
  /** For a subagent: the session that started it, and its type. */
  readonly parent?: string;
  readonly agent?: string;
}

export interface SessionContent {
  readonly messages: readonly Message[];
  /** Otherwise they are only those since a compaction. */
  readonly isWhole: boolean;
  /** How many tokens the model's context holds. */
  readonly window?: number;
}

export interface SessionSource {
  factsOf(session: string): Promise<SessionFacts>;
  contentOf(session: string): Promise<SessionContent>;
}

export interface Call {
  readonly session: string;
  readonly id: string;
  readonly name: string;
  readonly input: unknown;
}

/** The events that come too often to carry more than the running turn. */
const STEP_EVENTS = ['PreToolUse', 'PermissionRequest', 'PostToolUse'];

function contentFields(name: string, { messages, isWhole, window }: SessionContent): object {
  // A prompt after the last reply is still queued, and the turn that is running began before it.
  const lastReply = messages.findLastIndex(({ kind }) => kind === 'reply');
  const isStep = STEP_EVENTS.includes(name);
  const turnStart = messages.findLastIndex(({ kind }, index) => kind === 'prompt' && (!isStep || index < lastReply));
  const from = isStep ? Math.max(0, turnStart) : 0;
  const said = messages.slice(turnStart + 1).flatMap(({ kind, blocks }) => (kind === 'reply' ? blocks : []));
  const reply = name === 'Stop' ? said.findLast((block) => block.type === 'text')?.text : undefined;
  return { messages: messages.slice(from), is_whole: isWhole && from === 0, context_window: window, reply };
}

const callFields = ({ id, name, input }: Call) => ({ tool_call_id: id, tool_name: name, tool_input: input });

export class Reporter {
  readonly #dataFolder: string;
  readonly #source: SessionSource;
  /** The sessions whose turn has begun here, and has not ended. */
  readonly #working = new Set<string>();
  readonly #openCalls = new Map<string, Call>();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(dataFolder: string, source: SessionSource) {
    this.#dataFolder = dataFolder;
    this.#source = source;
  }

  /** Resolves once every event so far has been reported. */
  settled(): Promise<unknown> {
    return this.#queue;
  }

  sessionStart(session: string): Promise<Reply> {
    return this.#send('SessionStart', session);
  }

  prompt(session: string, prompt: string): Promise<Reply> {
    const isQueued = this.#working.has(session);
    this.#working.add(session);
    return this.#send('UserPromptSubmit', session, { prompt, is_queued: isQueued });
  }

  async beforeCall(call: Call): Promise<void> {
    this.#working.add(call.session);
    this.#openCalls.set(call.id, call);
    await this.#send('PreToolUse', call.session, callFields(call));
  }

  async permissionAsked(callId: string | undefined): Promise<void> {
    const call = this.#openCalls.get(callId ?? '');
    if (call) await this.#send('PermissionRequest', call.session, callFields(call));
  }

  async afterCall(call: Call, exit: unknown): Promise<void> {
    this.#openCalls.delete(call.id);
    await this.#send('PostToolUse', call.session, { ...callFields(call), exit });
  }

  /** opencode also goes idle after a compaction, and may say so twice. Neither is the end of a turn. */
  async turnEnd(session: string, ending: TurnEnding): Promise<void> {
    for (const call of this.#openCalls.values()) if (call.session === session) this.#openCalls.delete(call.id);
    if (this.#working.delete(session)) await this.#send('Stop', session, { ending });
  }

  async beforeCompaction(session: string): Promise<void> {
    await this.#send('PreCompact', session);
  }

  /** It never rejects, since an error in one of opencode's hooks fails the prompt or the tool. */
  #send(name: string, session: string, fields: object = {}): Promise<Reply> {
    const sent = this.#queue.then(() => this.#report(name, session, fields)).catch((): Reply => ({}));
    this.#queue = sent;
    return sent;
  }

  async #report(name: string, session: string, fields: object): Promise<Reply> {
    const own = await this.#source.factsOf(session);
    // A subagent has prompts and turns of its own, which are not the user's.
    if (own.parent && !STEP_EVENTS.includes(name)) return {};
    let [root, facts] = [session, own];
    while (facts.parent) [root, facts] = [facts.parent, await this.#source.factsOf(facts.parent)];
    // The code is worth a checkpoint even when the messages cannot be had.
    const content = await this.#source.contentOf(root).catch(() => null);
    return callHook(this.#dataFolder, 'opencode', {
      hook_event_name: name,
      session_id: root,
      cwd: facts.folder,
      ...(own.parent && { agent_id: session, agent_type: own.agent }),
      ...(content && contentFields(name, content)),
      ...fields,
    });
  }
}
