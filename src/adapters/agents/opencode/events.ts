// Reads the payloads that `plugin/` sends, which are the same for both versions of opencode.

import type { EventParser, HookEvent, ToolEvent } from '../events.ts';
import { EventBuilder, eventNameOf, subagentOf, toolCallOf } from '../hooks/event-builders.ts';
import { amountOf, idOf, type JsonObject, objectsOf, textOf } from '../payload.ts';
import { editTool, patchTool, questionTool, shellTool, writeTool } from '../tool-events.ts';

/** A subagent's own calls are reported, so the call that starts one is not a step. */
const CHANGE_NO_FILE = new Set(
  'codesearch glob grep invalid list lsp read skill subagent task todoread todowrite webfetch websearch'.split(' '),
);

function parseTool(name: string, input: JsonObject): ToolEvent | null {
  const file = input.filePath ?? input.path;
  if (name === 'write') return writeTool(name, file, input.content);
  if (name === 'edit') return editTool(name, file, [[input.oldString, input.newString]]);
  if (name === 'question') return questionTool(name, objectsOf(input.questions)[0]?.question);
  if (typeof input.patchText === 'string') return patchTool(name, input.patchText);
  return CHANGE_NO_FILE.has(name) ? null : shellTool(name, input.command, input.background === true);
}

function toolEvent(build: EventBuilder, payload: JsonObject, event: string): HookEvent | null {
  const { name, input } = toolCallOf(payload);
  const tool = parseTool(name, input);
  if (!tool) return null;
  const call = { callId: idOf(payload.tool_call_id) };
  if (event === 'PermissionRequest') return build.permission(tool, call);
  if (event === 'PreToolUse') return { ...build.beforeTool(tool, call), isParallel: true };
  return { ...build.afterTool(tool, call), exit: Number.isInteger(payload.exit) ? Number(payload.exit) : undefined };
}

function eventOf(build: EventBuilder, payload: JsonObject): HookEvent | null {
  const name = eventNameOf(payload);
  switch (name) {
    case 'SessionStart':
      // A window comes to a new session just as its first prompt is sent.
      return { ...build.sessionStart(), comesWithPrompt: true };
    case 'UserPromptSubmit':
      return { ...build.prompt(undefined), isQueued: payload.is_queued === true };
    case 'PreToolUse':
    case 'PermissionRequest':
    case 'PostToolUse':
      return toolEvent(build, payload, name);
    case 'Stop': {
      const ending = payload.ending === 'interrupted' || payload.ending === 'failed' ? payload.ending : 'done';
      return { ...build.turnEnd(ending, { at: 'after-message' }), reply: textOf(payload.reply) };
    }
    case 'PreCompact':
      return build.beforeCompaction();
    default:
      return null;
  }
}

function parse(payload: JsonObject): HookEvent | null {
  const build = new EventBuilder('opencode', payload, {
    subagent: subagentOf(payload),
    window: amountOf(payload.context_window) || undefined,
  });
  const event = eventOf(build, payload);
  if (!event || !Array.isArray(payload.messages)) return event;
  return { ...event, messages: { latest: objectsOf(payload.messages), isWhole: payload.is_whole === true } };
}

export const events: EventParser = { variables: [], parse };
