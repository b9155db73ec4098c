// Reads the payloads that `plugin/` sends. Each has the name of Pi's own event.

import type { TurnEnding } from '../../../store/entries.ts';
import type { EventParser, HookEvent, ToolEvent } from '../events.ts';
import { EventBuilder, eventNameOf, toolCallOf } from '../hooks/event-builders.ts';
import { amountOf, idOf, type JsonObject, objectsOf, statusIn, textOf } from '../payload.ts';
import { editTool, shellTool, writeTool } from '../tool-events.ts';
import { asTyped } from './records.ts';

const READING_TOOLS = ['read', 'grep', 'find', 'ls'];

/** Pi drops a leading `@` from a path, and expands `~`. */
function pathIn({ path }: JsonObject, home = '~'): string | undefined {
  return textOf(path)
    ?.replace(/^@/, '')
    .replace(/^~(?=\/)/, () => home);
}

/** Any extension can add a tool, and nothing is known of what that changes. */
function parseTool(name: string, input: JsonObject, home: string | undefined): ToolEvent | null {
  if (name === 'write') return writeTool(name, pathIn(input, home), input.content);
  if (name !== 'edit') return READING_TOOLS.includes(name) ? null : shellTool(name, input.command);
  const edits = objectsOf(input.edits).map(({ oldText, newText }) => [oldText, newText] as const);
  return editTool(name, pathIn(input, home), edits);
}

function exitStatusOf({ tool_name, is_error, output_end }: JsonObject): number | undefined {
  if (tool_name !== 'bash') return undefined;
  return is_error ? statusIn(output_end, /Command exited with code (\d{1,3})\s*$/) : 0;
}

function endingOf({ aborted, stop_reason }: JsonObject): TurnEnding {
  if (aborted) return 'interrupted';
  return stop_reason === 'error' ? 'failed' : 'done';
}

function eventOf(build: EventBuilder, payload: JsonObject, home: string | undefined): HookEvent | null {
  const name = eventNameOf(payload);
  switch (name) {
    // The second is the name that `doctor` sends to every agent.
    case 'session_start':
    case 'SessionStart':
      return build.sessionStart();
    case 'prompt':
      return build.prompt(undefined, asTyped(textOf(payload.prompt) ?? ''));
    case 'tool_call':
    case 'tool_result': {
      const call = toolCallOf(payload);
      const tool = parseTool(call.name, call.input, home);
      if (!tool) return null;
      const callId = idOf(payload.tool_call_id);
      if (name === 'tool_call') return { ...build.beforeTool(tool, { callId }), isParallel: true };
      return { ...build.afterTool(tool, { callId }), exit: exitStatusOf(payload) };
    }
    case 'agent_settled':
      return { ...build.turnEnd(endingOf(payload), { at: 'after-message' }), reply: textOf(payload.reply) };
    case 'session_before_compact':
      return build.beforeCompaction();
    case 'session_shutdown':
      return build.sessionEnd();
    default:
      return null;
  }
}

export const events: EventParser = {
  variables: [],
  parse(payload, env) {
    const build = new EventBuilder('pi', payload, { window: amountOf(payload.context_window) || undefined });
    const event = eventOf(build, payload, env.HOME);
    // After a move in its tree, the conversation does not end at the file's last line.
    return event && { ...event, anchor: { ...event.anchor, message: idOf(payload.leaf) } };
  },
};
