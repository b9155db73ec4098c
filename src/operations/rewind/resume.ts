// How to start an agent by hand on a conversation.

import fs from 'node:fs';
import type { StartCommand } from '../../adapters/agents/controller.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { Refusal } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import { checkpointsNewestFirst } from '../../model/checkpoints.ts';
import { latestAnchor, promptsSince } from '../../model/conversations.ts';
import type { SessionRef } from '../../store/entries.ts';
import type { ConversationId } from '../../store/ids.ts';
import type { AgentProcess } from '../../store/live-agents.ts';
import { knownAgents, liveAgents } from '../../store/live-agents.ts';
import type { ResumeNote } from '../../store/resume-note.ts';
import { readResumeNote } from '../../store/resume-note.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf, currentSession } from '../../store/summary.ts';
import { projectsOfSession } from '../capture/session-projects.ts';
import { type Part, partsOf } from '../worktrees/conversation-parts.ts';
import { latestPart } from '../worktrees/moved-agents.ts';
import { partsElsewhere } from '../worktrees/whole-conversations.ts';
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
  const last = knownAgents(store).findLast(isOwn);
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

/** When the last operation that could have left a note was completed. */
function lastOperationTime({ store, conversation }: Part): string {
  for (const checkpoint of checkpointsNewestFirst(store)) {
    if (checkpoint.completes && checkpoint.conversation === conversation) return checkpoint.time;
  }
  return '';
}

/** The conversation of this project that was last rewound, here or in another project that it has worked in. */
function lastRewound(host: Host, store: Store): ConversationId | undefined {
  const own = readResumeNote(store)?.conversation;
  const elsewhere = partsElsewhere(host, store).filter((part) => readResumeNote(part.store, part.conversation));
  if (elsewhere.length === 0) return own;
  let latest = { conversation: own, time: own ? lastOperationTime({ store, conversation: own }) : '' };
  for (const part of elsewhere) {
    const time = lastOperationTime(part);
    if (time > latest.time) latest = { conversation: part.knownHereAs, time };
  }
  return latest.conversation;
}

/** A part of a conversation, with the session that it would resume. */
interface Resumed extends Part {
  readonly session: SessionRef;
  readonly note: ResumeNote | null;
}

/** A project does not hear of a prompt in another, so its note would go on offering the old session or the undone prompt. */
function noteUnlessOutdated(part: Part, parts: readonly Part[]): ResumeNote | null {
  const note = readResumeNote(part.store, part.conversation);
  if (!note || parts.length === 1) return note;
  const since = lastOperationTime(part);
  const hasGoneOn = ({ store, conversation }: Part) =>
    promptsSince(store, null).some(
      (prompt) =>
        prompt.conversation === conversation &&
        prompt.time > since &&
        !(note.oldSessionPrompted && prompt.anchor?.session !== note.session),
    );
  const isOutdated = parts.some((other) => other !== part && hasGoneOn(other));
  return isOutdated ? { ...note, waiting: false, oldSessionPrompted: false, prompt: null } : note;
}

/**
 * The latest session, in the part that knows best how to start it: the one whose rewind made it, until it has had a
 * prompt, and then the one that its agent was last in.
 */
function partToResume(host: Host, parts: readonly Part[]): Resumed | undefined {
  const candidates = parts.flatMap((part) => {
    const note = noteUnlessOutdated(part, parts);
    const session = sessionToResume(part.store, part.conversation, note);
    return session ? [{ ...part, note, session }] : [];
  });
  const latest = candidates.find(({ note }) => note?.oldSessionPrompted) ?? latestPart(candidates);
  if (!latest || candidates.length === 1) return latest;
  const { session } = latest.session;
  const knowing = candidates.filter((each) => each.session.session === session && fs.existsSync(each.store.project));
  const { current } = projectsOfSession(host, session);
  return (
    knowing.find(({ note }) => note?.session === session && (note.waiting || note.prompt !== null)) ??
    knowing.find(({ store }) => store.project === current) ??
    knowing[0] ??
    latest
  );
}

/** By default for the conversation that was last rewound. */
export function resumeLaunch(host: Host, here: Store, named?: ConversationId): ResumeLaunch {
  const meant = named ?? lastRewound(host, here);
  const parts = meant ? partsOf(host, { store: here, conversation: meant }) : [];
  const chosen = partToResume(host, parts);
  if (!chosen) {
    throw new Refusal(
      'not-found',
      'No conversation has been rewound here.',
      'Run `rewind-tui back` to take back the last turn, or name one of those that `rewind-tui sessions` lists.',
    );
  }
  const { store, conversation, session, note } = chosen;
  const running = parts.flatMap((part) => liveAgents(part.store)).find((agent) => agent.session === session.session);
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
