import { join } from 'node:path';
import { shellWord } from '../../../base/text.ts';
import type { SessionRef } from '../../../store/entries.ts';
import { sessionId } from '../../../store/ids.ts';
import { restartingController } from '../command-line/controller.ts';
import type { App, Controller, Destination } from '../controller.ts';
import { isRegularFile } from '../jsonl/session-files.ts';
import { firstRecord, lastRecord } from '../jsonl/tail.ts';
import { type JsonObject, readJsonObject, textOf } from '../payload.ts';
import { settingSyntax, stricterMode } from './settings.ts';
import { switcher } from './switcher.ts';

/** What Claude Code writes down about its own processes. */
const processFile = ({ transcript }: SessionRef, pid: number): JsonObject | null =>
  readJsonObject(join(transcript, '../../../sessions', `${pid}.json`));

function backgroundJob(session: SessionRef, pid: number): string | null {
  const { kind, jobId } = processFile(session, pid) ?? {};
  return kind === 'bg' && typeof jobId === 'string' && /^\w+$/.test(jobId) ? jobId : null;
}

function jobState(session: SessionRef, pid: number): JsonObject | null {
  // A job is named after the session that it began with.
  const job = backgroundJob(session, pid) ?? session.session.slice(0, 8);
  return readJsonObject(join(session.transcript, '../../../jobs', job, 'state.json'));
}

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

/** A team is named after its lead's session. A teammate's flags have that name before its transcript does. */
function leadOf({ transcript }: SessionRef, argv: readonly string[]): string | undefined {
  const flag = argv.indexOf('--team-name');
  const record = flag === -1 && isRegularFile(transcript) ? firstRecord(transcript, '"type":"user"') : null;
  const team = flag === -1 ? record?.agentName && record.teamName : argv[flag + 1];
  return /^session-([\da-f]{8})$/.exec(textOf(team) ?? '')?.[1];
}

function appOf(session: SessionRef, pid: number): App | null {
  const entrypoint = textOf(processFile(session, pid)?.entrypoint) ?? '';
  if (entrypoint === 'claude-vscode') return 'editor';
  return entrypoint.startsWith('claude-desktop') ? 'desktop' : null;
}

/** A link must stay short enough to be clicked. */
const LONGEST_LINKED_PROMPT = 1000;

function wayIntoApp(app: App, { session, isNew, prompt }: Destination): string {
  if (app === 'desktop') return isNew ? 'claude --desktop' : `claude --desktop --resume ${shellWord(session)}`;
  const query = [
    ...(isNew ? [] : [`session=${encodeURIComponent(session)}`]),
    ...(prompt && prompt.length <= LONGEST_LINKED_PROMPT
      ? [new URLSearchParams({ prompt }).toString().replaceAll('+', '%20')]
      : []),
  ];
  return `vscode://anthropic.claude-code/open?${query.join('&')}`;
}

export const controller: Controller = {
  ...restarting,
  switcher,
  leadOf,
  appOf,
  wayIntoApp,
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
