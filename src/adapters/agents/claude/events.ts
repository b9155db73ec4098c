import type { TurnEnding } from '../../../store/entries.ts';
import type { EventParser, HookEvent, ToolEvent } from '../events.ts';
import { EventBuilder, eventNameOf, toolCallOf } from '../hooks/event-builders.ts';
import { amountOf, hashCall, idOf, type JsonObject, objectOf, objectsOf, textOf } from '../payload.ts';
import { editTool, shellTool, writeTool } from '../tool-events.ts';

export const TOOL_MATCHER = 'Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell|mcp__.*';

function parseTool(name: string, input: JsonObject): ToolEvent | null {
  const replacement = (edit: JsonObject) => [edit.old_string, edit.new_string] as const;
  if (name === 'Write') return writeTool(name, input.file_path, input.content);
  if (name === 'Edit') return editTool(name, input.file_path, [replacement(input)]);
  if (name === 'MultiEdit') return editTool(name, input.file_path, objectsOf(input.edits).map(replacement));
  if (name === 'NotebookEdit') return editTool(name, input.notebook_path, [['', input.new_source]]);
  return name === 'Bash' || name === 'PowerShell' || name.startsWith('mcp__') ? shellTool(name, input.command) : null;
}

function builderFor(payload: JsonObject): EventBuilder {
  const subagentId = idOf(payload.agent_id);
  return new EventBuilder('claude', payload, {
    subagent: subagentId ? { id: subagentId, type: idOf(payload.agent_type) ?? 'subagent' } : undefined,
    window: amountOf(objectOf(payload.context_window).context_window_size) || undefined,
  });
}

/** The report of a background task arrives as a prompt, but nobody typed it. */
function promptEvent(build: EventBuilder, payload: JsonObject): HookEvent {
  const event = build.prompt(idOf(payload.prompt_id));
  if (!event.prompt?.startsWith('<task-notification>')) return event;
  return { ...event, prompt: undefined, description: 'A background task reported' };
}

function toolEvent(build: EventBuilder, payload: JsonObject, isBefore: boolean): HookEvent | null {
  const { name, input } = toolCallOf(payload);
  const tool = parseTool(name, input);
  if (!tool) return null;
  const callId = idOf(payload.tool_use_id);
  const call = { promptId: idOf(payload.prompt_id), ...(callId ? { callId } : { hash: hashCall(name, input) }) };
  return isBefore ? build.beforeTool(tool, call) : build.afterTool(tool, call);
}

function turnEnd(build: EventBuilder, payload: JsonObject, ending: TurnEnding): HookEvent {
  const tasks = payload.background_tasks;
  const describeTask = (task: JsonObject) => textOf(task.description ?? task.command) ?? 'a task';
  return {
    ...build.turnEnd(ending, { at: 'after-turn', promptId: idOf(payload.prompt_id) }),
    reply: textOf(payload.last_assistant_message),
    jobs: tasks === undefined ? undefined : objectsOf(tasks).map(describeTask),
  };
}

function parse(payload: JsonObject): HookEvent | null {
  const build = builderFor(payload);
  switch (eventNameOf(payload)) {
    case 'SessionStart':
      // A compaction starts no new session, and may come in mid-turn.
      return payload.source === 'compact' ? null : build.sessionStart();
    case 'UserPromptSubmit':
      return promptEvent(build, payload);
    case 'PreToolUse':
      return toolEvent(build, payload, true);
    case 'PostToolUse':
    case 'PostToolUseFailure':
      return toolEvent(build, payload, false);
    case 'Stop':
      return turnEnd(build, payload, 'done');
    case 'StopFailure':
      return turnEnd(build, payload, 'failed');
    case 'Interrupt':
      return turnEnd(build, payload, 'interrupted');
    case 'PreCompact':
      return build.beforeCompaction();
    case 'SessionEnd':
      return build.sessionEnd();
    default:
      return null;
  }
}

export const events: EventParser = {
  variables: ['CLAUDE_PROJECT_DIR', 'CLAUDE_PID'],
  parse,
  // The payload's `cwd` follows the agent's `cd`, so it does not say where the agent was started.
  startFolder: (env) => env.CLAUDE_PROJECT_DIR,
  isRoutedByStartFolder: true,
};
