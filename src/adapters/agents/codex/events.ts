import type { HookEvent, JsonObject, ToolEvent } from '../adapter.ts';
import { closingEvent, describeSessionStart, eventMaker, promptEvent, toolEvent } from '../events.ts';
import { idOf, objectOf, patchTool, requiredText, shellTool, textOf } from '../payload.ts';

function parseTool(name: string, input: JsonObject): ToolEvent | null {
  if (name === 'apply_patch') return patchTool(name, textOf(input.command) ?? '');
  return name === 'Bash' || name.startsWith('mcp__') ? shellTool(name, input) : null;
}

export function parseEvent(payload: JsonObject): HookEvent | null {
  const name = requiredText(payload, 'hook_event_name');
  const event = eventMaker('codex', payload);
  const promptId = idOf(payload.turn_id);
  switch (name) {
    case 'SessionStart':
      return payload.source === 'compact'
        ? null
        : event('session-start', describeSessionStart(payload.source), { at: 'after-message' });
    case 'UserPromptSubmit':
      return promptEvent(event, payload, promptId);
    case 'PreToolUse':
    case 'PostToolUse': {
      const tool = parseTool(requiredText(payload, 'tool_name'), objectOf(payload.tool_input));
      return toolEvent(event, tool, name === 'PreToolUse', { promptId, callId: idOf(payload.tool_use_id) });
    }
    case 'Stop':
    case 'Interrupt':
      return {
        ...event('stop', name === 'Stop' ? 'Turn ended' : 'Turn interrupted', { at: 'after-turn', promptId }),
        reply: textOf(payload.last_assistant_message),
      };
    default:
      return closingEvent(event, name);
  }
}
