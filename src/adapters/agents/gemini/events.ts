import { dirname, join } from 'node:path';
import type { EventParser, HookEvent, ToolEvent } from '../events.ts';
import { EventBuilder, eventNameOf, reportedTranscript, sessionOf, toolCallOf } from '../hooks/event-builders.ts';
import { hashCall, type JsonObject, objectOf, statusIn, textOf } from '../payload.ts';
import { editTool, shellTool, writeTool } from '../tool-events.ts';

export const TOOL_MATCHER = 'write_file|replace|run_shell_command|mcp_.*';

function parseTool(name: string, input: JsonObject): ToolEvent | null {
  if (name === 'write_file') return writeTool(name, input.file_path, input.content);
  if (name === 'replace') return editTool(name, input.file_path, [[input.old_string, input.new_string]]);
  if (name === 'run_shell_command') return shellTool(name, input.command, input.is_background === true);
  return name.startsWith('mcp_') ? shellTool(name, input.command) : null;
}

/** A request for permission describes its dialog, and does not name the tool. */
function toolAskedAbout(details: JsonObject): ToolEvent | null {
  if (details.type === 'exec') return shellTool('run_shell_command', details.command);
  if (details.type === 'mcp')
    return shellTool(`mcp_${textOf(details.serverName)}_${textOf(details.toolName)}`, undefined);
  if (details.type !== 'edit') return null;
  if (textOf(details.title)?.startsWith('Confirm Write'))
    return writeTool('write_file', details.filePath, details.newContent);
  return editTool('replace', details.filePath, [[details.originalContent, details.newContent]]);
}

/** The report of a command that ran to its end has its output, and then a line for each thing that went wrong. */
function exitStatusOf(payload: JsonObject): number | undefined {
  const report = textOf(objectOf(payload.tool_response).llmContent) ?? '';
  if (!/^(<\w+>\s*)?Output: /.test(report)) return undefined;
  const [ending = ''] =
    /(\n(Error|Exit Code|Signal|Background PIDs|Process Group PGID): .*)*\s*(<\/\w+>)?$/.exec(report.slice(-2000)) ??
    [];
  return statusIn(ending, /\nExit Code: (\d{1,3})\b/) ?? (ending.includes('\nSignal: ') ? undefined : 0);
}

function toolEvent(build: EventBuilder, payload: JsonObject, isBefore: boolean): HookEvent | null {
  const { name, input } = toolCallOf(payload);
  const tool = parseTool(name, input);
  if (!tool) return null;
  const call = { hash: hashCall(name, input) };
  return isBefore ? build.beforeTool(tool, call) : { ...build.afterTool(tool, call), exit: exitStatusOf(payload) };
}

/** A resumed session names a file that is about to be deleted. Only its folder is kept, and the real one is found there. */
function sessionStart(build: EventBuilder, payload: JsonObject): HookEvent {
  const reported = sessionOf('gemini', payload).transcript;
  const transcript = payload.source === 'resume' && reported ? join(dirname(reported), 'resumed') : reported;
  return build.sessionStart({ transcript });
}

function parse(payload: JsonObject): HookEvent | null {
  const build = new EventBuilder('gemini', payload);
  switch (eventNameOf(payload)) {
    case 'SessionStart':
      return sessionStart(build, payload);
    case 'BeforeAgent':
      return build.prompt(undefined);
    case 'BeforeTool':
      return toolEvent(build, payload, true);
    case 'Notification': {
      const tool = payload.notification_type === 'ToolPermission' ? toolAskedAbout(objectOf(payload.details)) : null;
      return tool && build.permission(tool, {});
    }
    case 'AfterTool':
      return toolEvent(build, payload, false);
    case 'AfterAgent':
      return build.turnEnd('done', { at: 'after-message' });
    case 'PreCompress':
      // The automatic one fires before every call to the model, whether or not it compresses.
      return payload.trigger === 'manual' ? build.beforeCompaction() : null;
    case 'SessionEnd':
      return build.sessionEnd();
    default:
      return null;
  }
}

export const events: EventParser = {
  variables: [],
  recognises: (payload) => reportedTranscript(payload).includes('/.gemini/tmp/'),
  parse,
};
