import { join } from 'node:path';
import type { SessionRef } from '../../../store/entries.ts';
import { sessionId } from '../../../store/ids.ts';
import { restartingController } from '../command-line/controller.ts';
import type { Controller } from '../controller.ts';
import { lastRecord } from '../jsonl/tail.ts';
import { readJsonObject, textOf } from '../payload.ts';
import { settingSyntax, stricterMode } from './settings.ts';

const restarting = restartingController({
  program: 'claude',
  programPattern: /(^|\/)(claude(\.exe)?|claude-code\/cli\.js|claude\/versions\/[^/]+)$/,
  flags: {
    switches: `--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --bare --brief --chrome -c
      --continue --dangerously-skip-permissions --disable-slash-commands --exclude-dynamic-system-prompt-sections
      --fork-session --ide --no-chrome --restricted --safe-mode --strict-mcp-config --tmux --verbose`,
    withValue: `--agent --agents --append-system-prompt --append-system-prompt-file --autocompact --debug-file --effort
      --environment --fallback-model --model -n --name --permission-mode --plugin-dir --plugin-url --prefill
      --remote-control-session-name-prefix --resume-session-at --session-id --setting-sources --settings
      --system-prompt --system-prompt-file --system-prompt-snapshot`,
    withName: '--effort --fallback-model --model --permission-mode --setting-sources',
    withValues:
      '--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --file --mcp-config --tools',
    dropped: `-c --continue -r --resume --resume-session-at --session-id --fork-session --from-pr --teleport --prefill
      -w --worktree --tmux --file`,
  },
  settings: settingSyntax,
  isHeadless: (args) => args.some((word) => /^(-p|--print|--bg|--background|--(in|out)put-format(=.*)?)$/.test(word)),
  sessionArguments: (session, isNew) => [isNew ? '--session-id' : '--resume', session],
  prefillArguments: (prompt) => [`--prefill=${prompt}`],
});

/** What the agent writes down about each of its processes. */
const processFile = ({ transcript }: SessionRef, pid: number) =>
  readJsonObject(join(transcript, '../../../sessions', `${pid}.json`));

function backgroundJob(session: SessionRef, pid: number): string | null {
  const { kind, jobId } = processFile(session, pid) ?? {};
  return kind === 'bg' && typeof jobId === 'string' && /^\w+$/.test(jobId) ? jobId : null;
}

function jobState(session: SessionRef, pid: number) {
  // A job is named after the session that it began with.
  const job = backgroundJob(session, pid) ?? session.session.slice(0, 8);
  return readJsonObject(join(session.transcript, '../../../jobs', job, 'state.json'));
}

function backgroundFlags(session: SessionRef, pid: number): string[] | null {
  const flags = jobState(session, pid)?.respawnFlags;
  return Array.isArray(flags) && flags.every((word) => typeof word === 'string') ? flags : null;
}

/** The input box's history gets a `!` command before it runs, and the transcript only once it has ended. */
function runsTypedCommand({ session, transcript }: SessionRef): boolean {
  const typed = lastRecord(join(transcript, '../../../history.jsonl'), `"sessionId":"${session}"`);
  if (!textOf(typed?.display)?.startsWith('!')) return false;
  const said = lastRecord(transcript, '"content":"<bash-input>', '"type":"assistant"');
  return !said || Date.parse(textOf(said.timestamp) ?? '') < Number(typed?.timestamp);
}

export const controller: Controller = {
  ...restarting,
  stricterMode,
  switchCommand: (session) => `/resume ${session}`,
  clearCommand: '/clear',
  runsTypedCommand,
  callingProcess: (env) => Number(env.CLAUDE_PID) || undefined,
  callingSession: (env) => env.CLAUDE_CODE_SESSION_ID,
  backgroundStopCommand(session, pid) {
    const job = backgroundJob(session, pid);
    return job ? ['claude', 'stop', job] : null;
  },
  backgroundFlags,
  movedFrom(session, pid) {
    const state = jobState(session, pid);
    const from = state?.sessionId === session.session ? textOf(state.movedFromSessionId) : undefined;
    return from ? sessionId(from) : undefined;
  },
  activity(session, pid) {
    const status = processFile(session, pid)?.status;
    // `shell` is an agent at rest with a command in the background.
    if (status === 'idle' || status === 'shell') return 'idle';
    if (status === 'waiting') return 'waiting';
    return status === 'busy' ? 'working' : null;
  },
};
