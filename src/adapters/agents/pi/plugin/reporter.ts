// Tells the hook of Pi's events. Pi takes what a handler returns as a decision, so only the note is ever returned.

import fs from 'node:fs';
import type { Reply } from '../../installer.ts';
import { callHook } from '../../plugins/inside/call-hook.ts';
import type { Context, Events, Message } from './api.ts';

/** Pi's reasons for a session's start, in the words of command hooks. */
const SOURCES: Readonly<Record<string, string>> = { new: 'clear', resume: 'resume', reload: 'resume', fork: 'fork' };
const OUTPUT_KEPT = 200;

function textIn({ content = '' }: Pick<Message, 'content'>): string {
  return typeof content === 'string' ? content : content.flatMap(({ text }) => text ?? []).join('\n');
}

const callFields = ({ toolName, toolCallId, input }: Events['tool_call']) => ({
  tool_name: toolName,
  tool_call_id: toolCallId,
  tool_input: input,
});

export class Reporter {
  /** A turn has begun, and its end has not been recorded yet. */
  isWorking = false;
  readonly #dataFolder: string;
  #hasReportedPrompt = false;
  #lastReply: Message | undefined;

  constructor(dataFolder: string) {
    this.#dataFolder = dataFolder;
  }

  async sessionStart({ reason }: Events['session_start'], context: Context): Promise<void> {
    await this.#send('session_start', context, { source: SOURCES[reason] });
  }

  async openingPrompt({ prompt }: Events['before_agent_start'], context: Context): Promise<object | undefined> {
    this.#hasReportedPrompt = true;
    const { forModel } = await this.#send('prompt', context, { prompt });
    return forModel ? { message: { customType: 'rewind-tui', content: forModel, display: false } } : undefined;
  }

  workStarts(): void {
    this.isWorking = true;
    this.#lastReply = undefined;
  }

  /** A prompt that was typed during a turn is reported as it is given to the model. */
  async messageStart({ message }: Events['message_start'], context: Context): Promise<void> {
    if (message.role !== 'user') return;
    if (this.#hasReportedPrompt) this.#hasReportedPrompt = false;
    else await this.#send('prompt', context, { prompt: textIn(message) });
  }

  messageEnd({ message }: Events['message_end']): void {
    if (message.role === 'assistant') this.#lastReply = message;
  }

  async toolCall(call: Events['tool_call'], context: Context): Promise<void> {
    await this.#send('tool_call', context, callFields(call));
  }

  async toolResult(result: Events['tool_result'], context: Context): Promise<void> {
    const outcome = { is_error: result.isError, output_end: textIn(result).slice(-OUTPUT_KEPT) };
    await this.#send('tool_result', context, { ...callFields(result), ...outcome });
  }

  async turnEnd({ aborted }: Events['agent_settled'], context: Context): Promise<void> {
    const last = this.#lastReply;
    try {
      await this.#send('agent_settled', context, {
        aborted,
        stop_reason: last?.stopReason,
        reply: last && textIn(last),
      });
    } finally {
      this.isWorking = false;
    }
  }

  async beforeCompaction(context: Context): Promise<void> {
    await this.#send('session_before_compact', context);
  }

  async sessionEnd({ reason }: Events['session_shutdown'], context: Context): Promise<void> {
    if (reason !== 'reload') await this.#send('session_shutdown', context);
  }

  async #send(name: string, context: Context, fields: object = {}): Promise<Reply> {
    const { cwd, sessionManager: session } = context;
    const file = session.getSessionFile();
    const reply = await callHook(this.#dataFolder, 'pi', {
      hook_event_name: name,
      session_id: session.getSessionId(),
      transcript_path: file,
      cwd,
      // Pi writes no file until something has been said. Till then, the conversation is at its start.
      leaf: file && fs.existsSync(file) ? session.getLeafId() : undefined,
      context_window: context.getContextUsage()?.contextWindow,
      ...fields,
    });
    // The note is shown in a widget, because Pi would at once replace a notification with its own that the session was
    // resumed.
    if (name === 'session_start' || name === 'prompt') context.ui.setWidget('rewind-tui', reply.forUser?.split('\n'));
    return reply;
  }
}
