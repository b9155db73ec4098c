import { SECOND } from '../../../base/durations.ts';
import type { Environment } from '../../../base/host.ts';
import { isSafeName } from '../../../base/project-paths.ts';
import { sleepNow } from '../../../base/waiting.ts';
import { asAutomaticPrompt, type EventParser, type HookEvent, type ToolEvent } from '../events.ts';
import { EventBuilder, eventNameOf, reportedTranscript, subagentOf } from '../hooks/event-builders.ts';
import { lastRecord } from '../jsonl/tail.ts';
import { hashCall, idOf, type JsonObject, objectOf, requiredText, statusIn, textOf } from '../payload.ts';
import { editTool, patchTool, shellTool, writeTool } from '../tool-events.ts';
import { unlessUnreadable } from '../unreadable.ts';
import { sessionFile } from './locations.ts';
import { inputOf } from './records.ts';
import { latestSettings } from './settings.ts';

/** Copilot writes a session's lines in batches, so a quick hook can run before they are in the file. */
const LONGEST_WAIT = 2 * SECOND;
const PAUSE = 10;

function writtenUntil(file: string): number {
  const last = lastRecord(file, '"timestamp"');
  return Date.parse(textOf(last?.timestamp) ?? '') || 0;
}

/**
 * Waits a little for the line that Copilot adds as it starts a hook, which has the time of that hook's payload.
 * Without it, the turn that has just ended could be taken for the one before.
 */
function awaitWriting(file: string, timestamp: unknown): void {
  const time = Date.parse(textOf(timestamp) ?? '');
  const isRecent = () => Math.abs(Date.now() - time) < LONGEST_WAIT;
  while (isRecent() && writtenUntil(file) < time) sleepNow(PAUSE);
}

const PLAN_PREAMBLE = /^\[\[PLAN\]\] [\s\S]*?\nMy request: /;
const PERMISSION_FOR_COMMAND = 'Run command: ';

/** A hook is given Claude Code's name for a tool. The session has Copilot's own, which is the one that the user sees. */
function parseTool(name: string, input: JsonObject, report: string): ToolEvent | null {
  if (name === 'Write') return writeTool('create', input.path, input.file_text);
  if (name === 'Edit' && typeof input.patch === 'string') return patchTool('apply_patch', input.patch);
  if (name === 'Edit') return editTool('edit', input.path, [[input.old_str, input.new_str]]);
  // An MCP tool is named SERVER-TOOL.
  if (name.includes('-')) return shellTool(name, input.command);
  if (name !== 'Bash') return null;
  const goesOn = input.mode === 'async' || input.detach === true || /<command with shellId: [^>]*>\s*$/.test(report);
  return shellTool('bash', input.command, goesOn);
}

function toolEvent(build: EventBuilder, payload: JsonObject, isBefore: boolean): HookEvent | null {
  const input = inputOf(payload.tool_input);
  const ending = textOf(objectOf(payload.tool_result).text_result_for_llm)?.slice(-2000) ?? '';
  const tool = parseTool(requiredText(payload, 'tool_name'), input, ending);
  if (!tool) return null;
  const call = { hash: hashCall(tool.name, input) };
  if (isBefore) return { ...build.beforeTool(tool, call), isParallel: true };
  return { ...build.afterTool(tool, call), exit: statusIn(ending, /with exit code (\d{1,3})>\s*$/) };
}

/** The notice for an edit does not say which tool waits, so only that for a command is of use. */
function permissionEvent(build: EventBuilder, payload: JsonObject): HookEvent | null {
  const message = textOf(payload.message) ?? '';
  if (payload.notification_type !== 'permission_prompt' || !message.startsWith(PERMISSION_FOR_COMMAND)) return null;
  return build.permission(shellTool('bash', message.slice(PERMISSION_FOR_COMMAND.length)), {});
}

function promptEvent(build: EventBuilder, payload: JsonObject): HookEvent {
  const text = textOf(payload.prompt) ?? '';
  const event = build.prompt(undefined, text.replace(PLAN_PREAMBLE, ''));
  if (text.startsWith('<system_notification>')) return asAutomaticPrompt(event, 'A background task reported');
  return { ...event, settings: unlessUnreadable(() => latestSettings(event.anchor.transcript)) };
}

/**
 * Fills in the session and its file. Most payloads name no file, and a subagent's session has none, so its parent's is
 * used.
 */
function withSession(payload: JsonObject, env: Environment): JsonObject {
  const session = idOf(payload.parent_agent_id ?? payload.session_id ?? payload.sessionId);
  const surroundings = { env, home: env.HOME ?? '', cwd: textOf(payload.cwd) ?? '/' };
  const file = session && isSafeName(session) ? sessionFile(surroundings, session) : undefined;
  return { ...payload, session_id: session, transcript_path: file };
}

function parse(sent: JsonObject, env: Environment): HookEvent | null {
  const payload = withSession(sent, env);
  const name = eventNameOf(payload);
  const subagent = subagentOf(payload);
  const build = new EventBuilder('copilot', payload, { subagent });
  if (name === 'PreToolUse') return toolEvent(build, payload, true);
  if (name === 'PostToolUse' || name === 'PostToolUseFailure') return toolEvent(build, payload, false);
  // A subagent has prompts and turns of its own, which are not the user's.
  if (subagent) return null;
  switch (name) {
    case 'SessionStart':
      // After `/clear` the source is `new`, just as in a process that has only now started.
      return { ...build.sessionStart(), comesWithPrompt: true, mayBeContinuation: payload.source === 'new' };
    case 'UserPromptSubmit':
      return promptEvent(build, payload);
    case 'Notification':
      return permissionEvent(build, payload);
    case 'Stop':
      awaitWriting(reportedTranscript(payload), payload.timestamp);
      return build.turnEnd('done', { at: 'after-turn' });
    case 'PreCompact':
      return build.beforeCompaction();
    case 'SessionEnd':
      return build.sessionEnd();
    default:
      return null;
  }
}

/** Copilot's payloads are the only ones with a time and no transcript. Those that do name one are known by its path. */
function recognises(payload: JsonObject): boolean {
  if (payload.transcript_path === undefined) return payload.timestamp !== undefined;
  return /\/session-state\/[^/]+\/events\.jsonl$/.test(reportedTranscript(payload));
}

export const events: EventParser = { variables: [], recognises, runsOthersHooks: true, parse };
