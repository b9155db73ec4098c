// Takes the user to a conversation's agent, or starts that again.

import { withOwnSettings } from '../../adapters/terminals/browser-pane.ts';
import { paneOf, Tmux } from '../../adapters/terminals/tmux.ts';
import { Refusal } from '../../base/errors.ts';
import { type Host, programPath, tildePath } from '../../base/host.ts';
import { openStore } from '../../store/open-store.ts';
import { liveSessions } from '../agents/live-sessions.ts';
import { resumeLaunch } from '../agents/resume.ts';
import type { ConversationRow } from './overview.ts';

/** Returns the command that resumes it in this terminal, if the user has not been taken to it. */
export function goToAgent(host: Host, { project, conversation, place, activity }: ConversationRow): string[] | null {
  const store = openStore(host, project, true);
  if (!store) throw new Refusal('no-store', `There are no checkpoints for ${project}.`);
  const here = paneOf(host.env);
  const tmux = here && new Tmux(host, here.socket);
  const live = liveSessions(store).find((session) => session.conversation === conversation)?.process;
  if (live) {
    const isInReach = live.pane?.socket === here?.socket && tmux?.focus(live.pane?.id ?? '');
    if (isInReach) return null;
    const where = `${live.agent} runs in a terminal that cannot be reached from this one`;
    throw new Refusal('unsupported', `${where}: process ${live.pid}, started in ${tildePath(host, live.cwd)}.`);
  }

  if (activity === 'removed')
    throw new Refusal('not-found', `The folder of ${place} is gone.`, 'Open it, and rewind: that brings it back.');
  // Whatever would keep it from starting is said here, and not in a window that closes at once.
  resumeLaunch(store, conversation);
  const command = [host.node, programPath(host, 'cli.js'), '-C', project, 'resume', conversation];
  if (!here || !tmux) return command;
  tmux.openWindow(here.id, place, withOwnSettings(host, command));
  return null;
}
