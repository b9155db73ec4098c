import type { HookEvent, JsonObject, ToolEvent } from '../adapter.ts';
import { closingEvent, describeSessionStart, eventMaker, promptEvent, toolEvent } from '../events.ts';
import {
  editTool,
  hashCall,
  idOf,
  objectOf,
  patchTool,
  requiredText,
  shellTool,
  textOf,
  writeTool,
} from '../payload.ts';

export const TOOL_MATCHER = 'Create|Edit|ApplyPatch|Execute|.*___.*';

function parseTool(name: string, input: JsonObject): ToolEvent | null {
  if (name === 'Create') return writeTool(name, input);
  if (name === 'Edit') return editTool(name, input.file_path, [[input.old_str, input.new_str]]);
  if (name === 'ApplyPatch') return patchTool(name, textOf(input.input) ?? '');
  // An MCP tool is named `<server>___<tool>`.
  return name === 'Execute' || name.includes('___') ? shellTool(name, input) : null;
}

export function parseEvent(payload: JsonObject): HookEvent | null {
  const name = requiredText(payload, 'hook_event_name');
  const messageId = idOf(payload.message_id);
  const event = eventMaker('droid', payload);
  switch (name) {
    case 'SessionStart':
      return event('session-start', describeSessionStart(payload.source), { at: 'after-message' });
    case 'UserPromptSubmit':
      // The id is the one that the prompt's record is about to get.
      return promptEvent(event, payload, messageId);
    case 'PreToolUse':
    case 'PostToolUse': {
      const tool = parseTool(requiredText(payload, 'tool_name'), objectOf(payload.tool_input));
      return toolEvent(event, tool, name === 'PreToolUse', { hash: hashCall(tool?.name ?? '', payload.tool_input) });
    }
    case 'Stop':
      return event('stop', 'Turn ended', { at: 'after-turn', message: messageId });
    default:
      return closingEvent(event, name);
  }
}
