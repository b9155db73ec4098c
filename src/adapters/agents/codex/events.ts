import type { EventParser, HookEvent, ToolEvent } from '../events.ts';
import { EventBuilder, eventNameOf, reportedTranscript, toolCallOf } from '../hooks/event-builders.ts';
import { idOf, type JsonObject, textOf } from '../payload.ts';
import { patchTool, shellTool } from '../tool-events.ts';

function parseTool(payload: JsonObject): ToolEvent | null {
  const { name, input } = toolCallOf(payload);
  if (name === 'apply_patch') return patchTool(name, textOf(input.command) ?? '');
  return name === 'Bash' || name.startsWith('mcp__') ? shellTool(name, input.command) : null;
}

function parse(payload: JsonObject): HookEvent | null {
  const name = eventNameOf(payload);
  const build = new EventBuilder('codex', payload);
  const promptId = idOf(payload.turn_id);
  switch (name) {
    case 'SessionStart':
      // A compaction starts no new session, and may come in mid-turn.
      return payload.source === 'compact' ? null : build.sessionStart();
    case 'UserPromptSubmit':
      return build.prompt(promptId);
    case 'PreToolUse':
    case 'PostToolUse': {
      const tool = parseTool(payload);
      if (!tool) return null;
      const call = { promptId, callId: idOf(payload.tool_use_id) };
      return name === 'PreToolUse' ? build.beforeTool(tool, call) : build.afterTool(tool, call);
    }
    case 'Stop':
    case 'Interrupt':
      return {
        ...build.turnEnd(name === 'Stop' ? 'done' : 'interrupted', { at: 'after-turn', promptId }),
        reply: textOf(payload.last_assistant_message),
      };
    case 'PreCompact':
      return build.beforeCompaction();
    case 'SessionEnd':
      return build.sessionEnd();
    default:
      return null;
  }
}

export const events: EventParser = {
  variables: [],
  recognises: (payload) => /\/rollout-[^/]*\.jsonl$/.test(reportedTranscript(payload)),
  parse,
};
