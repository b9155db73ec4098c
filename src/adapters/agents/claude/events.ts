import type { Anchor } from '../../../store/entries.ts';
import type { HookEvent, JsonObject, ToolEvent } from '../adapter.ts';
import { describeSessionStart } from '../events.ts';
import {
  amountOf,
  editTool,
  hashCall,
  hashPrompt,
  idOf,
  objectOf,
  objectsOf,
  requiredText,
  sessionOf,
  shellTool,
  textOf,
  writeTool,
} from '../payload.ts';

export const TOOL_MATCHER = 'Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell|mcp__.*';

function parseTool(name: string, input: JsonObject): ToolEvent | null {
  const replacement = (edit: JsonObject) => [edit.old_string, edit.new_string] as const;
  if (name === 'Write') return writeTool(name, input);
  if (name === 'Edit') return editTool(name, input.file_path, [replacement(input)]);
  if (name === 'MultiEdit') return editTool(name, input.file_path, objectsOf(input.edits).map(replacement));
  if (name === 'NotebookEdit') return editTool(name, input.notebook_path, [['', input.new_source]]);
  return name === 'Bash' || name === 'PowerShell' || name.startsWith('mcp__') ? shellTool(name, input) : null;
}

const TURN_ENDS: Readonly<Record<string, string>> = {
  Stop: 'Turn ended',
  StopFailure: 'Turn ended by an API error',
  Interrupt: 'Turn interrupted',
};

export function parseEvent(payload: JsonObject): HookEvent | null {
  const name = requiredText(payload, 'hook_event_name');
  const subagentId = idOf(payload.agent_id);
  const base = {
    cwd: textOf(payload.cwd) ?? '',
    window: amountOf(objectOf(payload.context_window).context_window_size) || undefined,
  };
  const anchorAt = (at: Anchor['at'], more?: Partial<Anchor>): Anchor => ({
    ...sessionOf('claude', payload),
    at,
    promptId: at === 'after-message' ? undefined : idOf(payload.prompt_id),
    subagent: subagentId ? { id: subagentId, type: idOf(payload.agent_type) ?? 'subagent' } : undefined,
    ...more,
  });

  switch (name) {
    case 'SessionStart':
      // A compaction starts no new session, and may come in mid-turn.
      if (payload.source === 'compact') return null;
      return {
        ...base,
        trigger: 'session-start',
        anchor: anchorAt('after-message'),
        description: describeSessionStart(payload.source),
      };
    case 'UserPromptSubmit': {
      const text = textOf(payload.prompt) ?? '';
      const anchor = anchorAt('before-prompt', { hash: hashPrompt(text) });
      const prompt = text.startsWith('<task-notification>') ? undefined : text;
      return { ...base, trigger: 'prompt', anchor, prompt, description: 'A background task reported' };
    }
    case 'PreToolUse':
    case 'PostToolUse':
    case 'PostToolUseFailure': {
      const tool = parseTool(requiredText(payload, 'tool_name'), objectOf(payload.tool_input));
      if (!tool) return null;
      const callId = idOf(payload.tool_use_id);
      const call = callId ? { callId } : { hash: hashCall(tool.name, payload.tool_input) };
      const isBefore = name === 'PreToolUse';
      const anchor = anchorAt(isBefore ? 'before-call' : 'after-call', call);
      return { ...base, trigger: isBefore ? 'pre-tool' : 'post-tool', anchor, tool, description: tool.name };
    }
    case 'Stop':
    case 'StopFailure':
    case 'Interrupt': {
      const tasks = payload.background_tasks;
      const jobs =
        tasks === undefined
          ? undefined
          : objectsOf(tasks).map((task) => textOf(task.description ?? task.command) ?? 'a task');
      const reply = textOf(payload.last_assistant_message);
      return {
        ...base,
        trigger: 'stop',
        anchor: anchorAt('after-turn'),
        reply,
        jobs,
        description: TURN_ENDS[name] ?? name,
      };
    }
    case 'PreCompact':
      return { ...base, trigger: 'compact', anchor: anchorAt('after-message'), description: 'Before compaction' };
    case 'SessionEnd':
      return { ...base, trigger: 'session-end', anchor: anchorAt('after-message'), description: 'Session ended' };
    default:
      return null;
  }
}
