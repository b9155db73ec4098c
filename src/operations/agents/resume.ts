// How to start an agent by hand on a conversation.

import type { StartCommand } from '../../adapters/agents/controller.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { Refusal } from '../../base/errors.ts';
import { latestAnchor } from '../../model/conversations.ts';
import type { SessionRef } from '../../store/entries.ts';
import type { ConversationId } from '../../store/ids.ts';
import type { AgentProcess } from '../../store/live-agents.ts';
import { knownAgents, liveAgents } from '../../store/live-agents.ts';
import type { ResumeNote } from '../../store/resume-note.ts';
import { readResumeNote } from '../../store/resume-note.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf, currentSession } from '../../store/summary.ts';
import { homeOf, otherPlacesOf } from '../../store/visits.ts';
import { commandFor, startFolderOf } from './resumable.ts';
import { presentSetup, recordedSetup } from './setup.ts';

export interface ResumeLaunch extends StartCommand {
  readonly agent: string;
  readonly cwd: string;
  /** The agent had flags that are not known exactly, and so are left out. */
  readonly hasLostFlags: boolean;
  readonly prompt: string | null;
}

/** The command that a conversation's agent was last started with, and where. */
export function lastLaunch(
  store: Store,
  conversation: ConversationId,
): Pick<AgentProcess, 'argv' | 'cwd' | 'hasLostFlags'> | null {
  const isOwn = ({ session }: AgentProcess) => conversationOf(store.summary(), session) === conversation;
  const agents = [store, ...otherPlacesOf(store, conversation)].flatMap(knownAgents);
  const last = agents.sort((a, b) => a.seen - b.seen).findLast(isOwn);
  if (!last) return readResumeNote(store, conversation);
  const { controller } = adapterFor(last.agent);
  const flags =
    last.hasLostFlags || controller.identify(last.argv) ? null : controller.backgroundFlags?.(last, last.pid);
  return flags ? { ...last, argv: [controller.program, ...flags] } : last;
}

/**
 * A prompt that is sent to the old session makes that session current in the journal. The note still wins, because the
 * user may simply not have left the old session yet.
 */
function sessionToResume(store: Store, conversation: ConversationId, note: ResumeNote | null): SessionRef | undefined {
  if (note && (note.waiting || note.oldSessionPrompted)) return note;
  return currentSession(store.summary(), conversation) ?? latestAnchor(store, conversation) ?? note ?? undefined;
}

/** By default for the conversation that was last rewound. */
export function resumeLaunch(here: Store, named?: ConversationId): ResumeLaunch {
  const conversation = named ?? readResumeNote(here)?.conversation;
  const store = conversation ? homeOf(here, conversation) : here;
  const note = conversation ? readResumeNote(here, conversation) : null;
  const session = conversation && sessionToResume(store, conversation, note);
  if (!conversation || !session) {
    throw new Refusal(
      'not-found',
      'No conversation has been rewound here.',
      'Run `rewind-tui back` to take back the last turn, or name one of those that `rewind-tui sessions` lists.',
    );
  }
  const running = [here, store].flatMap(liveAgents).find((agent) => agent.session === session.session);
  if (running) {
    throw new Refusal(
      'in-use',
      `${session.agent} is already running on that conversation, as process ${running.pid}.`,
      'Go on there, or quit it first.',
    );
  }
  const isNoted = note?.session === session.session;
  if (!isNoted && adapterFor(session.agent).conversations.stateOf(session) === 'missing') {
    throw new Refusal(
      'conversation-unavailable',
      `${session.agent} no longer has the session ${session.session}.`,
      'Restoring one of its checkpoints with --conversation makes it again, if the store has a copy.',
    );
  }
  const prompt = isNoted ? note.prompt : null;
  const last = isNoted ? note : lastLaunch(store, conversation);
  // A session that a rewind has just made still has its source's settings in its transcript, so the journal's are used.
  const setup = isNoted && note.waiting ? recordedSetup(store, session) : presentSetup(store, session);
  const cwd = startFolderOf(here, setup.folder, last?.cwd, store.project);
  const command = commandFor({ session, prompt, ...setup }, last?.argv ?? []);
  return { ...command, agent: session.agent, prompt, cwd, hasLostFlags: last?.hasLostFlags === true };
}
