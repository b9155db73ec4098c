import { formatAgo } from '../../../base/durations.ts';
import { tildePath } from '../../../base/host.ts';
import { count, formatBytes } from '../../../base/text.ts';
import { readStatus, type SessionStatus, type Status } from '../../../operations/index.ts';
import { protectionRows } from '../../wording/private.ts';
import { describeTerminal } from '../../wording/resumption.ts';
import type { CommandSpec } from '../command.ts';

function sessionText({ agent, session, pid, working, pane, reason }: SessionStatus): string {
  const fate = reason
    ? `cannot be resumed automatically: ${reason}`
    : `a rewind resumes it automatically ${describeTerminal(pane)}`;
  return `${agent} ${session.slice(0, 8)} (process ${pid}, ${working ? 'working' : 'idle'}); ${fate}`;
}

function longGoneText({ projects, bytes }: Status['longGone']): string {
  const when = 'cleared away once all stores are over retention.totalMegabytes';
  return `${formatBytes(bytes)} of ${count(projects, 'project')} whose folder has gone; ${when}`;
}

export const status: CommandSpec = {
  usage: 'status',
  alias: 'info',
  summary: 'Show what is recorded here, the live sessions and any problems',
  examples: ['status'],
  run({ host, out, options }) {
    const state = readStatus(host);
    if (options.json) return out.json(state);
    const row = (label: string, text: string) =>
      `${out.style(label === 'Problem' ? 'yellow' : 'dim', label.padEnd(13))}${out.style(null, text)}`;
    const latest = state.latest ? `, the latest ${formatAgo(host.now() - Date.parse(state.latest))}` : '';
    const hooks =
      state.hooks.length > 0 ? `${state.hooks.join(', ')}; tier ${state.tier}` : 'not installed; run `rewind-tui init`';
    out.print([
      row('Project', tildePath(host, state.project)),
      row('Store', state.bytes > 0 ? `${tildePath(host, state.store)} (${formatBytes(state.bytes)})` : 'none yet'),
      ...(state.longGone.projects > 0 ? [row('Long gone', longGoneText(state.longGone))] : []),
      row('Checkpoints', `${state.checkpoints}${latest}`),
      ...protectionRows(state.private).map(([label, text]) => row(label, text)),
      row('Hooks', state.enabled ? hooks : 'turned off here; `rewind-tui config set enabled true` turns them on'),
      row(
        'Recorder',
        state.recorder
          ? `process ${state.recorder.pid}${state.recorder.watching ? ', watching for changes' : ''}`
          : 'not running; the next hook starts it',
      ),
      ...state.sessions.map((session) => row('Session', sessionText(session))),
      ...state.problems.map((problem) => row('Problem', problem)),
    ]);
  },
};
