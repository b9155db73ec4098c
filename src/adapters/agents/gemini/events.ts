import { dirname, join } from 'node:path';
import type { HookEvent, JsonObject, ToolEvent } from '../adapter.ts';
import { closingEvent, describeSessionStart, eventMaker, promptEvent, toolEvent } from '../events.ts';
import { editTool, hashCall, objectOf, requiredText, sessionOf, shellTool, writeTool } from '../payload.ts';

export const TOOL_MATCHER = 'write_file|replace|run_shell_command|mcp_.*';

function parseTool(name: string, input: JsonObject): ToolEvent | null {
  if (name === 'write_file') return writeTool(name, input);
  if (name === 'replace') return editTool(name, input.file_path, [[input.old_string, input.new_string]]);
  return name === 'run_shell_command' || name.startsWith('mcp_') ? shellTool(name, input) : null;
}

export function parseEvent(payload: JsonObject): HookEvent | null {
  const name = requiredText(payload, 'hook_event_name');
  const event = eventMaker('gemini', payload);
  switch (name) {
    case 'SessionStart': {
      // A resumed session names a file that is about to be deleted. Given only its folder, the real one is looked for.
      const reported = sessionOf('gemini', payload).transcript;
      const transcript = payload.source === 'resume' && reported ? join(dirname(reported), 'resumed') : reported;
      return event('session-start', describeSessionStart(payload.source), { at: 'after-message', transcript });
    }
    case 'BeforeAgent':
      return promptEvent(event, payload, undefined);
    case 'BeforeTool':
    case 'AfterTool': {
      const tool = parseTool(requiredText(payload, 'tool_name'), objectOf(payload.tool_input));
      return toolEvent(event, tool, name === 'BeforeTool', { hash: hashCall(tool?.name ?? '', payload.tool_input) });
    }
    case 'AfterAgent':
      return event('stop', 'Turn ended', { at: 'after-message' });
    case 'PreCompress':
      // The automatic one fires before every call to the model, whether or not it compresses.
      return payload.trigger === 'manual' ? closingEvent(event, 'PreCompact') : null;
    default:
      return closingEvent(event, name);
  }
}
