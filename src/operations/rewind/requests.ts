// The requests that name no checkpoint themselves: undo, redo and back.

import { paneOf, Tmux } from '../../adapters/terminals/tmux.ts';
import { Refusal } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import { processInfo } from '../../base/processes.ts';
import { take } from '../../base/sequences.ts';
import { count } from '../../base/text.ts';
import { latestConversation, livePrompts, promptsSince } from '../../model/conversations.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { branchOf } from '../../store/entries.ts';
import type { Store } from '../../store/store.ts';
import { type LiveSession, liveSessions } from './live-sessions.ts';
import type { Request } from './plan.ts';
import { halvesOf } from './plan.ts';

/**
 * An undo goes as far as what it takes back did, and no further: the same halves, the same paths. But one that returns to
 * another branch always brings that branch's files, or the present ones would become them.
 */
export function reversalRequest(store: Store, kind: 'undo' | 'redo'): Request {
  const last = store.summary()[kind].at(-1);
  if (!last && kind === 'undo')
    throw new Refusal('There is no rewind to undo.', "To take back the agent's last turn, run `rewind-tui back`.");
  if (!last) throw new Refusal('There is nothing to redo.', 'Redo repeats a rewind that `rewind-tui undo` took back.');
  const safety = store.journal.find(last.safety)?.entry;
  const halves = halvesOf(last.code || last.branch !== undefined, last.conversation && safety?.anchor !== undefined);
  const branch = last.branch && branchOf(safety ?? {});
  // A branch that is left keeps the conversation that was last at work on it.
  const owner =
    (branch && promptsSince(store, last.safety)[0]?.conversation) || (last.conversation ? last.leadsTo : undefined);
  return { kind, target: last.safety, halves, branch, owner, paths: last.paths, scope: last.onlyAgent && 'agent' };
}

function callingSession(sessions: readonly LiveSession[]): LiveSession | undefined {
  for (let info = processInfo(process.ppid); info; info = processInfo(info.parent)) {
    const { pid } = info;
    const found = sessions.find((session) => session.process.pid === pid);
    if (found) return found;
  }
  return undefined;
}

function inThisWindow(host: Host, sessions: readonly LiveSession[]): LiveSession[] {
  const here = paneOf(host.env);
  const panes = here ? new Tmux(host, here.socket).panes() : [];
  const windowOf = (id: string | undefined) => panes.find((pane) => pane.id === id)?.window;
  const window = windowOf(here?.id);
  return sessions.filter(
    ({ process: { pane } }) => window && pane?.socket === here?.socket && windowOf(pane?.id) === window,
  );
}

/** The conversation that is meant when none is named. */
export function presentConversation(host: Host, store: Store): string | undefined {
  const live = liveSessions(store);
  const conversations = (sessions: readonly LiveSession[]) => [
    ...new Set(sessions.map(({ conversation }) => conversation)),
  ];
  if (conversations(live).length > 1) {
    const calling = callingSession(live);
    const [chosen, ...others] = conversations(calling ? [calling] : inThisWindow(host, live));
    if (chosen !== undefined && others.length === 0) return chosen;
    const listed = live.map(({ process, conversation }) => {
      const [last] = livePrompts(store, conversation);
      return `\n  ${process.session}  ${process.agent}  ${last?.description ?? 'no prompt yet'}`;
    });
    throw new Refusal(
      `Several sessions are live:${listed.join('')}`,
      'Run this in the tmux window of the one that you mean, or for `back` add --session ID.',
    );
  }
  return live[0]?.conversation ?? latestConversation(store);
}

export function nthLastPrompt(store: Store, conversation: string | undefined, nth: number): Checkpoint {
  if (conversation === undefined)
    throw new Refusal('No prompt has been recorded here.', 'Run `rewind-tui status` to check the hooks.');
  const prompts = [...take(livePrompts(store, conversation), nth)];
  const found = prompts[nth - 1];
  if (found) return found;
  throw new Refusal(
    `The conversation has ${prompts.length === 0 ? 'no prompt' : `only ${count(prompts.length, 'prompt')}`} to go back over.`,
    'Run `rewind-tui log` to see other checkpoints.',
  );
}
