import type { EventParser, HookEvent, ToolEvent } from '../events.ts';
import { EventBuilder, eventNameOf, reportedTranscript, sessionOf, toolCallOf } from '../hooks/event-builders.ts';
import { isRegularFile } from '../jsonl/session-files.ts';
import { idOf, type JsonObject, settingsOf, textOf } from '../payload.ts';
import { patchTool, shellTool } from '../tool-events.ts';
import { unlessUnreadable } from '../unreadable.ts';
import { asTyped } from './records.ts';
import { latestSettings } from './settings.ts';

function parseTool(payload: JsonObject): ToolEvent | null {
  const { name, input } = toolCallOf(payload);
  if (name === 'apply_patch') return patchTool(name, textOf(input.command) ?? '');
  return name === 'Bash' || name.startsWith('mcp__') ? shellTool(name, input.command) : null;
}

/** The mode is read once a turn, when its record is at the very end of the rollout. */
function promptEvent(build: EventBuilder, payload: JsonObject): HookEvent {
  const event = build.prompt(idOf(payload.turn_id), asTyped(textOf(payload.prompt) ?? ''));
  const { transcript } = sessionOf('codex', payload);
  const recorded = unlessUnreadable(() => (isRegularFile(transcript) ? latestSettings(transcript) : undefined));
  return recorded ? { ...event, settings: { ...recorded, ...event.settings } } : event;
}

function parse(payload: JsonObject): HookEvent | null {
  const name = eventNameOf(payload);
  const build = new EventBuilder('codex', payload, { settings: settingsOf({ model: payload.model }) });
  const promptId = idOf(payload.turn_id);
  switch (name) {
    case 'SessionStart':
      // A compaction starts no new session, and may come in mid-turn.
      return payload.source === 'compact' ? null : build.sessionStart();
    case 'UserPromptSubmit':
      return promptEvent(build, payload);
    case 'PreToolUse':
    case 'PermissionRequest':
    case 'PostToolUse': {
      const tool = parseTool(payload);
      if (!tool) return null;
      const call = { promptId, callId: idOf(payload.tool_use_id) };
      if (name === 'PermissionRequest') return build.permission(tool, call);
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
