import type { Environment } from '../../../base/host.ts';
import { headline } from '../../../base/text.ts';
import type { TurnEnding } from '../../../store/entries.ts';
import type { Job } from '../../../store/live-agents.ts';
import type { EventParser, HookEvent, ToolEvent } from '../events.ts';
import { asAutomaticPrompt } from '../events.ts';
import {
  EventBuilder,
  eventNameOf,
  reportedTranscript,
  sessionOf,
  subagentOf,
  toolCallOf,
} from '../hooks/event-builders.ts';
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
import { editTool, questionTool, shellTool, writeTool } from '../tool-events.ts';
import { asTyped, isReport } from './prompts.ts';
import { durablePrompts, isSchedulersNotice, sessionPrompts } from './scheduled.ts';

export const TOOL_MATCHER = 'Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell|Monitor|AskUserQuestion|mcp__.*';

function parseTool(name: string, input: JsonObject, response: JsonObject): ToolEvent | null {
  const replacement = (edit: JsonObject) => [edit.old_string, edit.new_string] as const;
  if (name === 'Write') return writeTool(name, input.file_path, input.content);
  if (name === 'Edit') return editTool(name, input.file_path, [replacement(input)]);
  if (name === 'MultiEdit') return editTool(name, input.file_path, objectsOf(input.edits).map(replacement));
  if (name === 'NotebookEdit') return editTool(name, input.notebook_path, [['', input.new_source]]);
  if (name === 'AskUserQuestion') return questionTool(name, objectsOf(input.questions)[0]?.question);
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

function jobOf({ id, type, description, command }: JsonObject): Job {
  return {
    id: idOf(id),
    description: headline(textOf(description ?? command) ?? 'a task'),
    isSubagent: type !== 'shell',
  };
}

function toolEvent(
  build: EventBuilder,
  payload: JsonObject,
  moment: 'before' | 'permission' | 'after',
): HookEvent | null {
  const { name, input } = toolCallOf(payload);
  const tool = parseTool(name, input, objectOf(payload.tool_response));
  const callId = idOf(payload.tool_use_id);
  // A mod's question, such as that of `/back`, is no part of the conversation.
  if (!tool || (tool.kind === 'question' && (!callId || callId.startsWith('toolu_plugin_')))) return null;
  const call = { promptId: idOf(payload.prompt_id), ...(callId ? { callId } : { hash: hashCall(name, input) }) };
  if (moment === 'before') return build.beforeTool(tool, call);
  if (moment === 'permission') return build.permission(tool, call);
  const duration = typeof payload.duration_ms === 'number' ? amountOf(payload.duration_ms) : undefined;
  const { backgroundTaskId, taskId } = objectOf(payload.tool_response);
  const job = tool.isBackground ? jobOf({ ...input, type: 'shell', id: backgroundTaskId ?? taskId }) : undefined;
  return { ...build.afterTool(tool, call), duration, exit: exitStatusOf(payload), job };
}

function scheduledPrompts(payload: JsonObject, env: Environment): string[] | undefined {
  const { transcript } = sessionOf('claude', payload);
  const prompts = [...sessionPrompts(payload, transcript), ...durablePrompts(env.CLAUDE_PROJECT_DIR)];
  return payload.session_crons === undefined && prompts.length === 0 ? undefined : prompts.map(hashPrompt);
}

function turnEnd(build: EventBuilder, payload: JsonObject, env: Environment, ending: TurnEnding): HookEvent {
  const tasks = payload.background_tasks;
  return {
    ...build.turnEnd(ending, { at: 'after-turn', promptId: idOf(payload.prompt_id) }),
    reply: textOf(payload.last_assistant_message),
    jobs: tasks === undefined ? undefined : objectsOf(tasks).map(jobOf),
    scheduled: scheduledPrompts(payload, env),
  };
}

/** The agents of VS Code and Cursor can run Claude Code's hooks. Each adds a field, and keeps its transcripts elsewhere. */
function isAnotherPrograms(payload: JsonObject): boolean {
  const hasOtherFields = payload.timestamp !== undefined || payload.conversation_id !== undefined;
  return hasOtherFields && !/\/projects\/[^/]+\/[^/]+\.jsonl$/.test(reportedTranscript(payload));
}

function parse(payload: JsonObject, env: Environment): HookEvent | null {
  if (isAnotherPrograms(payload)) return null;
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
    // Our mod sends this one.
    case 'Rewind':
      return build.ownRewind(idOf(payload.message));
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
