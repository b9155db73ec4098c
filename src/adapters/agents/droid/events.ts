import type { EventParser, HookEvent, ToolEvent } from '../events.ts';
import { EventBuilder, eventNameOf, reportedTranscript, toolCallOf } from '../hooks/event-builders.ts';
import { hashCall, idOf, type JsonObject, settingsOf, statusIn, textOf } from '../payload.ts';
import { editTool, patchTool, shellTool, writeTool } from '../tool-events.ts';

export const TOOL_MATCHER = 'Create|Edit|ApplyPatch|Execute|.*___.*';

function parseTool(name: string, input: JsonObject): ToolEvent | null {
  if (name === 'Create') return writeTool(name, input.file_path, input.content);
  if (name === 'Edit') return editTool(name, input.file_path, [[input.old_str, input.new_str]]);
  if (name === 'ApplyPatch') return patchTool(name, textOf(input.input) ?? '');
  if (name === 'Execute') return shellTool(name, input.command, input.fireAndForget === true);
  // An MCP tool is named `<server>___<tool>`.
  return name.includes('___') ? shellTool(name, input.command) : null;
}

function toolEvent(build: EventBuilder, payload: JsonObject, isBefore: boolean): HookEvent | null {
  const { name, input } = toolCallOf(payload);
  const tool = parseTool(name, input);
  if (!tool) return null;
  const call = { hash: hashCall(name, input) };
  if (isBefore) return build.beforeTool(tool, call);
  const exit = statusIn(payload.tool_response, /\[Process exited with code (\d{1,3})\]\s*$/);
  return { ...build.afterTool(tool, call), exit };
}

function parse(payload: JsonObject): HookEvent | null {
  const build = new EventBuilder('droid', payload, { settings: settingsOf({ mode: payload.permission_mode }) });
  const messageId = idOf(payload.message_id);
  switch (eventNameOf(payload)) {
    case 'SessionStart':
      return build.sessionStart();
    case 'UserPromptSubmit':
      // The id is the one that the prompt's record is about to get.
      return build.prompt(messageId);
    case 'PreToolUse':
      return toolEvent(build, payload, true);
    case 'PostToolUse':
      return toolEvent(build, payload, false);
    case 'Stop':
      return build.turnEnd('done', { at: 'after-turn', message: messageId });
    case 'PreCompact':
      return build.beforeCompaction();
    case 'SessionEnd':
      return build.sessionEnd();
    default:
      return null;
  }
}

export const events: EventParser = {
  variables: ['FACTORY_PROJECT_DIR'],
  // Droid offers to import Claude Code's hooks, and then calls the line that was installed for that agent.
  recognises: (payload) => reportedTranscript(payload).includes('/.factory/sessions/'),
  parse,
  startFolder: (env) => env.FACTORY_PROJECT_DIR,
};
