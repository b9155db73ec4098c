import type { Anchor } from '../../store/entries.ts';
import type { HookEvent, JsonObject, ToolEvent } from '../adapter.ts';
import { describeSessionStart } from '../event-names.ts';
import {
  editTool,
  hashCall,
  hashPrompt,
  idOf,
  objectOf,
  patchTool,
  requiredText,
  sessionOf,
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
  const event = (trigger: HookEvent['trigger'], description: string, place: Pick<Anchor, 'at'> & Partial<Anchor>) => ({
    trigger,
    description,
    cwd: textOf(payload.cwd) ?? '',
    anchor: { ...sessionOf('droid', payload), ...place },
  });

  switch (name) {
    case 'SessionStart':
      return event('session-start', describeSessionStart(payload.source), { at: 'after-message' });
    case 'UserPromptSubmit': {
      // The id is the one that the prompt's record is about to get.
      const prompt = textOf(payload.prompt) ?? '';
      return {
        ...event('prompt', 'Prompt', { at: 'before-prompt', promptId: messageId, hash: hashPrompt(prompt) }),
        prompt,
      };
    }
    case 'PreToolUse':
    case 'PostToolUse': {
      const tool = parseTool(requiredText(payload, 'tool_name'), objectOf(payload.tool_input));
      if (!tool) return null;
      const hash = hashCall(tool.name, payload.tool_input);
      return name === 'PreToolUse'
        ? { ...event('pre-tool', tool.name, { at: 'before-call', hash }), tool }
        : { ...event('post-tool', tool.name, { at: 'after-call', hash }), tool };
    }
    case 'Stop':
      return event('stop', 'Turn ended', { at: 'after-turn', message: messageId });
    case 'PreCompact':
      return event('compact', 'Before compaction', { at: 'after-message' });
    case 'SessionEnd':
      return event('session-end', 'Session ended', { at: 'after-message' });
    default:
      return null;
  }
}
