import type { Environment } from '../../../base/host.ts';
import type { TurnEnding } from '../../../store/entries.ts';
import type { EventParser, HookEvent, ToolEvent } from '../events.ts';
import { asAutomaticPrompt } from '../events.ts';
import { EventBuilder, eventNameOf, sessionOf, subagentOf, toolCallOf } from '../hooks/event-builders.ts';
import {
  amountOf,
  hashCall,
  hashPrompt,
  idOf,
  type JsonObject,
  objectOf,
  objectsOf,
  settingsOf,
  statusIn,
  textOf,
} from '../payload.ts';
import { editTool, shellTool, writeTool } from '../tool-events.ts';
import { asTyped, isReport } from './prompts.ts';
import { durablePrompts, isSchedulersNotice, sessionPrompts } from './scheduled.ts';

export const TOOL_MATCHER = 'Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell|Monitor|mcp__.*';

function parseTool(name: string, input: JsonObject, response: JsonObject): ToolEvent | null {
  const replacement = (edit: JsonObject) => [edit.old_string, edit.new_string] as const;
  if (name === 'Write') return writeTool(name, input.file_path, input.content);
  if (name === 'Edit') return editTool(name, input.file_path, [replacement(input)]);
  if (name === 'MultiEdit') return editTool(name, input.file_path, objectsOf(input.edits).map(replacement));
  if (name === 'NotebookEdit') return editTool(name, input.notebook_path, [['', input.new_source]]);
  if (name === 'Monitor') return shellTool(name, input.command, true);
  if (name.startsWith('mcp__')) return shellTool(name, input.command);
  if (name !== 'Bash' && name !== 'PowerShell') return null;
  // A command also goes to the background when it outlasts its timeout, or the user sends it there.
  return shellTool(name, input.command, input.run_in_background === true || response.backgroundTaskId !== undefined);
}

function builderFor(payload: JsonObject): EventBuilder {
  const subagent = subagentOf(payload);
  return new EventBuilder('claude', payload, {
    subagent,
    window: amountOf(objectOf(payload.context_window).context_window_size) || undefined,
    // A subagent has a model and a mode of its own.
    settings: subagent
      ? undefined
      : settingsOf({ mode: payload.permission_mode, model: payload.model, effort: objectOf(payload.effort).level }),
  });
}

/** The report of a background task arrives as a prompt, but nobody typed it. */
function promptEvent(build: EventBuilder, payload: JsonObject, env: Environment): HookEvent {
  const text = textOf(payload.prompt) ?? '';
  const event = build.prompt(idOf(payload.prompt_id), asTyped(text));
  // A `stop` event lists the scheduled prompts, but one from an earlier session can fire before the first stop.
  if (isSchedulersNotice(text) || durablePrompts(env.CLAUDE_PROJECT_DIR).includes(text))
    return asAutomaticPrompt(event, 'A scheduled prompt');
  if (!isReport(text)) return event;
  const description = text.includes('<task-notification') ? 'A background task reported' : 'A message came in';
  return asAutomaticPrompt(event, description);
}

/**
 * A non-zero status that is no failure, as when grep finds nothing, is reported only in words. So its number is
 * unknown.
 */
function exitStatusOf(payload: JsonObject): number | undefined {
  if (eventNameOf(payload) === 'PostToolUseFailure') return statusIn(payload.error, /^Exit code (\d{1,3})\b/);
  const { stdout, interrupted, returnCodeInterpretation } = objectOf(payload.tool_response);
  return stdout === undefined || interrupted || returnCodeInterpretation ? undefined : 0;
}

function toolEvent(
  build: EventBuilder,
  payload: JsonObject,
  moment: 'before' | 'permission' | 'after',
): HookEvent | null {
  const { name, input } = toolCallOf(payload);
  const tool = parseTool(name, input, objectOf(payload.tool_response));
  if (!tool) return null;
  const callId = idOf(payload.tool_use_id);
  const call = { promptId: idOf(payload.prompt_id), ...(callId ? { callId } : { hash: hashCall(name, input) }) };
  if (moment === 'before') return build.beforeTool(tool, call);
  if (moment === 'permission') return build.permission(tool, call);
  const duration = typeof payload.duration_ms === 'number' ? amountOf(payload.duration_ms) : undefined;
  return { ...build.afterTool(tool, call), duration, exit: exitStatusOf(payload) };
}

function scheduledPrompts(payload: JsonObject, env: Environment): string[] | undefined {
  const { transcript } = sessionOf('claude', payload);
  const prompts = [...sessionPrompts(payload, transcript), ...durablePrompts(env.CLAUDE_PROJECT_DIR)];
  return payload.session_crons === undefined && prompts.length === 0 ? undefined : prompts.map(hashPrompt);
}

function turnEnd(build: EventBuilder, payload: JsonObject, env: Environment, ending: TurnEnding): HookEvent {
  const tasks = payload.background_tasks;
  const describeTask = (task: JsonObject) => textOf(task.description ?? task.command) ?? 'a task';
  return {
    ...build.turnEnd(ending, { at: 'after-turn', promptId: idOf(payload.prompt_id) }),
    reply: textOf(payload.last_assistant_message),
    jobs: tasks === undefined ? undefined : objectsOf(tasks).map(describeTask),
    hasSubagents: objectsOf(tasks).some(({ type }) => type !== 'shell'),
    scheduled: scheduledPrompts(payload, env),
  };
}

function parse(payload: JsonObject, env: Environment): HookEvent | null {
  const build = builderFor(payload);
  switch (eventNameOf(payload)) {
    case 'SessionStart':
      // A compaction starts no new session, and may come in mid-turn.
      return payload.source === 'compact' ? null : build.sessionStart();
    case 'UserPromptSubmit':
      return promptEvent(build, payload, env);
    case 'PreToolUse':
      return toolEvent(build, payload, 'before');
    case 'PermissionRequest':
      return toolEvent(build, payload, 'permission');
    case 'PostToolUse':
    case 'PostToolUseFailure':
      return toolEvent(build, payload, 'after');
    case 'Stop':
      return turnEnd(build, payload, env, 'done');
    case 'StopFailure':
      return turnEnd(build, payload, env, 'failed');
    case 'Interrupt':
      return turnEnd(build, payload, env, 'interrupted');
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
